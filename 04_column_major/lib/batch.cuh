#pragma once

// Where the matrices of a batch lie in memory.

#include <cstdint>

#include "01_cpu_gemm/shared/gemm_call.hpp"

namespace course::gemm {

// One matrix for each product of a batch.
template <class Element>
struct Matrices {
  Element* data;
  std::int64_t ld;
  int batch = 1;  // Products to one outer stride.
  std::int64_t stride = 0, outer_stride = 0;

  __host__ __device__ Element* of(std::int64_t inner, std::int64_t outer) const {
    return data + inner * stride + outer * outer_stride;
  }
  __device__ Element* of(int product) const {
    if (product == 0) return data;  // Spares the usual case a division.
    return of(product % batch, product / batch);
  }
  __device__ Element* row(int product, int index) const { return of(product) + index * ld; }

  // Whether every row of every matrix starts on 16 bytes.
  __host__ __device__ bool rows_are_aligned() const {
    const std::uint64_t steps = (ld | stride | outer_stride) * sizeof(Element);
    return (reinterpret_cast<std::uintptr_t>(data) | steps) % 16 == 0;
  }
};

// A call's A, B or C, as `stride` says.
template <class Element>
Matrices<Element> matrices(const GemmCall& call, Element* data, std::int64_t ld,
                           std::int64_t Batch::*stride) {
  const auto of = [&](const Batch& batch) { return batch.count > 1 ? batch.*stride : 0; };
  return {data, ld, call.batch.count, of(call.batch), of(call.outer_batch)};
}

}  // namespace course::gemm
