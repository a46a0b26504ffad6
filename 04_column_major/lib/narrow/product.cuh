#pragma once

// The kernels for BF16 and for bytes have these types in common. Both kernels read an operand in
// *chunks* of 16 bytes, so they differ only in one instruction, and in what becomes of a sum.

#include <course/narrow_gemm.hpp>
#include <cstdint>

#include "04_column_major/lib/batch.cuh"

namespace course::narrow {

// An operand is a set of *lines*, which are A's rows or B's columns, for each product of a batch. T
// is an integer of the same size as an element.
template <class T>
struct Operand {
  static constexpr int kInChunk = 16 / sizeof(T);

  gemm::Matrices<const T> matrices;
  int lines, k;
  bool lines_are_rows;

  __host__ __device__ int rows() const { return lines_are_rows ? lines : k; }
  __host__ __device__ int cols() const { return lines_are_rows ? k : lines; }
  __host__ __device__ int chunks() const { return k == 0 ? 0 : (k - 1) / kInChunk + 1; }

  // Returns whether each line is made of whole, aligned chunks, as the kernels without TMA need.
  bool is_in_chunks() const {
    return lines_are_rows && matrices.rows_are_aligned() && k % kInChunk == 0;
  }
  __device__ const uint4* chunks_of(int product) const {
    return reinterpret_cast<const uint4*>(matrices.of(product));
  }
  __device__ std::int64_t pitch() const { return matrices.ld / kInChunk; }
};

template <class Out_>
struct Target {
  using Out = Out_;
  gemm::Matrices<Out> c;
  int m, n;

  __device__ Out& at(int row, int col) const { return c.data[row * c.ld + col]; }
};

// An *epilogue* is a Target that turns a sum into an entry of C. A kernel calls its members in this
// order:
//
//   of_product()         returns the epilogue for one product of the batch
//   of_row(), of_col()   look up what all the entries of a row or a column need; they must accept
//                        rows and columns beyond C's edge
//   entry<kPlain>()      returns the entry; kPlain is a shorter way, for when is_plain() is true
//
// Rounded is the epilogue for BF16.
template <class Out>
struct Rounded : Target<Out> {
  using In = std::uint16_t;
  using Sum = float;
  float alpha, beta;

  __device__ Rounded of_product(int product) const {
    Rounded one = *this;
    one.c.data = this->c.of(product);
    return one;
  }
  __device__ int of_row(int row) const { return row; }
  __device__ int of_col(int col) const { return col; }
  template <bool kPlain>
  __device__ Out entry(int row, int col, float sum) const {
    if (kPlain) return Out(alpha * sum);
    const bool inside = row < this->m && col < this->n;
    return Out(alpha * sum + (inside ? beta * float(this->at(row, col)) : 0));
  }
  __device__ bool is_plain() const { return beta == 0; }
};

// The two epilogues for bytes have this in common.
struct Rescaling : Target<std::uint8_t> {
  using In = std::uint8_t;
  using Sum = unsigned;
  int mult, shift;
  std::int64_t addend;  // This is c_offset · c_mult + half of 2^c_shift.

  __device__ Rescaling moved_to(int product) const {
    Rescaling one = *this;
    one.c.data = c.of(product);
    return one;
  }
  template <bool kPlain>
  __device__ std::uint8_t entry(unsigned row_term, unsigned col_term, unsigned sum) const {
    const std::int64_t scaled =
        std::int64_t{static_cast<int>(sum + row_term + col_term)} * mult + addend;
    if (kPlain) return min(max(static_cast<int>(scaled >> 32), 0), 255);
    return min(max(scaled >> shift, std::int64_t{0}), std::int64_t{255});
  }
  __device__ bool is_plain() const { return shift == 32; }
};

// This epilogue is for sums that already include the offsets' terms.
struct Rescaled : Rescaling {
  __device__ Rescaled of_product(int product) const { return {moved_to(product)}; }
  __device__ unsigned of_row(int /*row*/) const { return 0; }
  __device__ unsigned of_col(int /*col*/) const { return 0; }
};

// As in steps/6_dp4a.cu, the offsets come in through the sums of A's rows and of B's columns.
struct Requantized : Rescaling {
  unsigned a_offset, b_offset, k;
  const unsigned *a_sums = nullptr, *b_sums = nullptr;  // A first pass finds these.

  __device__ Requantized of_product(int product) const {
    return {moved_to(product),
            a_offset,
            b_offset,
            k,
            a_sums + std::int64_t{product} * m,
            b_sums + std::int64_t{product} * n};
  }
  __device__ unsigned of_row(int row) const {
    return b_offset * (a_sums[min(row, m - 1)] + k * a_offset);
  }
  __device__ unsigned of_col(int col) const { return a_offset * b_sums[min(col, n - 1)]; }
};

template <class Epilogue>
__device__ void store_entry(const Epilogue& epilogue, int row, int col,
                            typename Epilogue::Sum sum) {
  const auto of_row = epilogue.of_row(row), of_col = epilogue.of_col(col);
  epilogue.at(row, col) = epilogue.is_plain() ? epilogue.template entry<true>(of_row, of_col, sum)
                                              : epilogue.template entry<false>(of_row, of_col, sum);
}

// These are the products that one launch takes.
template <class Epilogue>
struct Products {
  Operand<typename Epilogue::In> a, b;
  Epilogue epilogue;
  int count;
};

__device__ __forceinline__ unsigned sum_of_bytes(const uint4& chunk, unsigned sum = 0) {
  constexpr unsigned kOnes = 0x01010101;
  return __dp4a(chunk.x, kOnes,
                __dp4a(chunk.y, kOnes, __dp4a(chunk.z, kOnes, __dp4a(chunk.w, kOnes, sum))));
}

}  // namespace course::narrow
