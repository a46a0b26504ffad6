// This file runs a launch once more, with one observer that notes the writes to the watched bytes.

#include "common/simulator/runtime/watch_phase.hpp"

#include "common/simulator/memory/asynchronous.hpp"
#include "common/simulator/runtime/announcements.hpp"

namespace course::sim {
namespace {

class WatchedBytes : public Observer {
 public:
  WatchedBytes(const Phrases& phrases, const Range& watched)
      : phrases_(phrases), watched_(watched) {}

  void on_access(const WarpAt& who, const Access& access) override {
    if (access.action == Action::kRead || !holds_watched(*access.region)) return;
    for (int lane = 0; lane < kLanes; ++lane) {
      if ((access.lanes >> lane & 1) == 0) continue;
      add({who.block.number, who.thread(lane), who.code, access.action}, *access.region,
          access.offset(lane), access.width);
    }
  }

  void on_async_start(const WarpAt& who, const AsyncOperation& operation) override {
    for (const AsyncRange& range : operation.ranges) {
      if (range.action == Action::kRead || !holds_watched(*range.region)) continue;
      add({who.block.number, who.first_thread(), who.code, Action::kCopy}, *range.region,
          range.offset, range.bytes);
    }
  }

  WatchedWrites writes() const {
    WatchedWrites writes{count_};
    for (const ThreadAt& writer : latest_) {
      writes.latest.push_back(phrases_.access(writer, *target_));
      writes.block = phrases_.block_name(writer.block);
    }
    return writes;
  }

 private:
  bool holds_watched(const Region& region) const {
    return region.kind != MemoryKind::kShared && region.kind != MemoryKind::kLocal &&
           region.contains(watched_.start);
  }

  void add(const ThreadAt& writer, const Region& region, std::size_t offset, std::size_t bytes) {
    const Address start = region.start + offset;
    if (start >= watched_.end() || start + bytes <= watched_.start) return;
    if (++count_ == 1) {
      target_ = phrases_.target(region, static_cast<std::ptrdiff_t>(watched_.start - region.start),
                                static_cast<int>(watched_.bytes));
    }
    std::erase_if(latest_, [&](const ThreadAt& earlier) {
      return earlier.block == writer.block && earlier.thread == writer.thread &&
             earlier.code == writer.code;
    });
    if (latest_.size() == WatchedWrites::kMostWriters) latest_.erase(latest_.begin());
    latest_.push_back(writer);
  }

  const Phrases& phrases_;
  const Range watched_;
  std::optional<Target> target_;
  std::uint64_t count_ = 0;
  std::vector<ThreadAt> latest_;
};

class ClustersInOrder : public ptx::BlockSource {
 public:
  explicit ClustersInOrder(std::uint64_t count) : count_(count) {}

  std::optional<std::uint64_t> next_cluster() override {
    return next_ < count_ ? std::optional(next_++) : std::nullopt;
  }

 private:
  const std::uint64_t count_;
  std::uint64_t next_ = 0;
};

}  // namespace

void announce_watched_writes(const Launch& launch, const Phrases& phrases, bool is_large) {
  Listener* listener = current_listener();
  if (!listener || listener->watched_bytes().empty()) return;
  const std::span<const std::byte> bytes = listener->watched_bytes();
  WatchedBytes watcher(phrases, {reinterpret_cast<Address>(bytes.data()), bytes.size()});

  const Kernel& kernel = *launch.kernel;
  ptx::Program* program =
      is_large ? nullptr : kernel.module().program(ptx::Form::kDebug, kernel.symbol());
  if (!program) program = kernel.module().program(ptx::Form::kOptimised, kernel.symbol());
  Interpretation run(launch, *program);
  UndoLog undo_log;
  run.settings.undo_log = &undo_log;
  run.settings.observers = {&watcher};
  ClustersInOrder clusters(clusters_in(launch.shape));
  ptx::run_blocks(run.settings, clusters);
  undo_log.undo();
  listener->on_watched_writes(watcher.writes());
}

}  // namespace course::sim
