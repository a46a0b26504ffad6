#include "common/simulator/runtime/timeline.hpp"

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

struct Meeting {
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

const char* verb_for(Action action) {
  return action == Action::kRead ? "reads" : action == Action::kAtomic ? "updates" : "writes";
}

std::optional<Meeting> meeting(const Work& earlier, const Range& range, Action action) {
  for (const Footprint& footprint : earlier.footprints) {
    const bool harmless = footprint.action == action && action != Action::kWrite;
    if (!harmless && footprint.overlaps(range))
      return Meeting{range.start, footprint.action, action};
  }
  return std::nullopt;
}

std::optional<Meeting> meeting_with_host(const Work& earlier, const Range& range, Action action) {
  const std::optional<Meeting> met = meeting(earlier, range, action);
  const bool reads_atomic = met && met->earlier == Action::kAtomic && action == Action::kRead;
  return reads_atomic && earlier.shares_atomics_with_host ? std::nullopt : met;
}

Finding explain_unordered(const Work& earlier, const Work& later, const Meeting& met,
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
              met.place(),
          {note_at(later.code, fmt::format("{} {} it", later.name, verb_for(met.later))),
           note_at(earlier.code,
                   fmt::format("{} {} it in another {}, and may not have finished", earlier.name,
                               verb_for(met.earlier), in_graph ? "branch" : "stream"))},
          hint};
}

void forget_overwritten_padding(const Work& copy) {
  for (const Footprint& footprint : copy.footprints) {
    if (footprint.action != Action::kWrite) continue;
    for (const Range& range : footprint.ranges) StoredPadding::instance().overwrite(range);
  }
}

void check_streams(const Work& earlier, const Work& later, bool in_graph) {
  for (const Footprint& footprint : later.footprints) {
    for (const Range& range : footprint.ranges) {
      if (const std::optional<Meeting> met = meeting(earlier, range, footprint.action))
        return flag({Fault::kMissingWait, later.code, earlier.code},
                    [&] { return explain_unordered(earlier, later, *met, in_graph); });
    }
  }
}

}  // namespace

std::uint64_t Milestone::advance(std::size_t stream) {
  counts_.resize(std::max(counts_.size(), stream + 1));
  return ++counts_[stream];
}

void Milestone::include(const Milestone& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] = std::max(counts_[i], other.of(i));
  ms = std::max(ms, other.ms);
}

Timeline& Timeline::instance() {
  static auto& timeline = *new Timeline;  // Never destroyed: static objects may still use CUDA.
  return timeline;
}

cudaStream_t Timeline::create_stream(bool is_blocking) {
  streams_.emplace_back(new CUstream_st{streams_.size(), is_blocking});
  live_.insert(streams_.back().get());
  return streams_.back().get();
}

bool Timeline::is_stream(cudaStream_t handle) const {
  return !handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread ||
         live_.contains(handle);
}

CUstream_st& Timeline::stream(cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (!handle && default_stream_is_per_thread)) {
    static thread_local CUstream_st& own = *create_stream(true);
    return own;
  }
  return !handle || handle == cudaStreamLegacy ? *streams_[0] : *handle;
}

Milestone& Timeline::next_in(cudaStream_t handle) {
  CUstream_st& own = stream(handle);
  own.progress.include(host_);
  if (own.is_blocking) own.progress.include(streams_[0]->progress);
  if (own.number > 0) return own.progress;
  for (const auto& other : streams_) {
    if (other->is_blocking) own.progress.include(other->progress);
  }
  return own.progress;
}

void Timeline::check_order(cudaStream_t handle, const Work& work) {
  const Milestone& progress = next_in(handle);
  const std::size_t number = stream(handle).number;
  for (const Pending& earlier : pending_) {
    if (progress.of(earlier.stream) < earlier.turn)
      check_streams(earlier, work,
                    streams_[number]->is_of_graph && streams_[earlier.stream]->is_of_graph);
  }
}

