// This file checks every entry of a large product. For that, it multiplies the matrices in float64
// on the CPU, with cache blocks and register tiles as in chapter 01.

#include "common/operations/gemm/every_entry.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace course {
namespace {

using Index = std::int64_t;

// A tile of kTileRows × kTileCols sums stays in registers. A strip of B, of kDepth × kTileCols,
// stays in the L1 cache. A band of A, of kBandRows × kDepth, stays in the L2 cache.
constexpr Index kTileRows = 4, kTileCols = 12, kDepth = 256, kBandRows = 128;
constexpr int kVectorLength = 4;
using FourDoubles [[gnu::vector_size(kVectorLength * sizeof(double))]] = double;

using Strip = std::array<std::array<double, kTileCols>, kDepth>;
using BandOfA = std::vector<std::array<double, kDepth>>;

// This struct holds the sums of kBandRows whole rows of C. Its width is rounded up to whole tiles.
struct BandOfSums {
  explicit BandOfSums(Index cols)
      : width((cols + kTileCols - 1) / kTileCols * kTileCols), values(kBandRows * width) {}
  double& at(Index row, Index col) { return values[row * width + col]; }

  Index width;
  std::vector<double> values;
};

void add_strip(const BandOfA& a, const Strip& b, Index depth, Index left, BandOfSums& sums) {
  for (Index top = 0; top < static_cast<Index>(a.size()); top += kTileRows) {
    FourDoubles tile[kTileRows][kTileCols / kVectorLength] = {};
    for (Index i = 0; i < depth; ++i) {
      for (Index x = 0; x < kTileCols / kVectorLength; ++x) {
        const double* from = &b[i][x * kVectorLength];
        const FourDoubles of_b = {from[0], from[1], from[2], from[3]};
        for (Index y = 0; y < kTileRows; ++y) tile[y][x] += a[top + y][i] * of_b;
      }
    }
    for (Index y = 0; y < kTileRows; ++y) {
      for (Index x = 0; x < kTileCols; ++x)
        sums.at(top + y, left + x) += tile[y][x / kVectorLength][x % kVectorLength];
    }
  }
}

// This function compiles the same code again, for processors with AVX2. fastest_add_strip() chooses
// between the two at run time.
#ifdef __x86_64__
[[gnu::target("avx2,fma"), gnu::flatten]] void add_strip_with_avx2(const BandOfA& a, const Strip& b,
                                                                   Index depth, Index left,
                                                                   BandOfSums& sums) {
  add_strip(a, b, depth, left, sums);
}
#endif

auto* fastest_add_strip() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return add_strip_with_avx2;
#endif
  return add_strip;
}

// This function computes one band of C, from row `top` on. Each sum has only the first `terms`
// products. With `of_magnitudes`, it adds their absolute values.
BandOfSums multiply_band(const Product& p, Index top, Index terms, bool of_magnitudes) {
  const auto widen = [=](float x) -> double { return of_magnitudes ? std::abs(x) : x; };
  const auto add = fastest_add_strip();
  const Index rows = std::min(kBandRows, p.m - top);
  BandOfSums sums(p.n);
  BandOfA a((rows + kTileRows - 1) / kTileRows * kTileRows);
  Strip b{};
  for (Index start = 0; start < terms; start += kDepth) {
    const Index depth = std::min(kDepth, terms - start);
    for (Index row = 0; row < rows; ++row) {
      for (Index i = 0; i < depth; ++i) a[row][i] = widen(p.a[(top + row) * p.k + start + i]);
    }
    for (Index left = 0; left < p.n; left += kTileCols) {
      const Index cols = std::min(kTileCols, p.n - left);
      for (Index i = 0; i < depth; ++i) {
        for (Index x = 0; x < cols; ++x) b[i][x] = widen(p.b[(start + i) * p.n + left + x]);
      }
      add(a, b, depth, left, sums);
    }
  }
  return sums;
}

}  // namespace

// An entry's error bound grows with the absolute values of its terms. To save time, the first test
// adds up only an eighth of those (but at least 64), which gives a bound that is too tight. An
// entry within that bound is certainly right. Only the few other entries are tested with their full
// bound.
std::vector<Index> rows_with_wrong_entries(const Product& p, Rounding rounding) {
  const Accuracy accuracy = p.accuracy(rounding);
  const Index some_terms = std::min(p.k, std::max<Index>(p.k / 8, 64));
  std::vector<char> is_wrong(p.m);
#pragma omp parallel for schedule(dynamic)
  for (Index top = 0; top < p.m; top += kBandRows) {
    BandOfSums values = multiply_band(p, top, p.k, false);
    BandOfSums magnitudes = multiply_band(p, top, some_terms, true);
    for (Index row = top; row < std::min(top + kBandRows, p.m); ++row) {
      for (Index col = 0; col < p.n && !is_wrong[row]; ++col) {
        const double magnitude = std::abs(p.alpha) * magnitudes.at(row - top, col);
        const ExactSum least{.value = p.alpha * values.at(row - top, col) + p.carried(row, col),
                             .magnitude = magnitude,
                             .squares = magnitude * magnitude / static_cast<double>(some_terms)};
        is_wrong[row] = !accuracy.accepts(p.result(row, col), least) &&
                        !accuracy.accepts(p.result(row, col), p.exact(row, col));
      }
    }
  }
  std::vector<Index> rows;
  for (Index row = 0; row < p.m; ++row) {
    if (is_wrong[row]) rows.push_back(row);
  }
  return rows;
}

}  // namespace course
