#pragma once

// A BulkTransfer is one thread's request to the Tensor Memory Accelerator (TMA). Its bounds are
// checked at once, but its bytes move only when a thread waits for it.

#include "common/simulator/memory/tensor_box.hpp"
#include "common/simulator/ptx/async_state.hpp"
#include "common/simulator/ptx/warp.hpp"

namespace course::sim::ptx {

class BulkTransfer {
 public:
  // The hint is for bytes that lie outside their array, which ends the launch.
  BulkTransfer(Warp& warp, int lane, const char* hint,
               AsyncOperation::Kind kind = AsyncOperation::Kind::kBulkCopy)
      : warp_(warp), lane_(lane), hint_(hint), operation_{kind} {}

  // These return where the simulator keeps those bytes.
  const std::byte* add_source(Address address, std::uint32_t bytes);
  std::byte* add_target(Address address, std::uint32_t bytes, bool is_reduced);

  // Once the sources and the targets have been added, these tell the checks which byte goes where.
  // The first is for plain bytes. `is_load` tells whether the tile is the target.
  void trace_bytes();
  void trace_box(const TensorMap& map, const TensorBox& box, bool is_load);

  // It ends with one of these. `move` is called when it completes.
  void start_with_mbarrier(Address mbarrier, std::uint32_t bytes, std::function<void()> move);
  void start_in_group(std::function<void()> move);

 private:
  Access locate(Action action, Address address, std::uint32_t bytes);
  bool are_sources_set() const;
  void copy_unset(const RegionPart& to, const RegionPart& from, std::size_t element_bytes);
  void announce();

  Warp& warp_;
  int lane_;
  const char* hint_;
  AsyncOperation operation_;
  UnsetOrigin origin_;  // The first unset element of its sources stands for all.
};

// These run cp.async.bulk.commit_group and cp.async.bulk.wait_group, for the warp's active lanes.
void commit_bulk_group(Warp& warp);
void wait_for_bulk_groups(Warp& warp, const GroupWait& wait);

}  // namespace course::sim::ptx
