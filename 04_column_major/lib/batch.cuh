#pragma once

// This file says where the matrices of a batch lie in memory.

#include <cstdint>

#include "01_cpu_gemm/shared/gemm_call.hpp"

namespace course::gemm {

// Matrices is the A, the B or the C of every product in a batch. Strides count elements.
template <class Element>
struct Matrices {
  Element* data;
  std::int64_t ld;  // The rows of a matrix start this far apart.
  // `stride` leads through this many products, and `outer_stride` to the next so many.
  int batch = 1;
  std::int64_t stride = 0, outer_stride = 0;

  __host__ __device__ Element* of(std::int64_t inner, std::int64_t outer) const {
    return data + inner * stride + outer * outer_stride;
  }
  __device__ Element* of(int product) const {
    if (product == 0) return data;  // This saves a division in the usual case.
    return of(product % batch, product / batch);
  }
  __device__ Element* row(int product, int index) const { return of(product) + index * ld; }

  // Returns whether every row of every matrix starts at a multiple of 16 bytes.
  __host__ __device__ bool rows_are_aligned() const {
    const std::uint64_t steps = (ld | stride | outer_stride) * sizeof(Element);
    return (reinterpret_cast<std::uintptr_t>(data) | steps) % 16 == 0;
  }
};

// Returns a call's A, B or C. `stride` names that matrix's field in a Batch.
template <class Element>
Matrices<Element> matrices(const GemmCall& call, Element* data, std::int64_t ld,
                           std::int64_t Batch::*stride) {
  const auto of = [&](const Batch& batch) { return batch.count > 1 ? batch.*stride : 0; };
  return {data, ld, call.batch.count, of(call.batch), of(call.outer_batch)};
}

}  // namespace course::gemm
