#pragma once

// sgemm multiplies matrices of floats on the GPU. gemm_options.hpp explains the options.

#include <cuda_runtime.h>

#include <course/gemm_options.hpp>
#include <optional>

namespace course {

// tensor_cores() returns the best instruction that both the current device and this build have.
enum class TensorCores { kNone, kMma, kWgmma };
TensorCores tensor_cores();

// GpuTuning overrides what the library would choose. It is for tests and experiments.
struct GpuTuning {
  static constexpr int kTileShapes = 6;

  // This forces a tile, from 0 (the largest) to kTileShapes - 1. Hopper's kernels have lists of
  // their own, and take it modulo their length.
  int tile = -1;
  int splits = 0;  // K gets at most this many slices. With 1, there are no partial sums to store.
  std::size_t most_workspace_bytes = SIZE_MAX;  // No plan that needs more is chosen.
  std::optional<bool> wgmma = {};               // true uses it wherever possible, and false never.
  bool mma = true;        // If false, the products of narrow_gemm.hpp use no tensor cores.
  bool packs = true;      // If false, wgmma reads A where it lies if it can, at any size.
  bool stream_k = false;  // If true, Hopper's persistent kernels cut their tiles by stream-K.
};

// Returns the workspace that sgemm needs on the current device. In FP32 that is 0, unless C's tiles
// alone would leave much of the device idle. docs/libraries.md has the sizes for the split modes.
std::size_t sgemm_workspace_bytes(const GemmOptions& options, const GpuTuning& tuning = {});

// The matrices and the workspace must be device memory. sgemm only launches kernels. It neither
// allocates nor waits, so it can be captured in a graph. The same call on the same device gives the
// same bits. Throws BadArgument, or std::runtime_error if a launch fails.
void sgemm(const GemmOptions& options, const float* a, const float* b, float* c,
           Workspace workspace, cudaStream_t stream = nullptr, const GpuTuning& tuning = {});

}  // namespace course
