#pragma once

// How the gathering loop's producer takes a panel of B from a plain matrix to shared memory.
//
// The two lines of a pair are stored 8 apart. The stores then touch every bank once, and each lane
// of the consumers ends up with the sums of four neighbouring columns.
//
// Nothing here needs a guard. What lies beyond an edge repeats the start of the matrix: such lines
// are never delivered, and such places along K meet zeros in A.

#include "04_column_major/lib/hopper/gather.cuh"

namespace course::hopper {

template <int kCols>
inline constexpr int kSplittingWarps = kCols < 64 ? kCols / 16 : 4;

template <int kCols, Neighbours kNeighbours>
class Splitter;

// A lane loads what it would load of A, a run along K from each of its lines.
template <int kCols>
class Splitter<kCols, Neighbours::kAlongK> {
 public:
  __device__ Splitter(const Gathered<Matrix, Neighbours::kAlongK>& b, int product, int first_line)
      : b_(b) {
#pragma unroll
    for (int i = 0; i < kLines; ++i)
      lines_[i] =
          b.start_of(product) + b.lines.or_first(first_line + i / 2 * 64 + first_of_pair() + i % 2);
  }

  __device__ __forceinline__ void load(unsigned first_k) {
    b_.wide ? load<4>(first_k) : load<1>(first_k);
  }

  __device__ __forceinline__ void store(SplitPanel<kCols>& panel) const {
#pragma unroll
    for (int i = 0; i < kLines; ++i) {
#pragma unroll
      for (int quad = 0; quad < kQuads; ++quad)
        panel.set(quad, row_of_lane() + i / 2 * 64 + i % 2 * 8, threadIdx.x % 4, values_[i][quad]);
    }
  }

 private:
  static constexpr int kLines = kCols > 64 ? 4 : 2;

  template <int kRun>
  __device__ __forceinline__ void load(unsigned first_k) {
#pragma unroll
    for (int quad = 0; quad < kQuads; quad += kRun) {
      const unsigned step = b_.along_k.or_first(first_k + place_along_k(quad, threadIdx.x % 4));
#pragma unroll
      for (int i = 0; i < kLines; ++i) load_run<kRun>(&values_[i][quad], b_.entry(lines_[i], step));
    }
  }

  const Gathered<Matrix, Neighbours::kAlongK>& b_;
  unsigned lines_[kLines];
  float values_[kLines][kQuads];
};

// Here that would spread each load over four rows of the matrix, and L1 serves one row at a time.
// So neighbouring lanes take neighbouring pairs, and a lane takes whole quads.
template <int kCols>
class Splitter<kCols, Neighbours::kAcrossLines> {
 public:
  __device__ Splitter(const Gathered<Matrix, Neighbours::kAcrossLines>& b, int product,
                      int first_line)
      : b_(b),
        lines_{b.start_of(product) + b.lines.or_first(first_line + 2 * pair()),
               b.start_of(product) + b.lines.or_first(first_line + 2 * pair() + 1)} {}

  __device__ __forceinline__ void load(unsigned first_k) {
    b_.wide ? load<2>(first_k) : load<1>(first_k);
  }

  __device__ __forceinline__ void store(SplitPanel<kCols>& panel) const {
#pragma unroll
    for (int i = 0; i < kMine; ++i) {
#pragma unroll
      for (int line = 0; line < 2; ++line) {
        const auto& x = values_[i];
        panel.set(first_quad() + i, pair() / 8 * 16 + pair() % 8 + 8 * line,
                  {x[0][line], x[1][line], x[2][line], x[3][line]});
      }
    }
  }

 private:
  static constexpr int kPairs = kCols / 2, kMine = kPairs * kQuads / (32 * kSplittingWarps<kCols>);
  static __device__ int pair() { return threadIdx.x % kPairs; }
  static __device__ int first_quad() { return threadIdx.x / kPairs * kMine; }

  template <int kRun>
  __device__ __forceinline__ void load(unsigned first_k) {
#pragma unroll
    for (int i = 0; i < 4 * kMine; ++i) {
      const unsigned step =
          b_.along_k.or_first(first_k + place_along_k(first_quad() + i / 4, i % 4));
#pragma unroll
      for (int line = 0; line < 2; line += kRun)
        load_run<kRun>(&values_[i / 4][i % 4][line], b_.entry(lines_[line], step));
    }
  }

  const Gathered<Matrix, Neighbours::kAcrossLines>& b_;
  unsigned lines_[2];
  float values_[kMine][4][2];  // [quad][member][line]
};

}  // namespace course::hopper
