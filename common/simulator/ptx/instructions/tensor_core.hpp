#pragma once

// This file has the arithmetic of an H100's tensor core, which mma, wmma and wgmma share.
//
// Its floating-point adder does not round as IEEE 754 does:
//
//   1. It multiplies a block of pairs exactly, and does not normalise the products.
//   2. It lines them up, with the accumulator, under the largest exponent among them. Whatever then
//      lies more than 25 bits after the point is cut off.
//   3. It adds them exactly, and cuts the sum to a float. A sum of halves is rounded to the
//   nearest.
//
// So long sums drift towards zero. Older GPUs have smaller blocks, and keep a bit or two fewer.

#include <cstdint>

#include "common/simulator/memory/wide_vectors.hpp"
#include "common/simulator/ptx/types.hpp"

namespace course::sim::ptx {

// A tensor core works on a band of this many rows of A and D.
inline constexpr int kBandRows = 16;

// This is D += A * B for one band. All three matrices are column-major, and each entry has a word
// of its own, with the entry's bits at the bottom.
struct BandProduct {
  int columns;  // B and D have this many.
  int depth;    // These are the columns of A that are stored.
  const std::uint32_t *a, *b;
  std::uint32_t* d;

  // A sparse A stores half of its entries, so B has twice as many rows. This has the row of B that
  // each entry of A meets. It is null if A is dense.
  const std::uint8_t* rows_of_b = nullptr;
};

struct FloatAdder {
  Type a, b, c, d;  // D's words have the type `c` before the product, and `d` after it.
  int block;        // This is the number of products that it adds at once.
  bool negates = false;

  // An H100 has no mma for FP8. The compiler widens the factors to halves, adds their products
  // starting from zero, and brings in C at the end with an ordinary addition.
  bool widens_fp8 = false;
};

struct IntegerAdder {
  Type a, b;
  bool saturates = false;
  bool uses_xor = false;  // Single bits may use it instead of `and`.
};

void add_products(const FloatAdder& adder, const BandProduct& product);
void add_products(const IntegerAdder& adder, const BandProduct& product);

template <class Function>
COURSE_WIDE_VECTORS void with_avx2(Function function) {
  function();
}

// This calls a copy of the function that is compiled for AVX2, if the processor has that.
template <class Function>
void with_widest_vectors(Function function) {
  has_wide_vectors() ? with_avx2(function) : function();
}

}  // namespace course::sim::ptx
