// This file defines the calls that launch a kernel. Each call copies the arguments, checks the
// limits, and enqueues a task that ends in run_launch().
//
// nvcc turns `kernel<<<grid, block>>>(a, b)` into a call of __cudaPushCallConfiguration, and then a
// call of a stub that has the kernel's name. The stub pops the configuration, lists the addresses
// of its arguments, and calls __cudaLaunchKernel.

#include <algorithm>
#include <cstring>
#include <span>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/runtime/clusters.hpp"
#include "common/simulator/runtime/dependent_launches.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/device_services.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/limits.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"
#include "common/support/error.hpp"

using namespace course::sim;

namespace {

struct CallConfiguration {
  LaunchShape shape;
  cudaStream_t stream;
  Code code;
};

// The configurations form a stack, because working out an argument may launch another kernel.
std::vector<CallConfiguration>& call_configurations() {
  static thread_local auto& stack = *new std::vector<CallConfiguration>;
  return stack;
}

// This is the line of the <<<>>> whose stub is running. The stub's own line would be the kernel's.
constinit thread_local Code code_of_stub_call = 0;

// While a KernelBlame exists, new findings name its kernel.
struct KernelBlame {
  explicit KernelBlame(const Kernel& kernel) { blame_kernel(kernel.name()); }
  ~KernelBlame() { blame_kernel(""); }
  KernelBlame(const KernelBlame&) = delete;
  KernelBlame& operator=(const KernelBlame&) = delete;
};

// This function reports a launch that a GPU would refuse, and returns the GPU's error.
cudaError_t check_launch(const Launch& launch) {
  const KernelBlame blame(*launch.kernel);
  try {
    if (const std::optional<Violation> violation = check_limits(launch, current_gpu())) {
      report_mistake(Fault::kIllegalLaunch, launch.code, "illegal launch", violation->what,
                     violation->hint);
      return violation->error;
    }
  } catch (const course::InputError& error) {
    return refuse_unsupported(std::string("this kernel: ") + error.what(), launch.code);
  }
  for (const PointerArgument& pointer : pointer_arguments(launch))
    check_is_no_symbol(pointer.address, launch.code);
  return cudaSuccess;
}

struct FinishedGrid {
  FamilyMember member = {};
  std::vector<ptx::ChildLaunch> children = {};
};

// This function runs one grid, and then tells the Schedule and the StreamOrder about it.
FinishedGrid run_grid(Launch launch, cudaStream_t stream) {
  launch.overlapped = kernels_overlapped_by(launch, stream);
  std::optional<KernelBlame> blame(std::in_place, *launch.kernel);
  LaunchResult result = run_launch(launch);
  StoredPadding::instance().end_launch();
  if (result.error) {
    set_sticky_error(result.error);
    return {};
  }
  if (Schedule* schedule = current_schedule()) {
    schedule->launch(call_in(stream, launch.code), Recording::current()->report.launches.back(),
                     result.flows);
  }
  const std::string name = "kernel `" + launch.kernel->name() + "`";
  // A kernel that exchanges flags with other host threads may have put their accesses in order.
  if (result.host_signals.has_exchanges) {
    blame.reset();
    check_deferred_host_accesses();
    blame.emplace(*launch.kernel);
  }
  StreamOrder::instance().submit(
      stream, {name, launch.code, result.footprints, true, result.has_printed, false,
               std::move(result.host_signals)});
  note_latest_kernel(stream, launch, result.footprints, result.dependents_start);
  return {{name, launch.code, std::move(result.footprints), result.may_synchronise,
           result.parent_accesses},
          std::move(result.children)};
}

FinishedGrid run_child(const Kernel& parent, const ptx::ChildLaunch& child, cudaStream_t stream) {
  if (child.transfer) return {run_transfer(*child.transfer, stream, child.code)};
  const Launch launch = launch_of(parent, child);
  if (check_launch(launch) != cudaSuccess) return {};
  if (const KernelBlame blame(*launch.kernel); !check_child_arguments(launch)) return {};
  return run_grid(launch, stream);
}

// A grid has ended only when all its descendants have, so they run before the stream's next work. A
// kernel that fails leaves a sticky error, but the launch call itself succeeds, as on a GPU.
cudaError_t launch_now(const Launch& launch, cudaStream_t stream) {
  if (has_sticky_error()) return known_sticky_error();
  struct Waiting {
    ptx::ChildLaunch child;
    std::size_t depth;
  };
  std::vector<Waiting> waiting = {{{}, 0}};  // The last one runs next.
  FamilyRaces races;
  while (!waiting.empty() && !has_sticky_error()) {
    const Waiting next = std::move(waiting.back());
    waiting.pop_back();
    FinishedGrid grid =
        next.depth == 0 ? run_grid(launch, stream) : run_child(*launch.kernel, next.child, stream);
    const KernelBlame blame(*launch.kernel);
    races.add(std::move(grid.member), next.child, next.depth);
    for (const bool is_tail : {true, false}) {
      for (auto child = grid.children.rbegin(); child != grid.children.rend(); ++child) {
        if (child->is_tail() == is_tail) waiting.push_back({*child, next.depth + 1});
      }
    }
  }
  return cudaSuccess;
}

// A KeptLaunch has its own copy of the arguments, because a graph runs it long after the call.
struct KeptLaunch {
  KeptLaunch(Kernel& kernel, const cudaKernelNodeParams& call, const LaunchShape& shape, Code code,
             bool is_cooperative)
      : launch{&kernel, with_kernels_cluster(shape, kernel), {}, code, is_cooperative}, node(call) {
    const std::vector<Kernel::Parameter>& parameters = kernel.parameters();
    launch.parameters.resize(kernel.parameter_bytes());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      arguments.push_back(&launch.parameters[parameters[i].offset]);
      std::memcpy(arguments.back(), call.kernelParams[i], parameters[i].bytes);
    }
    node.kernelParams = arguments.data();
  }

