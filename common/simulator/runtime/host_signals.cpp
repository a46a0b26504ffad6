#include "common/simulator/runtime/host_signals.hpp"

namespace course::sim {

void HostSignalWatch::on_access(const WarpAt& /*who*/, const Access& access) {
  const bool is_atomic = access.action == Action::kAtomic;
  const bool is_flag =
      access.region->is_for_host_too() && (is_atomic || access.ordering != Ordering::kWeak);
  if (!is_flag && (!has_system_fence_ || access.region->kind == MemoryKind::kShared)) return;
  if (is_flag) (is_atomic ? has_atomics_ : has_volatiles_) = true;
  for (const int lane : EachLane(access.lanes)) {
    const Range range{access.region->start + access.offset(lane),
                      static_cast<std::size_t>(access.width)};
    if (is_flag) flags_.add(range);
    if (has_system_fence_) since_fence_.at(static_cast<std::size_t>(access.action)).add(range);
  }
}

// An access that a fence makes visible comes before that fence, in whatever order the threads run.
// So no fence can cover an access that comes after the last one.
void HostSignalWatch::on_fence(const WarpAt& /*who*/, bool is_device_wide) {
  if (!is_device_wide) return;
  for (GrowingFootprint& footprint : since_fence_) footprint.take();
}

HostSignals HostSignalWatch::finish(const std::vector<Footprint>& footprints,
                                    bool has_checked_all_blocks) {
  HostSignals signals{.shares_atomics = has_atomics_ && has_system_scope_};
  signals.has_exchanges = signals.shares_atomics || has_volatiles_;
  if (has_system_fence_) {
    // Beside a fence, even a plain store can serve as a flag.
    for (const Footprint& footprint : footprints) {
      if (footprint.action != Action::kWrite) continue;
      for (const Range& range : footprint.ranges) flags_.add(range);
    }
    // A block that was not checked may have set a flag anywhere.
    if (!has_checked_all_blocks) flags_.add({0, SIZE_MAX});
    signals.after_fence.emplace();
    for (GrowingFootprint& footprint : since_fence_)
      signals.after_fence->push_back(footprint.take());
  }
  signals.flags = flags_.take();
  return signals;
}

}  // namespace course::sim
