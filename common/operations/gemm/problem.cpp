// This file gives the arrays, the test sizes and the check of the Gemm problem.

#include "common/operations/gemm/problem.hpp"

namespace course {

Call Gemm::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(x.input<float>(0), x.input<float>(1), x.result<float>(), x.shape[0], x.shape[1],
             x.shape[2]);
  };
}

Extents Gemm::extents(const Shape& shape) const {
  const std::uint64_t m = shape[0], n = shape[1], k = shape[2];
  return {{array_of<float>(m * k), array_of<float>(k * n)}, array_of<float>(m * n)};
}

// Each shape is {M, N, K}. The sides include 1, primes, the usual tile sizes and their neighbours,
// and multiples of 4 that fit no tile.
std::vector<Shape> Gemm::ragged_shapes() const {
  return {{1, 1, 1},     {2, 3, 5},     {37, 1, 2},    {1, 37, 3},     {3, 2, 67},
          {10, 10, 10},  {15, 17, 16},  {7, 11, 131},  {257, 4, 12},   {31, 33, 29},
          {32, 32, 32},  {33, 31, 35},  {5, 260, 36},  {63, 65, 15},   {65, 63, 17},
          {129, 127, 7}, {127, 129, 9}, {40, 44, 100}, {128, 128, 16}, {132, 136, 20}};
}

// Each shape is {M, N, K}, and fills many tiles along at least one side.
std::vector<Shape> Gemm::large_ragged_shapes() const {
  return {{3, 5, 4099}, {255, 257, 513}, {521, 263, 389}, {260, 1028, 132}, {3301, 70, 33}};
}

Product Gemm::product_of(const Operands& x) {
  return {.a = x.input<float>(0),
          .b = x.input<float>(1),
          .c = x.result<float>(),
          .m = x.shape[0],
          .n = x.shape[1],
          .k = x.shape[2],
          .arithmetic = x.arithmetic,
          .coverage = x.coverage};
}

Verdict Gemm::check(const Operands& x) const { return check_product(product_of(x), rounding_); }

}  // namespace course