  Launch launch;
  cudaKernelNodeParams node;
  std::vector<void*> arguments;
};

// This function checks a launch, and wraps it in a task that a stream or a graph can run.
NodeWork launch_work(const cudaKernelNodeParams& call, const LaunchShape& shape, Code code,
                     bool is_cooperative) {
  const auto failed = [](cudaError_t error) {
    return NodeWork{cudaGraphNodeTypeKernel, {}, error};
  };
  if (has_sticky_error())
    return {cudaGraphNodeTypeKernel, [](cudaStream_t) { return known_sticky_error(); }};
  Kernel* kernel = find_kernel(call.func);
  if (!kernel) {
    report_mistake(Fault::kIllegalLaunch, code, "illegal launch", "this function is no kernel",
                   "pass the address of a __global__ function.");
    return failed(cudaErrorInvalidDeviceFunction);
  }
  if (call.extra) return failed(refuse_unsupported("a kernel node's `extra` arguments", code));
  if (!call.kernelParams && !kernel->parameters().empty()) {
    report_mistake(Fault::kIllegalLaunch, code, "illegal launch", "the list of arguments is null",
                   "pass an array that holds the address of each argument.");
    return failed(cudaErrorInvalidValue);
  }
  const auto kept = std::make_shared<const KeptLaunch>(*kernel, call, shape, code, is_cooperative);
  if (const cudaError_t error = check_launch(kept->launch)) return failed(error);
  return {.type = cudaGraphNodeTypeKernel,
          .task = [kept](cudaStream_t stream) { return launch_now(kept->launch, stream); },
          .launch = {kept, &kept->node}};
}

cudaError_t launch_in_stream(const void* function, const LaunchShape& shape, void** arguments,
                             cudaStream_t stream, bool is_cooperative) {
  const ApiLock lock;
  const Code code = code_of_stub_call ? std::exchange(code_of_stub_call, 0) : host_caller();
  cudaKernelNodeParams call{};
  call.func = const_cast<void*>(function);
  call.gridDim = shape.grid;
  call.blockDim = shape.block;
  call.sharedMemBytes = static_cast<unsigned>(shape.dynamic_shared_bytes);
  call.kernelParams = arguments;
  return enqueue(stream, code, launch_work(call, shape, code, is_cooperative));
}

}  // namespace

NodeWork course::sim::kernel_node(const cudaKernelNodeParams& launch, Code code) {
  return launch_work(launch, {launch.gridDim, launch.blockDim, launch.sharedMemBytes}, code, false);
}

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                                cudaStream_t stream) {
  const ApiLock lock;
  call_configurations().push_back({{grid, block, shared_bytes}, stream, host_caller()});
  return 0;
}

extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block,
                                                  std::size_t* shared_bytes, void* stream) {
  if (call_configurations().empty()) return fail(cudaErrorMissingConfiguration);
  const CallConfiguration call = call_configurations().back();
  call_configurations().pop_back();
  *grid = call.shape.grid;
  *block = call.shape.block;
  *shared_bytes = call.shape.dynamic_shared_bytes;
  *static_cast<cudaStream_t*>(stream) = call.stream;
  code_of_stub_call = call.code;
  return cudaSuccess;
}

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block,
                                          void** arguments, std::size_t shared_bytes,
                                          cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return launch_in_stream(function, {grid, block, shared_bytes}, arguments, stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, std::size_t shared_bytes,
                                        cudaStream_t stream) {
  return launch_in_stream(function, {grid, block, shared_bytes}, arguments, stream, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  const ApiLock lock;
  if (!config) return fail(cudaErrorInvalidValue);
  bool is_cooperative = false;
  // shape_of() reads the attributes for clusters and for programmatic dependent launch. Those that
  // neither it nor this loop reads are hints.
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    const cudaLaunchAttributeValue& value = attribute.val;
    if (attribute.id == cudaLaunchAttributeCooperative) is_cooperative = value.cooperative != 0;
    constexpr int kLaunchCompletionEvent = 12;  // This attribute has a name only from CUDA 12.3 on.
    if (attribute.id == cudaLaunchAttributeProgrammaticEvent ||
        attribute.id == kLaunchCompletionEvent)
      return refuse_unsupported("a launch that records an event itself", host_caller());
  }
  return launch_in_stream(function, shape_of(*config), arguments, config->stream, is_cooperative);
}
