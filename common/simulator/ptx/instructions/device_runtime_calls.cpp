// This file runs a kernel's calls of the device runtime. nvcc turns `child<<<grid, block>>>(a, b)`
// into three steps: the thread asks for a buffer, stores the arguments in it, and launches it.

#include <cstring>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/device_runtime.hpp"
#include "common/simulator/ptx/instructions/system_calls.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

// A ThreadCall is one thread's call of one function.
struct ThreadCall {
  Warp& warp;
  int lane;

  DeviceRuntime& runtime() const { return *warp.block.settings.device_runtime; }

  // The arguments are counted in registers, so a dim3 is three of them.
  std::uint64_t argument(int number) const {
    return read_lane_bits(warp, warp.instruction->in(number), lane);
  }
  dim3 size_at(int first) const {
    return dim3(argument(first), argument(first + 1), argument(first + 2));
  }

  // This stores a result through the pointer that is the first argument.
  template <class T>
  cudaError_t give(T result) const {
    const Lanes<Address> pointers = warp.addresses(warp.instruction->in(0));
    std::memcpy(warp.locate({Action::kWrite, sizeof(T)}, pointers, kLaneBit[lane])[lane], &result,
                sizeof(T));
    return cudaSuccess;
  }

  ThreadKey thread() const { return {warp.block.id.number, warp.number * kLanes + lane}; }
  cudaError_t& last_error() const { return runtime().threads[thread()].last_error; }
  cudaError_t fail(cudaError_t error) const { return last_error() = error; }

  DeviceStream stream_at(int number) const {
    constexpr DeviceStream kFireAndForget = 4, kFirstOfBlocks = DeviceStream{1} << 63;
    const DeviceStream handle = argument(number);
    // Each launch into cudaStreamFireAndForget is alone. Each block has its own default stream.
    if (handle == kFireAndForget) return runtime().next_handle++;
    return handle < kTailLaunchStream ? kFirstOfBlocks + warp.block.id.number : handle;
  }

  const ChildLaunch& enqueue(ChildLaunch child, DeviceStream stream) const {
    StreamPositions& positions = runtime().streams_and_events[stream];
    ++positions[stream];
    child.code = warp.here(kLaneBit[lane]).code;
    child.thread = thread();
    child.number_in_thread = runtime().threads[thread()].launches++;
    child.stream = stream;
    child.positions = positions;
    return runtime().launched.emplace_back(std::move(child));
  }
};

// Each function's result is a pointer or a cudaError_t.
using DeviceFunction = std::uint64_t (*)(const ThreadCall&);

std::uint64_t get_parameter_buffer(const ThreadCall& call) {
  const Address kernel = call.argument(0);
  const std::optional<std::size_t> bytes = call.runtime().parameter_bytes(kernel);
  if (!bytes) {
    call.warp.active = kLaneBit[call.lane];
    call.warp.fail(Failure::Kind::kCrash, "launches a pointer that is no __global__ function's");
  }
  const Address buffer = allocate_in_kernel(call.warp, std::max<std::size_t>(*bytes, 1));
  if (!buffer) throw std::bad_alloc();
  call.runtime().prepared[buffer] = {
      kernel, {call.size_at(1), call.size_at(4), call.argument(7)}, std::vector<std::byte>(*bytes)};
  return buffer;
}

std::uint64_t launch_device(const ThreadCall& call) {
  const Address buffer = call.argument(0);
  auto prepared = call.runtime().prepared.extract(buffer);
  if (!prepared) return call.fail(cudaErrorInvalidValue);
  std::vector<std::byte>& parameters = prepared.mapped().parameters;
  std::copy_n(reinterpret_cast<const std::byte*>(buffer), parameters.size(), parameters.begin());
  free_in_kernel(call.warp, call.lane, buffer);
  // An illegal launch stays in the list, so that it is reported when its turn comes.
  const ChildLaunch& child = call.enqueue(std::move(prepared.mapped()), call.stream_at(1));
  return call.runtime().is_legal(child) ? cudaSuccess : call.fail(cudaErrorInvalidConfiguration);
}

std::uint64_t device_memcpy(const ThreadCall& call) {
  const auto kind = static_cast<cudaMemcpyKind>(call.argument(3));
  if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return call.fail(cudaErrorInvalidMemcpyDirection);
  const DeviceTransfer copy{call.argument(0), call.argument(2), call.argument(1)};
  call.enqueue({.transfer = copy}, call.stream_at(4));
  return cudaSuccess;
}

