#pragma once

// This file launches the persistent kernels.
//
// Between two kernels of a stream, the GPU is idle for a few microseconds, which is as long as a
// small product takes. With *programmatic dependent launch*, a kernel may start while the one
// before it still runs. The later kernel must then call ptx::griddepcontrol_wait() before it
// touches global memory.

#include "04_column_major/lib/hopper/copies.cuh"
#include "04_column_major/lib/slices.cuh"

namespace course::hopper {

struct Grid {
  dim3 blocks, threads;
  std::size_t shared_bytes = 0;
  unsigned cluster = 1;
};

// A kernel has to ask for more than 48 KB of shared memory before it is launched with it.
template <class Kernel>
std::size_t reserve_shared(Kernel* kernel, std::size_t bytes) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        "asking for shared memory");
  return bytes;
}

// Returns the block's dynamic shared memory. It starts at a multiple of 1024 bytes, because TMA's
// swizzle repeats at that distance.
template <class Shared>
__device__ __forceinline__ Shared& dynamic_shared() {
  extern __shared__ __align__(1024) std::byte memory[];
  // In a cluster, the address depends on the block. Without the shuffle, the compiler would ask the
  // hardware for it again at every use, which is slow.
  return *static_cast<Shared*>(__cvta_shared_to_generic(ptx::uniform(ptx::shared_address(memory))));
}

template <class... Parameters>
void launch_dependent(void (*kernel)(Parameters...), const Grid& grid, cudaStream_t stream,
                      const std::type_identity_t<Parameters>&... arguments) {
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {grid.cluster, 1, 1};
  const cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes,
                                  stream,      attributes,   grid.cluster > 1 ? 2U : 1U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching the GEMM with wgmma");
}

template <class Sum, class Epilogue>
__global__ void __launch_bounds__(gemm::kJoinThreads)
    join_slices(const gemm::Plan plan, const gemm::Slices<Sum> partial, const Epilogue epilogue) {
  ptx::griddepcontrol_wait();
  gemm::add_slices(plan, partial, epilogue);
}

// If K was split, this launches the kernel that adds up the slices.
template <class Sum, class Epilogue>
void join_if_split(const gemm::Plan& plan, const gemm::Slices<Sum>& partial,
                   const Epilogue& epilogue, cudaStream_t stream) {
  if (plan.splits == 1) return;
  const gemm::JoinGrid grid(plan);
  launch_dependent(join_slices<Sum, Epilogue>, {grid.blocks, grid.threads}, stream, plan, partial,
                   epilogue);
}

}  // namespace course::hopper
