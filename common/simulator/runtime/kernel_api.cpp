// This file defines the calls for a kernel's attributes and its occupancy.

#include "common/simulator/runtime/clusters.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/limits.hpp"
#include "common/support/error.hpp"

using namespace course::sim;

namespace {

// This function finds the kernel, and calls `question` with it and with the simulated GPU.
cudaError_t ask_about(const void* function,
                      const std::function<cudaError_t(Kernel&, const Gpu&)>& question) {
  const ApiLock lock;
  Kernel* kernel = find_kernel(function);
  if (!kernel) return fail(cudaErrorInvalidDeviceFunction);
  try {
    return question(*kernel, current_gpu());
  } catch (const course::InputError& error) {
    return refuse_unsupported("`" + kernel->name() + "`: " + error.what(), host_caller());
  }
}

cudaError_t require_cluster(Kernel& kernel, unsigned dim3::*axis, int blocks) {
  if (blocks < 0) return fail(cudaErrorInvalidValue);
  if (kernel.declared_cluster()) return fail(cudaErrorNotPermitted);
  kernel.required_cluster.*axis = blocks;
  return cudaSuccess;
}

}  // namespace

// A kernel's handle is the address of its function on the host.
extern "C" cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* function) {
  return write_result(handle, static_cast<cudaKernel_t>(const_cast<void*>(function)));
}
extern "C" cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* function) {
  return cudaGetKernel(handle, function);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return ask_about(function, [&](const Kernel& kernel, const Gpu& gpu) {
    const Resources needs = kernel.resources(gpu);
    cudaFuncAttributes found{};
    found.sharedSizeBytes = needs.shared_bytes;
    found.localSizeBytes = needs.stack_bytes;
    found.numRegs = needs.registers;
    found.maxThreadsPerBlock = static_cast<int>(most_threads_in_block(kernel, gpu));
    // CUB chooses its tile sizes by this version, so it must be the version of the PTX that runs.
    found.ptxVersion = kernel.device_code().architecture;
    found.binaryVersion = gpu.architecture;
    found.maxDynamicSharedSizeBytes = static_cast<int>(most_dynamic_shared_bytes(kernel, gpu));
    found.preferredShmemCarveout = kernel.preferred_carveout;
    const dim3 cluster = kernel.declared_cluster().value_or(kernel.required_cluster);
    found.clusterDimMustBeSet = kernel.needs_cluster();
    found.requiredClusterWidth = static_cast<int>(cluster.x);
    found.requiredClusterHeight = static_cast<int>(cluster.y);
    found.requiredClusterDepth = static_cast<int>(cluster.z);
    found.nonPortableClusterSizeAllowed = kernel.allows_large_clusters;
    return write_result(attributes, found);
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return ask_about(function, [&](Kernel& kernel, const Gpu& gpu) {
    switch (attribute) {
      case cudaFuncAttributeMaxDynamicSharedMemorySize:
        if (value < 0 ||
            kernel.resources(gpu).shared_bytes + value > properties_of(gpu).sharedMemPerBlockOptin)
          return fail(cudaErrorInvalidValue);
        kernel.most_dynamic_shared_bytes = value;
        return cudaSuccess;
      case cudaFuncAttributePreferredSharedMemoryCarveout:
        if (value < cudaSharedmemCarveoutDefault || value > cudaSharedmemCarveoutMaxShared)
          return fail(cudaErrorInvalidValue);
        kernel.preferred_carveout = value;
        return cudaSuccess;
      case cudaFuncAttributeRequiredClusterWidth:
        return require_cluster(kernel, &dim3::x, value);
      case cudaFuncAttributeRequiredClusterHeight:
        return require_cluster(kernel, &dim3::y, value);
      case cudaFuncAttributeRequiredClusterDepth:
        return require_cluster(kernel, &dim3::z, value);
      case cudaFuncAttributeNonPortableClusterSizeAllowed:
        kernel.allows_large_clusters = value != 0;
        return cudaSuccess;
      default:  // The other attributes are hints for clusters.
        return attribute < cudaFuncAttributeMax ? cudaSuccess : fail(cudaErrorInvalidValue);
    }
  });
}

extern "C" cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return ask_about(function, [&](const Kernel& kernel, const Gpu&) {
    return write_result(name, kernel.symbol().c_str());
  });
}

extern "C" cudaError_t cudaFuncGetParamInfo(const void* function, std::size_t index,
                                            std::size_t* offset, std::size_t* bytes) {
  return ask_about(function, [&](const Kernel& kernel, const Gpu&) {
    if (index >= kernel.parameters().size()) return fail(cudaErrorInvalidValue);
    if (bytes) *bytes = kernel.parameters()[index].bytes;
    return write_result(offset, kernel.parameters()[index].offset);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, std::size_t shared_bytes) {
  return ask_about(function, [&](const Kernel& kernel, const Gpu& gpu) {
    if (threads <= 0) return fail(cudaErrorInvalidValue);
    return write_result(blocks, resident_blocks(kernel, threads, shared_bytes, gpu));
  });
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* function, int threads, std::size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                           const cudaLaunchConfig_t* config) {
  return ask_about(function, [&](const Kernel& kernel, const Gpu& gpu) {
    if (!config || threads_in(shape_of(*config)) == 0) return fail(cudaErrorInvalidValue);
    const LaunchShape shape = with_kernels_cluster(shape_of(*config), kernel);
    if (!shape.has_explicit_cluster || check_cluster(kernel, shape, gpu))
      return fail(cudaErrorInvalidClusterSize);
    return write_result(clusters, resident_clusters(kernel, shape, gpu));
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function,
                                                 const cudaLaunchConfig_t* config) {
  return ask_about(function, [&](const Kernel& kernel, const Gpu& gpu) {
    if (!config || threads_in(shape_of(*config)) == 0) return fail(cudaErrorInvalidValue);
    const LaunchShape shape =
        with_kernels_cluster({config->gridDim, config->blockDim, config->dynamicSmemBytes}, kernel);
    if (resident_clusters(kernel, shape, gpu) == 0) return write_result(blocks, 0);
    return write_result(blocks, shape.has_explicit_cluster ? blocks_in_cluster(shape)
                                                           : largest_cluster(kernel, gpu));
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(std::size_t* bytes, const void* function,
                                                      int blocks, int threads) {
  return ask_about(function, [&](const Kernel& kernel, const Gpu& gpu) {
    if (threads <= 0 || blocks <= 0 || resident_blocks(kernel, threads, 0, gpu) < blocks)
      return fail(cudaErrorInvalidValue);
    // This is a binary search. `fits` bytes allow the wanted number of blocks, and `too_many` bytes
    // do not.
    std::size_t fits = 0, too_many = most_dynamic_shared_bytes(kernel, gpu) + 1;
    while (fits + 1 < too_many) {
      const std::size_t middle = (fits + too_many) / 2;
      (resident_blocks(kernel, threads, middle, gpu) >= blocks ? fits : too_many) = middle;
    }
    return write_result(bytes, fits);
  });
}
