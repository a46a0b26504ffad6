#include "common/simulator/runtime/kept_call.hpp"

#include <cstring>
#include <map>

#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/launch.hpp"

namespace course::sim {
namespace {

struct KnownKernel {
  LaunchSite site;
  KeptCall* (*bind)(const void* kernel, void** arguments);
};

std::map<const void*, KnownKernel>& known_kernels() {
  static auto& kernels = *new std::map<const void*, KnownKernel>;
  return kernels;
}

}  // namespace

KeptCall::KeptCall(const KernelCall& call)
    : KernelCall(call), arguments_(call.arguments, call.arguments + call.argument_count) {
  closure = copy(closure, closure_bytes);
  kernel.value = copy(kernel.value, kernel.bytes);
  for (Argument& argument : arguments_) argument.value = copy(argument.value, argument.bytes);
  arguments = arguments_.data();
}

const void* KeptCall::copy(const void* bytes, std::size_t count) {
  return std::memcpy(static_cast<void*>(copies_.emplace_back(count / sizeof(Chunk) + 1).data()),
                     bytes, count);
}

KeptCall* keep(const KernelCall& call) { return new KeptCall(call); }

void remember_kernel(const void* kernel, const LaunchSite& site, decltype(KnownKernel::bind) bind) {
  known_kernels()[kernel] = {site, bind};
}

Task untyped_launch(const cudaKernelNodeParams& launch, Code code) {
  const auto known = known_kernels().find(launch.func);
  const std::shared_ptr<KeptCall> call(known == known_kernels().end()
                                           ? nullptr
                                           : known->second.bind(launch.func, launch.kernelParams));
  if (call)
    return as_task(known->second.site, {launch.gridDim, launch.blockDim, launch.sharedMemBytes},
                   call, code);
  refuse(Fault::kBadCall, code, "the simulator cannot tell which kernel this is",
         "it is given as a void*",
         "cast the kernel's own name, as in (void*)add, and give it no reference parameters.");
  return {};
}

}  // namespace course::sim

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  using namespace course::sim;
  const Task task = untyped_launch({const_cast<void*>(kernel), grid, block,
                                    static_cast<unsigned>(shared_bytes), arguments, nullptr},
                                   COURSE_CALLER);
  return task ? enqueue(stream, COURSE_CALLER, task) : fail(cudaErrorInvalidDeviceFunction);
}
