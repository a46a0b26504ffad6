#pragma once

// CUDA arrays: memory that only copies, textures and surfaces can reach.

#include "common/simulator/memory/texture.hpp"
#include "common/simulator/runtime/copies.hpp"

// CUDA's headers declare these two, and leave their contents to the runtime.
struct cudaArray {
  cudaChannelFormatDesc channels;
  cudaExtent extent;  // As the program gave it, with 0 for an axis that it lacks.
  unsigned flags;
  course::sim::TexelFormat format;
  course::sim::Image image;
  bool is_level_of_mipmap = false;

  int dimensions() const {
    const bool has_depth = extent.depth > 0 && !(flags & (cudaArrayLayered | cudaArrayCubemap));
    return 1 + (extent.height > 0) + has_depth;
  }
};

struct cudaMipmappedArray {
  std::vector<cudaArray*> levels;
};

namespace course::sim {

// Each of these reports what it finds wrong. `answer` is left alone then.
cudaError_t check_texel_format(const cudaChannelFormatDesc& channels, TexelFormat& answer);
bool check_array(const cudaArray* array);
bool check_mipmap(const cudaMipmappedArray* mipmap);

// For cudaMemcpy3D, when one end is an array or both are.
cudaError_t copy_with_array(const cudaMemcpy3DParms& copy, AsyncStream stream, Code code);

void reset_textures();  // For cudaDeviceReset, which frees the arrays' memory itself.

}  // namespace course::sim