std::uint64_t device_memset(const ThreadCall& call) {
  const DeviceTransfer fill{call.argument(0), call.argument(2), 0,
                            static_cast<unsigned char>(call.argument(1))};
  call.enqueue({.transfer = fill}, call.stream_at(3));
  return cudaSuccess;
}

std::uint64_t device_malloc(const ThreadCall& call) {
  const Address start = take_from_heap(call.warp, call.argument(1));
  return start ? call.give(start) : call.fail(cudaErrorMemoryAllocation);
}

std::uint64_t device_free(const ThreadCall& call) {
  return_to_heap(call.warp, call.lane, call.argument(0));
  return cudaSuccess;
}

// Children run in the order of their launches, which satisfies every stream and every event. Only
// the check for races needs to know which child waits for which.
std::uint64_t create_handle(const ThreadCall& call) {
  return call.give(call.runtime().next_handle++);
}
std::uint64_t destroy_handle(const ThreadCall& /*call*/) { return cudaSuccess; }

std::uint64_t record_event(const ThreadCall& call) {
  auto& all = call.runtime().streams_and_events;
  all[call.argument(0)] = all[call.stream_at(1)];
  return cudaSuccess;
}

std::uint64_t wait_for_event(const ThreadCall& call) {
  auto& all = call.runtime().streams_and_events;
  StreamPositions& waiting = all[call.stream_at(0)];
  for (const auto& [stream, position] : all[call.argument(1)])
    waiting[stream] = std::max(waiting[stream], position);
  return cudaSuccess;
}

std::uint64_t get_last_error(const ThreadCall& call) {
  return std::exchange(call.last_error(), cudaSuccess);
}
std::uint64_t peek_at_last_error(const ThreadCall& call) { return call.last_error(); }
std::uint64_t get_error_name(const ThreadCall& call) {
  return call.runtime().error_name(static_cast<cudaError_t>(call.argument(0)));
}
std::uint64_t get_error_string(const ThreadCall& call) {
  return call.runtime().error_string(static_cast<cudaError_t>(call.argument(0)));
}
std::uint64_t get_device(const ThreadCall& call) { return call.give(0); }
std::uint64_t get_device_count(const ThreadCall& call) { return call.give(1); }

// tool/device_runtime_stubs.hpp names the same functions for the device linker.
constexpr auto kDeviceFunctions = std::to_array<std::pair<std::string_view, DeviceFunction>>({
    {"GetParameterBufferV2", get_parameter_buffer},
    {"LaunchDeviceV2", launch_device},
    {"MemcpyAsync", device_memcpy},
    {"MemsetAsync", device_memset},
    {"Malloc", device_malloc},
    {"Free", device_free},
    {"StreamCreateWithFlags", create_handle},
    {"StreamWaitEvent", wait_for_event},
    {"StreamDestroy", destroy_handle},
    {"EventCreateWithFlags", create_handle},
    {"EventRecord", record_event},
    {"EventDestroy", destroy_handle},
    {"GetLastError", get_last_error},
    {"PeekAtLastError", peek_at_last_error},
    {"GetErrorName", get_error_name},
    {"GetErrorString", get_error_string},
    {"GetDevice", get_device},
    {"GetDeviceCount", get_device_count},
});

}  // namespace

bool decode_device_runtime_call(Decoder& decoder, std::string_view function) {
  for (const auto& [name, body] : kDeviceFunctions) {
    // A name has the suffix under --default-stream per-thread.
    const std::string symbol = "__cudaCDP2" + std::string(name);
    if (function != symbol && function != symbol + "_ptsz") continue;
    Program& program = decoder.translator().program;
    program.depends_on_order = true;
    program.launches_children |=
        body == launch_device || body == device_memcpy || body == device_memset;
    decoder.run([body = body](Warp& warp, const Instruction& call) {
      for (const int lane : EachLane(warp.active)) {
        const std::uint64_t result = body({warp, lane});
        if (call.output_count > 0) write_lane_bits(warp, call.out(0), lane, result);
      }
    });
    return true;
  }
  return false;
}

}  // namespace course::sim::ptx
