// This file tracks which work is pending in which stream, and reports conflicts that nothing puts
// in order.

#include "common/simulator/runtime/stream_order.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/checks/unset_values.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/runtime/announcements.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/host_hooks.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/timing.hpp"

namespace course::sim {
namespace {

// An AccessConflict is an address that earlier work and later work both use.
struct AccessConflict {
  Address address;
  Action earlier, later;

  std::string place() const {
    const Region* region = GlobalMemory::instance().find(address);
    if (!region) return "memory";
    const char* kind = region->kind == MemoryKind::kManaged  ? "managed"
                       : region->kind == MemoryKind::kPinned ? "pinned"
                                                             : "global";
    return fmt::format("{} {}", kind, describe_allocation(*region));
  }
};

// Two reads do not conflict, and neither do two atomics.
std::optional<AccessConflict> find_conflict(const Work& earlier, const Range& range,
                                            Action action) {
  for (const Footprint& footprint : earlier.footprints) {
    const bool harmless = footprint.action == action && action != Action::kWrite;
    if (!harmless && footprint.overlaps(range))
      return AccessConflict{range.start, footprint.action, action};
  }
  return std::nullopt;
}

std::optional<AccessConflict> find_conflict_with_host(const Work& earlier, const Range& range,
                                                      Action action) {
  const std::optional<AccessConflict> conflict = find_conflict(earlier, range, action);
  const bool reads_atomic =
      conflict && conflict->earlier == Action::kAtomic && action == Action::kRead;
  return reads_atomic && earlier.signals.shares_atomics ? std::nullopt : conflict;
}

Finding explain_unordered(const Work& earlier, const Work& later, const AccessConflict& conflict,
                          bool in_graph) {
  const char* hint =
      in_graph ? "make one node depend on the other. In a capture, call cudaEventRecord after the "
                 "first, and cudaStreamWaitEvent before the second."
      : earlier.is_staged
          ? "cudaMemcpy from pageable memory may return before the data has arrived, and a "
            "non-blocking stream does not wait for it. Copy in that stream, or call "
            "cudaDeviceSynchronize() after the copy."
          : "put both in one stream. Or call cudaEventRecord after the first, and "
            "cudaStreamWaitEvent before the second.";
  return {Fault::kMissingWait,
          (in_graph ? "race: no edge of the graph orders two nodes that use "
                    : "missing wait: nothing orders two streams that use ") +
              conflict.place(),
          {note_at(later.code, fmt::format("{} {} it", later.name, verb_for(conflict.later))),
           note_at(earlier.code,
                   fmt::format("{} {} it in another {}, and may not have finished", earlier.name,
                               verb_for(conflict.earlier), in_graph ? "branch" : "stream"))},
          hint};
}

void forget_overwritten_padding(const Work& copy) {
  for (const Footprint& footprint : copy.footprints) {
    if (footprint.action != Action::kWrite) continue;
    for (const Range& range : footprint.ranges) StoredPadding::instance().overwrite(range);
  }
}

void remove_from(std::vector<Footprint>& footprints, const Range& hole) {
  for (Footprint& footprint : footprints) {
    std::vector<Range>& ranges = footprint.ranges;
    while (footprint.overlaps(hole)) {
      auto at = std::ranges::upper_bound(ranges, hole.start, {}, &Range::end);
      const Range whole = *at;
      at = ranges.erase(at);
      if (hole.end() < whole.end()) at = ranges.insert(at, {hole.end(), whole.end() - hole.end()});
      if (whole.start < hole.start) ranges.insert(at, {whole.start, hole.start - whole.start});
    }
  }
}

std::string hint_for_host(const Work& work, bool has_signalled, bool is_in_default_stream) {
  if (has_signalled) {
    return "a flag covers only what the kernel has done before a __threadfence_system(). Write the "
           "data, call that fence, and then set the flag.";
  }
  return fmt::format(
      "{} returns before the work is done. Call {} first.",
      work.is_kernel ? "a launch" : "that call",
      is_in_default_stream ? "cudaDeviceSynchronize()" : "cudaStreamSynchronize on its stream");
}

void check_streams(const Work& earlier, const Work& later, bool in_graph) {
  for (const Footprint& footprint : later.footprints) {
    for (const Range& range : footprint.ranges) {
      if (const std::optional<AccessConflict> conflict =
              find_conflict(earlier, range, footprint.action))
        return flag({Fault::kMissingWait, later.code, earlier.code},
                    [&] { return explain_unordered(earlier, later, *conflict, in_graph); });
    }
  }
}

}  // namespace

const char* verb_for(Action action) {
  return action == Action::kRead ? "reads" : action == Action::kAtomic ? "updates" : "writes";
}

std::uint64_t StreamProgress::advance(std::size_t stream) {
  counts_.resize(std::max(counts_.size(), stream + 1));
  return ++counts_[stream];
}

void StreamProgress::include(const StreamProgress& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] = std::max(counts_[i], other.of(i));
  ms = std::max(ms, other.ms);
}

