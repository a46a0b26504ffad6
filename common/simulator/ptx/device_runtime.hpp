#pragma once

// The device runtime is the part of the CUDA runtime that a kernel may call. Its main use is to
// launch other kernels, which is called dynamic parallelism. The interpreter only collects these
// launches. They run after their parent, which is an order that a GPU may choose too.

#include <driver_types.h>

#include <map>
#include <optional>
#include <vector>

#include "common/simulator/memory/code.hpp"
#include "common/simulator/memory/launch_shape.hpp"
#include "common/simulator/memory/mapping.hpp"

namespace course::sim::ptx {

struct ChildLaunch {
  Address kernel;  // This is a pointer to the kernel, as device code has it.
  LaunchShape shape;
  std::vector<std::byte> parameters;
  Code code = 0;
  bool is_tail = false;  // A tail launch waits for all the other children of its parent.
};

// Each run of a grid has its own DeviceRuntime. The runtime's folder supplies the virtual
// functions, because only it knows the program's kernels and the GPU's limits.
class DeviceRuntime {
 public:
  DeviceRuntime() = default;
  virtual ~DeviceRuntime() = default;
  DeviceRuntime(const DeviceRuntime&) = delete;
  DeviceRuntime& operator=(const DeviceRuntime&) = delete;

  // The result is empty if the pointer is no kernel's.
  virtual std::optional<std::size_t> parameter_bytes(Address kernel) const = 0;
  virtual bool is_legal(const ChildLaunch& child) const = 0;

  virtual void report_full_heap(std::size_t bytes, Code code) const = 0;

  // These give a string in device memory, for cudaGetErrorName and cudaGetErrorString.
  virtual Address error_name(cudaError_t error) const = 0;
  virtual Address error_string(cudaError_t error) const = 0;

  std::size_t heap_room = 0;  // This many bytes are left for the kernel's malloc and new.

  // A thread is still writing the arguments of these launches. The key is the arguments' address.
  std::map<Address, ChildLaunch> prepared;
  std::vector<ChildLaunch> launched;

  // The key is the number of a block, and that of a thread in the block.
  std::map<std::pair<std::uint64_t, unsigned>, cudaError_t> last_errors;
};

}  // namespace course::sim::ptx
