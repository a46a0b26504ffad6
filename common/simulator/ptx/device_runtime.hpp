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

using ThreadKey = std::pair<std::uint64_t, unsigned>;  // These number a block, and a thread in it.

// The streams of a kernel are known only within its grid.
using DeviceStream = std::uint64_t;
inline constexpr DeviceStream kTailLaunchStream = 3;  // This is cudaStreamTailLaunch.

// This is a vector clock. For each stream, it counts the launches that are known to have finished.
using StreamPositions = std::map<DeviceStream, std::uint64_t>;

// A kernel's cudaMemcpyAsync or cudaMemsetAsync takes its place in a stream as a child grid does.
struct DeviceTransfer {
  Address to = 0;
  std::size_t bytes = 0;
  Address from = 0;
  std::optional<unsigned char> byte = {};  // Only a fill has one.

  bool operator==(const DeviceTransfer&) const = default;
};

struct ChildLaunch {
  Address kernel = 0;  // This is a pointer to the kernel, as device code has it.
  LaunchShape shape = {};
  std::vector<std::byte> parameters = {};
  std::optional<DeviceTransfer> transfer = {};  // If this is set, there is no kernel.

  Code code = 0;
  ThreadKey thread = {};
  std::size_t number_in_thread = 0;
  DeviceStream stream = 0;
  StreamPositions positions = {};  // These count the child itself, and all that it waits for.

  // A tail launch waits for its parent, and for all the other children of its parent.
  bool is_tail() const { return stream == kTailLaunchStream; }
  std::uint64_t position_in(DeviceStream other) const {
    return positions.contains(other) ? positions.at(other) : 0;
  }
  bool has_same_work(const ChildLaunch& other) const {
    return kernel == other.kernel && parameters == other.parameters && transfer == other.transfer;
  }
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

  struct ThreadState {
    cudaError_t last_error = cudaSuccess;
    std::size_t launches = 0;
  };
  std::map<ThreadKey, ThreadState> threads;

  // For a stream, this has what its next launch waits for. For an event, it has what was recorded.
  std::map<std::uint64_t, StreamPositions> streams_and_events;
  std::uint64_t next_handle = 0x100;  // The handles of CUDA's own streams are smaller.
};

}  // namespace course::sim::ptx