void Timeline::submit(cudaStream_t handle, Work work) {
  if (!Recording::current()) return;
  forget_harmless_memory();
  announce_work(work);
  if (!work.is_kernel) forget_overwritten_padding(work);
  check_order(handle, work);
  Milestone& progress = stream(handle).progress;
  const std::size_t number = stream(handle).number;
  // A loop submits the same work again and again, and the latest stands for all.
  std::erase_if(pending_, [&](const Pending& earlier) {
    return earlier.stream == number && earlier.code == work.code &&
           earlier.footprints == work.footprints;
  });
  pending_.push_back({std::move(work), number, progress.advance(number), std::this_thread::get_id(),
                      latest_clock_reading_});
}

void Timeline::host_waits_for(const Milestone& progress) {
  report_stored_padding();
  if (Schedule* schedule = current_schedule())
    schedule->host_waits_until(progress.ms, host_caller());
  host_.include(progress);
  // A staged copy has only microseconds to go, so it is taken to have arrived after any wait.
  std::erase_if(pending_, [&](const Pending& work) {
    return work.is_staged || host_.of(work.stream) >= work.turn;
  });
}

void Timeline::host_waits_for_all() {
  report_stored_padding();
  if (Schedule* schedule = current_schedule())
    schedule->host_waits_until(schedule->end_ms(), host_caller());
  if (pending_.empty()) return;
  for (const auto& stream : streams_) host_.include(stream->progress);
  pending_.clear();
}

bool Timeline::host_knows(const Milestone& progress) const {
  return std::ranges::none_of(pending_, [&](const Pending& work) {
    return !work.is_announced && progress.of(work.stream) >= work.turn;
  });
}

// The function may tell any of the host's threads that the stream has got so far, in ways that the
// simulator cannot see. So the host is believed from then on, but other streams must still wait.
void Timeline::call_back(cudaStream_t stream, const std::function<void()>& function) {
  const Milestone& done = next_in(stream);
  for (Pending& work : pending_) work.is_announced |= done.of(work.stream) >= work.turn;

  is_in_callback_ = true;
  is_in_runtime = false;
  function();
  is_in_runtime = true;
  check_deferred_host_accesses();  // The function may have had other threads work for it.
  is_in_callback_ = false;
}

bool Timeline::host_may_touch(const Range& range, Action action) const {
  return std::ranges::none_of(pending_, [&](const Pending& work) {
    return !work.is_announced && meeting_with_host(work, range, action);
  });
}

void Timeline::host_touches(const Range& range, Action action, Code code) const {
  for (auto work = pending_.rbegin(); work != pending_.rend(); ++work) {
    const std::optional<Meeting> met = meeting_with_host(*work, range, action);
    if (!met || work->is_announced) continue;
    return flag({Fault::kMissingWait, code, work->code}, [&] {
      return Finding{Fault::kMissingWait,
                     "missing wait: the host uses " + met->place() + " too early",
                     {note_at(code, fmt::format("the host {} it", verb_for(action))),
                      note_at(work->code, fmt::format("{} {} it, and has not been waited for",
                                                      work->name, verb_for(met->earlier)))},
                     fmt::format("{} returns before the work is done. Call {} first.",
                                 work->is_kernel ? "a launch" : "that call",
                                 work->stream ? "cudaStreamSynchronize on its stream"
                                              : "cudaDeviceSynchronize()")};
    });
  }
}

void Timeline::host_reads_clock(Code code) {
  if (is_in_callback_) return;  // It runs when its own stream is ready, and times only that.
  latest_clock_reading_ = code;
  bool warned = false;
  for (Pending& work : pending_) {
    // A loop over streams may start a timer for each, while the earlier ones are still busy.
    const bool starts_next_timer = work.stream != 0 && work.timer_started_at == code;
    if (work.is_announced || work.thread != std::this_thread::get_id() || starts_next_timer)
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

void Timeline::host_exits() const {
  const ApiLock lock(std::try_to_lock);
  if (!lock.owns_lock()) return;  // Another thread is still at work.
  report_stored_padding();
  const auto last = std::find_if(pending_.rbegin(), pending_.rend(), [](const Pending& work) {
    return work.is_kernel && !work.is_announced;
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