StreamOrder& StreamOrder::instance() {
  // The object is never destroyed, because static objects may still use CUDA.
  static auto& stream_order = *new StreamOrder;
  return stream_order;
}

cudaStream_t StreamOrder::create_stream(bool is_blocking) {
  streams_.emplace_back(new CUstream_st{streams_.size(), is_blocking});
  live_.insert(streams_.back().get());
  return streams_.back().get();
}

bool StreamOrder::is_stream(cudaStream_t handle) const {
  return !handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread ||
         live_.contains(handle);
}

CUstream_st& StreamOrder::stream(cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (!handle && default_stream_is_per_thread)) {
    static thread_local CUstream_st& own = *create_stream(true);
    return own;
  }
  return !handle || handle == cudaStreamLegacy ? *streams_[0] : *handle;
}

// New work comes after all that the host has waited for. The default stream and the blocking
// streams also wait for each other.
StreamProgress& StreamOrder::next_in(cudaStream_t handle) {
  CUstream_st& own = stream(handle);
  own.progress.include(host_);
  if (own.is_blocking) own.progress.include(streams_[0]->progress);
  if (own.number > 0) return own.progress;
  for (const auto& other : streams_) {
    if (other->is_blocking) own.progress.include(other->progress);
  }
  return own.progress;
}

void StreamOrder::check_order(cudaStream_t handle, const Work& work) {
  const StreamProgress& progress = next_in(handle);
  const std::size_t number = stream(handle).number;
  for (const Pending& earlier : pending_) {
    if (progress.of(earlier.stream) < earlier.position)
      check_streams(earlier, work,
                    streams_[number]->is_of_graph && streams_[earlier.stream]->is_of_graph);
  }
}

void StreamOrder::submit(cudaStream_t handle, Work work) {
  if (!Recording::current()) return;
  forget_allowed_ranges();
  announce_work(work);
  if (!work.is_kernel) forget_overwritten_padding(work);
  check_order(handle, work);
  StreamProgress& progress = stream(handle).progress;
  const std::size_t number = stream(handle).number;
  // A loop submits the same work again and again. Only the latest copy needs to be kept.
  std::erase_if(pending_, [&](const Pending& earlier) {
    return earlier.stream == number && earlier.code == work.code &&
           earlier.footprints == work.footprints;
  });
  StreamProgress started_after = work.signals.flags.ranges.empty() ? StreamProgress() : progress;
  pending_.push_back({std::move(work), number, progress.advance(number), std::this_thread::get_id(),
                      latest_clock_reading_, false, std::move(started_after)});
}

void StreamOrder::host_waits_for(const StreamProgress& progress) {
  report_stored_padding();
  GlobalMemory::instance().take_managed_as_set();
  if (Schedule* schedule = current_schedule())
    schedule->host_waits_until(progress.ms, host_caller());
  host_.include(progress);
  // A staged copy has only microseconds to go, so it is taken to have arrived after any wait.
  std::erase_if(pending_, [&](const Pending& work) {
    return work.is_staged || host_.of(work.stream) >= work.position;
  });
}

void StreamOrder::host_waits_for_all() {
  report_stored_padding();
  GlobalMemory::instance().take_managed_as_set();
  if (Schedule* schedule = current_schedule())
    schedule->host_waits_until(schedule->end_ms(), host_caller());
  if (pending_.empty()) return;
  for (const auto& stream : streams_) host_.include(stream->progress);
  pending_.clear();
}

bool StreamOrder::host_knows(const StreamProgress& progress) const {
  return std::ranges::none_of(pending_, [&](const Pending& work) {
    return !work.is_followed_by_callback && progress.of(work.stream) >= work.position;
  });
}

