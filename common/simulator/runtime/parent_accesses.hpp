#pragma once

// A child grid may start as soon as it is launched. So it races with every access of its parent
// that does not come before the launch. This file keeps a parent's accesses for that check.

#include "common/simulator/memory/footprint.hpp"
#include "common/simulator/memory/observer.hpp"
#include "common/simulator/ptx/device_runtime.hpp"

namespace course::sim {

// Time is counted here in launches: something happens at the time 2 if the grid has made two.
class ParentAccesses : public Observer {
 public:
  struct Record {
    Range range;
    Action action;
    Code code;
    ptx::ThreadKey thread;
    std::size_t time;
    std::size_t synchronisations_before;  // These are those of its block.
  };

  // `runtime` belongs to the run that is observed, and is used only until finish().
  explicit ParentAccesses(const ptx::DeviceRuntime& runtime) : runtime_(runtime) {}

  void on_access(const WarpAt& who, const Access& access) override;
  void on_block_barrier(std::span<const WarpAt> waiting) override;
  void on_warp_barrier(const WarpAt& who) override;
  void on_fence(const WarpAt& who, bool is_device_wide) override;
  void on_arrive(const WarpAt& who, const BarrierId& barrier, MemoryOrder order) override;

  void finish();  // Call this once the run has been undone.

  // `footprint` is of the child or of one of its descendants. The result is an access of the parent
  // that conflicts with it, and is not ordered before the launch. It is null if there is none.
  const Record* find_race(const ptx::ChildLaunch& child, const Footprint& footprint) const;

 private:
  struct LaunchRecord {
    ptx::ChildLaunch child;
    std::size_t time;
  };

  void synchronise(const BlockId& block, bool reaches_other_blocks);
  bool comes_before(const Record& access, const LaunchRecord& launch) const;

  const ptx::DeviceRuntime& runtime_;
  std::vector<Record> reads_, writes_;  // Atomics count among the writes.
  // For each block, this has the times of its barriers, fences and atomics.
  std::map<std::uint64_t, std::vector<std::size_t>> synchronisations_;
  bool may_order_blocks_ = false;
  std::map<std::pair<ptx::ThreadKey, std::size_t>, LaunchRecord> launches_;
};

// Only a plain write conflicts with another grid's access. A plain read of what atomics update is
// often only a test that spares an atomic.
constexpr bool do_grids_conflict(Action one, Action other) {
  return one == Action::kWrite || other == Action::kWrite;
}

}  // namespace course::sim
