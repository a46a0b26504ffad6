#pragma once

// This file declares CUDA arrays, which are memory that only copies, textures and surfaces can
// reach.

#include "common/simulator/memory/texture.hpp"
#include "common/simulator/runtime/copies.hpp"

// CUDA's headers declare these two structs, and leave their contents to the runtime.
struct cudaArray {
  cudaChannelFormatDesc channels;
  cudaExtent extent;  // The program gave these sizes. An axis that the array lacks has size 0.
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

// Each function reports any mistake that it finds. After a mistake, `write_result` is not changed.
cudaError_t check_texel_format(const cudaChannelFormatDesc& channels, TexelFormat& answer);
bool check_array(const cudaArray* array);
bool check_mipmap(const cudaMipmappedArray* mipmap);

// This function serves cudaMemcpy3D when one end or both ends are CUDA arrays.
cudaError_t copy_with_array(const cudaMemcpy3DParms& copy, AsyncStream stream, Code code);

void reset_textures();  // cudaDeviceReset calls this, and frees the arrays' memory itself.

}  // namespace course::sim
