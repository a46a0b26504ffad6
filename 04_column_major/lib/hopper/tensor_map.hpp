#pragma once

// TMA learns a matrix's address, sizes and row length from a tensor map, which the driver makes.

#include <cuda.h>

#include <cstdint>
#include <type_traits>

#include "04_column_major/lib/batch.cuh"
#include "common/device/check.hpp"

namespace course::hopper {

// TMA steps from row to row, and from matrix to matrix, only forwards and in multiples of 16 bytes.
template <class Element>
bool tma_can_address(const gemm::Matrices<Element>& matrices) {
  constexpr std::uint64_t kLongestStep = (std::uint64_t{1} << 40) / sizeof(Element);
  const std::uint64_t steps = matrices.ld | matrices.stride | matrices.outer_stride;
  return matrices.rows_are_aligned() && steps < kLongestStep;
}

// Describes boxes of `box_rows` rows, in `count` matrices of rows×cols. A box's rows have 128
// bytes, or 64. TMA swizzles each box as step 2 does, and gives zeros beyond a matrix's edges.
// Where a stride is 0, the map has only one matrix, and a corner must name that one.
template <class Element>
CUtensorMap tensor_map(const gemm::Matrices<Element>& matrices, int rows, int cols, int box_rows,
                       int count = 1, unsigned box_bytes = 128) {
  static const auto encode = [] {  // Asking the runtime for it spares us linking the driver.
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                           cudaEnableDefault),
          "asking the driver for TMA");
#else
    check(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault),
          "asking the driver for TMA");
#endif
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }();
  const auto bytes = [](std::int64_t elements) -> cuuint64_t { return elements * sizeof(Element); };
  const cuuint64_t inner = matrices.stride ? matrices.batch : 1;
  const cuuint64_t outer = matrices.outer_stride ? count / matrices.batch : 1;
  const cuuint64_t sizes[] = {bytes(cols), static_cast<cuuint64_t>(rows), inner, outer};
  const cuuint64_t pitches[] = {bytes(matrices.ld),
                                bytes(inner > 1 ? matrices.stride : matrices.ld),
                                bytes(outer > 1 ? matrices.outer_stride : matrices.ld)};
  const cuuint32_t box[] = {box_bytes, static_cast<cuuint32_t>(box_rows), 1, 1},
                   steps[] = {1, 1, 1, 1};
  CUtensorMap map;
  const CUresult result =
      encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 4,
             const_cast<std::remove_const_t<Element>*>(matrices.data), sizes, pitches, box, steps,
             CU_TENSOR_MAP_INTERLEAVE_NONE,
             box_bytes == 128 ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_64B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) throw CudaError(cudaErrorInvalidValue, "describing a matrix to TMA");
  return map;
}

}  // namespace course::hopper
