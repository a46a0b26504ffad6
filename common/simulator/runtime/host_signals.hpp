#pragma once

// The host may wait for a kernel without any CUDA call. The kernel writes its results, calls
// __threadfence_system(), and sets a flag in pinned or managed memory, which the host polls. This
// file records the kernel's side of that. StreamOrder::host_polls() has the host's side.

#include <array>
#include <optional>

#include "common/simulator/memory/observer.hpp"
#include "common/simulator/runtime/growing_footprint.hpp"

namespace course::sim {

struct HostSignals {
  // The host may use these bytes at any time, if its access is volatile or atomic.
  Footprint flags{Action::kAtomic};
  // This is what the kernel still uses after its last fence. It is empty if the kernel has no fence
  // that reaches the host.
  std::optional<std::vector<Footprint>> after_fence = {};
  // The kernel has atomics such as atomicAdd_system on memory that the host can use.
  bool shares_atomics = false;
  // The kernel has those, or volatile accesses to such memory. So it may wait for the host too.
  bool has_exchanges = false;
};

class HostSignalWatch : public Observer {
 public:
  HostSignalWatch(bool has_system_scope, bool has_fences)
      : has_system_scope_(has_system_scope), has_system_fence_(has_system_scope && has_fences) {}

  void on_access(const WarpAt& who, const Access& access) override;
  void on_fence(const WarpAt& who, bool is_device_wide) override;

  // `footprints` has all that the checked blocks have used.
  HostSignals finish(const std::vector<Footprint>& footprints, bool has_checked_all_blocks);

 private:
  const bool has_system_scope_, has_system_fence_;
  bool has_atomics_ = false, has_volatiles_ = false;
  GrowingFootprint flags_{Action::kAtomic};
  std::array<GrowingFootprint, 3> since_fence_ = {GrowingFootprint(Action::kRead),
                                                  GrowingFootprint(Action::kWrite),
                                                  GrowingFootprint(Action::kAtomic)};
};

}  // namespace course::sim