// The simulator cannot know which value the host is waiting for, so it takes the wait to be over.
void StreamOrder::host_polls(const Range& range, Action action) {
  std::optional<StreamProgress> finished;
  for (Pending& work : pending_) {
    if (!work.signals.flags.overlaps(range)) continue;
    std::optional<std::vector<Footprint>>& after_fence = work.signals.after_fence;
    if (action == Action::kRead && !std::exchange(work.has_signalled, true)) {
      if (after_fence) work.footprints = *std::exchange(after_fence, std::nullopt);
      if (!finished) finished.emplace();
      finished->include(work.started_after);
    }
    // The host may also clear the flag for the next launch.
    remove_from(work.footprints, range);
    if (after_fence) remove_from(*after_fence, range);
  }
  if (finished) host_waits_for(*finished);
}

// The function may tell any host thread that the stream has got this far, in ways that the
// simulator cannot see. So from then on the host may use that work's memory. Other streams must
// still wait.
void StreamOrder::call_back(cudaStream_t stream, const std::function<void()>& function) {
  GlobalMemory::instance().take_managed_as_set();
  const StreamProgress& done = next_in(stream);
  for (Pending& work : pending_)
    work.is_followed_by_callback |= done.of(work.stream) >= work.position;

  is_in_callback_ = true;
  is_in_runtime = false;
  function();
  is_in_runtime = true;
  check_deferred_host_accesses();  // The function may have had other threads work for it.
  is_in_callback_ = false;
}

bool StreamOrder::host_may_touch(const Range& range, Action action) const {
  return std::ranges::none_of(pending_, [&](const Pending& work) {
    return !work.is_followed_by_callback && find_conflict_with_host(work, range, action);
  });
}

void StreamOrder::host_touches(const Range& range, Action action, Code code) const {
  for (auto work = pending_.rbegin(); work != pending_.rend(); ++work) {
    const std::optional<AccessConflict> conflict = find_conflict_with_host(*work, range, action);
    if (!conflict || work->is_followed_by_callback) continue;
    return flag({Fault::kMissingWait, code, work->code}, [&] {
      return Finding{Fault::kMissingWait,
                     "missing wait: the host uses " + conflict->place() + " too early",
                     {note_at(code, fmt::format("the host {} it", verb_for(action))),
                      note_at(work->code, fmt::format("{} {} it, and has not been waited for",
                                                      work->name, verb_for(conflict->earlier)))},
                     hint_for_host(*work, work->has_signalled, work->stream == 0)};
    });
  }
}

void StreamOrder::host_reads_clock(Code code) {
  // A callback runs when its own stream is ready, and times only that stream.
  if (is_in_callback_) return;
  latest_clock_reading_ = code;
  bool warned = false;
  for (Pending& work : pending_) {
    // A loop over streams may start a timer for each, while the earlier ones are still busy.
    const bool starts_next_timer = work.stream != 0 && work.timer_started_at == code;
    if (work.is_followed_by_callback || work.has_signalled ||
        work.thread != std::this_thread::get_id() || starts_next_timer)
      continue;
    const bool was_timed = std::exchange(work.timer_started_at, 0) != 0;
    if (!was_timed || !work.is_kernel || std::exchange(warned, true)) continue;
    flag({Fault::kDubious, code, work.code}, [&] {
      return Finding{Fault::kDubious,
                     "the clock is read before a kernel has been waited for",
                     {note_at(code, "the host reads the clock"),
                      note_at(work.code, work.name + " may still be running")},
                     "a launch returns at once, so on a GPU this times only the launch. Call "
                     "cudaDeviceSynchronize() first, or time with CUDA events."};
    });
  }
}

void StreamOrder::host_exits() const {
  const ApiLock lock(std::try_to_lock);
  if (!lock.owns_lock()) return;  // Another thread is still at work.
  report_stored_padding();
  const auto last = std::find_if(pending_.rbegin(), pending_.rend(), [](const Pending& work) {
    const bool is_known_to_be_done = work.has_signalled && !work.has_printed;
    return work.is_kernel && !work.is_followed_by_callback && !is_known_to_be_done;
  });
  if (last == pending_.rend()) return;
  const bool printed = std::ranges::any_of(pending_, &Pending::has_printed);
  flag({Fault::kDubious, last->code}, [&] {
    return Finding{
        Fault::kDubious,
        "the program ends without waiting for a kernel",
        {note_at(last->code, last->name + " may still be running when main ends")},
        fmt::format("on a GPU {}. Call cudaDeviceSynchronize() before the end.",
                    printed ? "it may then print nothing" : "its errors then go unseen")};
  });
}

}  // namespace course::sim
