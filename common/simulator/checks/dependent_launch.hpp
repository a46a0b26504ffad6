#pragma once

// With programmatic dependent launch, a kernel may start while the one before it still runs. Until
// it has passed griddepcontrol.wait, it must leave that kernel's data alone.

#include "common/simulator/checks/races.hpp"
#include "common/simulator/checks/unfinished_kernel.hpp"

namespace course::sim {

// It must listen after the RaceCheck, whose clocks it reads.
class DependentLaunchCheck : public Observer {
 public:
  DependentLaunchCheck(const Phrases& phrases, RaceCheck& races,
                       std::span<const UnfinishedKernel> earlier_kernels)
      : phrases_(phrases), races_(races), earlier_kernels_(earlier_kernels) {}

  void on_block_start(const BlockId& block) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_async_start(const WarpAt& who, const AsyncOperation& operation) override;
  void on_grid_dependency_wait(const WarpAt& who) override;
  void on_launch_dependents(const WarpAt& who) override;

  const DependentsStart& dependents_start() const { return dependents_start_; }

 private:
  struct BlockState {
    WaitLog waits = {};
    std::array<Mask, kLanes> lanes_after_wait = {};  // Each warp has an entry.
    bool has_launched_dependents = false;
  };

  bool is_after_wait(const WarpAt& who, int lane);
  void check(const WarpAt& who, int lane, const RegionPart& part, Action action, Ordering ordering);
  Finding explain(const WarpAt& who, const ThreadAt& thread, const Target& what,
                  const UnfinishedKernel& kernel, Action kernels_action) const;

  const Phrases& phrases_;
  RaceCheck& races_;
  std::span<const UnfinishedKernel> earlier_kernels_;
  std::deque<BlockState> blocks_;  // They are indexed by their slots.
  DependentsStart dependents_start_;
  Code first_code_ = 0;  // The first access that was reported is here.
};

}  // namespace course::sim
