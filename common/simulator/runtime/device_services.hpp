#pragma once

// This file has the host's side of the device runtime. It keeps the account of the heap, and turns
// the launches that a kernel makes into ordinary launches.

#include "common/simulator/ptx/device_runtime.hpp"
#include "common/simulator/runtime/family_races.hpp"
#include "common/simulator/runtime/launch.hpp"

namespace course::sim {

class DeviceServices : public ptx::DeviceRuntime {
 public:
  explicit DeviceServices(const Kernel& parent);

  // A run calls this at its end, unless it is undone.
  void keep_heap() const;

  std::optional<std::size_t> parameter_bytes(Address kernel) const override;
  bool is_legal(const ptx::ChildLaunch& child) const override;
  void report_full_heap(std::size_t bytes, Code code) const override;
  Address error_name(cudaError_t error) const override;
  Address error_string(cudaError_t error) const override;

 private:
  const Kernel& parent_;
};

// `parent` may be any kernel of the child's family, and `child` must not be a transfer.
Launch launch_of(const Kernel& parent, const ptx::ChildLaunch& child);

// This does a kernel's copy or fill, as a part of the work of the host's `stream`.
FamilyMember run_transfer(const ptx::DeviceTransfer& transfer, cudaStream_t stream, Code code);

// A child cannot use its parent's shared or local memory. If an argument points there, this
// function reports that and returns false.
bool check_child_arguments(const Launch& child);

}  // namespace course::sim
