#pragma once

// SGEMM on the GPU. gemm_options.hpp has the meaning of the options.

#include <cuda_runtime.h>

#include <course/gemm_options.hpp>
#include <optional>

namespace course {

// The best instruction for Math::kSplitTf32 that both the current device and this build have.
enum class TensorCores { kNone, kMma, kWgmma };
TensorCores tensor_cores();

// For tests and experiments: overrides what the library would choose.
struct GpuTuning {
  static constexpr int kTileShapes = 6;

  int tile = -1;   // From 0, the largest, to kTileShapes - 1. Hopper's kernels wrap it round their
                   // own lists.
  int splits = 0;  // At most this many slices of K. With 1, no workspace is needed.
  std::size_t most_workspace_bytes = SIZE_MAX;  // It does not choose a plan that needs more.
  std::optional<bool> wgmma = {};               // Whether to use it wherever it can be used.
  bool mma = true;        // If not, the products of narrow_gemm.hpp do without tensor cores.
  bool packs = true;      // If not, sgemm's wgmma reads A where it lies, at any size.
  bool stream_k = false;  // If so, the persistent kernels on Hopper cut their tiles by stream-K.
};

// For the current device. In FP32 it is 0, unless C's tiles alone would leave much of the device
// idle. With wgmma, it is up to the size of A and twice that of B.
std::size_t sgemm_workspace_bytes(const GemmOptions& options, const GpuTuning& tuning = {});

// The matrices and the workspace are device memory. This only launches: it neither allocates nor
// waits, so it can be captured in a graph. The same call on the same device gives the same bits.
// Throws BadArgument, or std::runtime_error if a launch fails.
void sgemm(const GemmOptions& options, const float* a, const float* b, float* c,
           Workspace workspace, cudaStream_t stream = nullptr, const GpuTuning& tuning = {});

}  // namespace course
