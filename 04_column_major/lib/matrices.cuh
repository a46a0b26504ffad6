#pragma once

// This file has the main loop's operands and epilogues for plain matrices. shared/main_loop.cuh
// describes what each must offer.

#include <cstdint>

#include "04_column_major/lib/batch.cuh"
#include "04_column_major/lib/main_loop.cuh"

namespace course::gemm {

// This operand's lines are its stored rows, so the shared tile is its transpose. An asynchronous
// copy cannot transpose, and so each copy moves one float. The rows may lie anywhere: `Rows` needs
// only a member row(product, index).
template <class Rows = Matrices<const float>>
struct LinesAreRows {
  static constexpr int kHeadStart = 0;
  Rows rows;
  int lines;

  template <int kLines, int kThreads>
  class Loader {
   public:
    __device__ Loader(const LinesAreRows& operand, int product, int first_line, int first_k) {
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) {
        const int line = min(y() + pass * kAtOnce, operand.lines - 1 - first_line);
        next_[pass] = operand.rows.row(product, first_line + line) + first_k + x();
      }
    }

    __device__ void load(SharedTile<kLines>& tile, int zeros) {
#pragma unroll
      for (int pass = 0; pass < kPasses; ++pass) {
#pragma unroll
        for (int i = 0; i < kDepth; i += 8) {
          copy_or_zero<1>(&tile[x() + i][y() + pass * kAtOnce], next_[pass] + i, x() + i >= zeros);
        }
        next_[pass] += kDepth;
      }
    }

   private:
    static constexpr int kAtOnce = kThreads / 8, kPasses = kLines / kAtOnce;
    static __device__ int x() { return threadIdx.x % 8; }
    static __device__ int y() { return threadIdx.x / 8; }

    const float* next_[kPasses];
  };
};

// This operand's lines are its stored columns. If it is aligned, each copy moves 16 bytes.
struct LinesAreColumns {
  LinesAreColumns(const Matrices<const float>& matrices, int lines)
      : matrices(matrices),
        lines(lines),
        width(matrices.rows_are_aligned() && lines % 4 == 0 ? 4 : 1) {}

  static constexpr int kHeadStart = 0;
  Matrices<const float> matrices;
  int lines, width;

  template <int kLines, int kThreads>
  class Loader {
   public:
    __device__ Loader(const LinesAreColumns& operand, int product, int first_line, int first_k)
        : operand_(operand),
          x_(threadIdx.x * operand.width % kLines),
          y_(threadIdx.x * operand.width / kLines),
          // Lines beyond the edge start again from the first, so that the loop needs no guard.
          next_(operand.matrices.row(product, first_k + y_) +
                (static_cast<unsigned>(first_line) + x_) % operand.lines) {}

    __device__ void load(SharedTile<kLines>& tile, int zeros) {
      operand_.width == 4 ? load<4>(tile, zeros) : load<1>(tile, zeros);
    }

   private:
    template <int kWidth>
    __device__ void load(SharedTile<kLines>& tile, int zeros) {
      constexpr int kAtOnce = kThreads * kWidth / kLines;
#pragma unroll
      for (int i = 0; i < kDepth; i += kAtOnce) {
        copy_or_zero<kWidth>(&tile[y_ + i][x_], next_, zeros == 0 || y_ + i >= zeros);
        next_ += kAtOnce * operand_.matrices.ld;
      }
    }

    const LinesAreColumns& operand_;
    const int x_, y_;
    const float* next_;
  };
};

// Stores as many of four values as there is `room` for: at once, if the row is `wide`.
__device__ __forceinline__ void store_four(float* first, const float (&values)[4], int room,
                                           bool wide) {
  if (wide) {
    *reinterpret_cast<float4*>(first) = make_float4(values[0], values[1], values[2], values[3]);
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i < room) first[i] = values[i];
  }
}

// This epilogue adds a bias to each column, if there is one, and stores rows without gaps.
struct PlusBias {
  PlusBias(float* c, int cols, const float* bias)
      : c(c), cols(cols), bias(bias), wide(Matrices<float>{c, cols}.rows_are_aligned()) {}

  float* c;
  int cols;
  const float* bias;
  bool wide;

  __device__ void operator()(int /*product*/, int row, int col, float4 sums) const {
    float values[4] = {sums.x, sums.y, sums.z, sums.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (bias && i < cols - col) values[i] += bias[col + i];
    }
    store_four(c + std::int64_t{row} * cols + col, values, cols - col, wide);
  }
};

// This is BLAS's epilogue: C = alpha · sums + beta · C.
struct Scaled {
  Scaled(const Matrices<float>& c, int cols, float alpha, float beta)
      : c(c), cols(cols), alpha(alpha), beta(beta), wide(c.rows_are_aligned() && cols % 4 == 0) {}

  Matrices<float> c;
  int cols;
  float alpha, beta;
  bool wide;

  __device__ void operator()(int product, int row, int col, float4 sums) const {
    float* first = c.row(product, row) + col;
    float values[4] = {alpha * sums.x, alpha * sums.y, alpha * sums.z, alpha * sums.w};
    if (beta != 0) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (i < cols - col) values[i] += beta * first[i];
      }
    }
    store_four(first, values, cols - col, wide);
  }
};

}  // namespace course::gemm
