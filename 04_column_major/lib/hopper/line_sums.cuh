#pragma once

// For its offsets, a product of bytes needs the sum of each *line*: each row of A, and each column
// of B. Usually a first pass finds those sums. But if the product only waits for memory, that pass
// would double its time. The consumers then add up the lines of each stage instead, while the
// tensor cores multiply them.
//
// Either way, the offsets' terms are added to a piece's sums before anything else is done with
// them. Like the products, the terms are sums along K, so each piece of a tile can add its own
// part.

#include "04_column_major/lib/hopper/narrow_loads.cuh"

namespace course::narrow {

// LineSums serves one piece of a tile. A stage's rows are kRows lines of A, and then kCols lines of
// B.
template <int kRows, int kCols>
class LineSums {
 public:
  using Terms = unsigned[kRows + kCols];

  // The sums from a first pass go to the tile's first piece. We load them here, so that they arrive
  // during the main loop.
  __device__ __forceinline__ LineSums(const Requantized& x, const hopper::Piece& piece, int top,
                                      int left)
      : x_(x), top_(top), left_(left), is_first_(piece.first_k == 0) {
    if (!x.a_sums || !is_first_) return;
    const std::int64_t product = piece.product;
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int line = own_line(i);
      sums_[i] = line < kRows ? x.a_sums[product * x.m + min(top + line, x.m - 1)]
                              : x.b_sums[product * x.n + min(left + line - kRows, x.n - 1)];
    }
  }

  __device__ __forceinline__ void add(const StageRow* rows) {
    if (x_.a_sums) return;
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int line = own_line(i);
      // TMA does not fetch the lines beyond an edge, so their rows of the stage hold rubbish.
      const bool is_fetched =
          line < kRows ? line < x_.m - top_ : line - kRows < min(kCols, x_.n - left_);
      if (!is_fetched) continue;
      unsigned parts[4] = {};  // Four short chains of additions wait less than one long one.
      // The order of the chunks does not matter, and in this one the lanes use different banks.
#pragma unroll
      for (int chunk = 0; chunk < 8; ++chunk)
        parts[chunk % 4] = sum_of_bytes(rows[line][chunk ^ threadIdx.x % 8], parts[chunk % 4]);
      sums_[i] += parts[0] + parts[1] + parts[2] + parts[3];
    }
  }

  // `sums` are a warp's fragments, whose first row is the tile's row `top`.
  __device__ __forceinline__ void add_terms(unsigned (&sums)[kCols / 2], int top,
                                            Terms& terms) const {
    ptx::named_barrier_sync<kThreads>();  // Every thread has read the last piece's terms.
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int line = own_line(i);
      if (line < kRows) {
        terms[line] = x_.b_offset * (sums_[i] + (is_first_ ? x_.k * x_.a_offset : 0));
      } else if (line < kRows + kCols) {
        terms[line] = x_.a_offset * sums_[i];
      }
    }
    ptx::named_barrier_sync<kThreads>();  // Each thread reads terms that others stored.
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const unsigned of_rows[2] = {terms[top + g], terms[top + g + 8]};
#pragma unroll
    for (int i = 0; i < kCols / 2; i += 4) {
      const uint2 of_cols = reinterpret_cast<const uint2&>(terms[kRows + 2 * i + 2 * t]);
#pragma unroll
      for (int j = 0; j < 4; ++j) sums[i + j] += of_rows[j / 2] + (j % 2 ? of_cols.y : of_cols.x);
    }
  }

 private:
  // The consumers have 128 threads for every 64 rows, and each thread adds up kEach lines.
  static constexpr int kThreads = 2 * kRows, kEach = (kRows + kCols - 1) / kThreads + 1;
  static __device__ int own_line(int i) { return i * kThreads + threadIdx.x % kThreads; }

  const Requantized& x_;
  int top_, left_;
  bool is_first_;
  unsigned sums_[kEach] = {};
};

}  // namespace course::narrow
