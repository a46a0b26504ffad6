// This file multiplies and adds matrices on the CPU. The product is tiled and vectorised, so that a
// program can compare large results with cuBLAS's.

#include "common/simulator/runtime/cublas/matrices.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace course::sim {
namespace {

template <class Visit>
auto with_type(cudaDataType type, Visit visit) {
  switch (type) {
    case CUDA_R_64F:
      return visit(double{});
    case CUDA_R_16F:
      return visit(__half{});
    case CUDA_R_16BF:
      return visit(__nv_bfloat16{});
    case CUDA_R_8I:
      return visit(std::int8_t{});
    case CUDA_R_32I:
      return visit(std::int32_t{});
    default:
      return visit(float{});
  }
}

// The result holds the matrix in strips of kWidth rows. Each strip is stored column after column.
template <class T, int kWidth>
std::vector<T> packed(const Matrix& x) {
  std::vector<T> strips((x.rows + kWidth - 1) / kWidth * kWidth * x.cols);
#pragma omp parallel for if (x.rows * x.cols > 10'000)
  for (std::ptrdiff_t top = 0; top < x.rows; top += kWidth) {
    for (std::ptrdiff_t col = 0; col < x.cols; ++col) {
      for (int i = 0; i < kWidth && top + i < x.rows; ++i)
        strips[top * x.cols + col * kWidth + i] = static_cast<T>(x(top + i, col));
    }
  }
  return strips;
}

// A tile of C is two vectors high and six columns wide, so that its sums fill twelve registers.
template <class T>
struct Tile {
  static constexpr int kInVector = 32 / sizeof(T), kRows = 2 * kInVector, kCols = 6;
  T sums[kCols][kRows];
};

template <class T>
[[gnu::always_inline]] inline Tile<T> multiply_strips(const T* x, const T* y,
                                                      std::ptrdiff_t depth) {
  using Vector [[gnu::vector_size(32)]] = T;
  Vector sums[Tile<T>::kCols][2] = {};
  for (std::ptrdiff_t k = 0; k < depth; ++k, x += Tile<T>::kRows, y += Tile<T>::kCols) {
    Vector upper, lower;
    std::memcpy(&upper, x, sizeof upper);
    std::memcpy(&lower, x + Tile<T>::kInVector, sizeof lower);
#pragma GCC unroll 6
    for (int j = 0; j < Tile<T>::kCols; ++j) {
      sums[j][0] += upper * y[j];
      sums[j][1] += lower * y[j];
    }
  }
  Tile<T> tile;
  std::memcpy(&tile, sums, sizeof tile);
  return tile;
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx2,fma")]] Tile<T> multiply_strips_with_avx2(const T* x, const T* y,
                                                              std::ptrdiff_t depth) {
  return multiply_strips(x, y, depth);
}
#endif

template <class T>
Tile<T> multiply_tile(const T* x, const T* y, std::ptrdiff_t depth) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return multiply_strips_with_avx2(x, y, depth);
#endif
  return multiply_strips(x, y, depth);
}

template <class T>
void multiply_in(double alpha, const Matrix& a, const Matrix& b, double beta, const Matrix& c) {
  constexpr int kRows = Tile<T>::kRows, kCols = Tile<T>::kCols;
  const std::vector<T> left = packed<T, kRows>(a);
  const std::vector<T> right =
      packed<T, kCols>({b.data, b.type, b.cols, b.rows, b.pitch, !b.is_transposed});
  constexpr std::ptrdiff_t kBand = 64;  // This many rows of A stay in the cache.
#pragma omp parallel for schedule(dynamic) if (c.rows > kBand)
  for (std::ptrdiff_t band = 0; band < c.rows; band += kBand) {
    for (std::ptrdiff_t col = 0; col < c.cols; col += kCols) {
      for (std::ptrdiff_t row = band; row < std::min(band + kBand, c.rows); row += kRows) {
        const Tile<T> tile =
            multiply_tile(left.data() + row * a.cols, right.data() + col * a.cols, a.cols);
        for (int j = 0; j < kCols && col + j < c.cols; ++j) {
          for (int i = 0; i < kRows && row + i < c.rows; ++i)
            write_number(c.place(row + i, col + j), c.type,
                         alpha * tile.sums[j][i] + (beta != 0 ? beta * c(row + i, col + j) : 0));
        }
      }
    }
  }
}

}  // namespace

std::size_t bytes_in(cudaDataType type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}
double read_number(const void* place, cudaDataType type) {
  return with_type(type, [=]<class T>(T) {
    T number;
    std::memcpy(static_cast<void*>(&number), place, sizeof number);
    if constexpr (std::is_class_v<T>)
      return static_cast<double>(static_cast<float>(number));
    else
      return static_cast<double>(number);
  });
}
void write_number(void* place, cudaDataType type, double value) {
  with_type(type, [=]<class T>(T) { *static_cast<T*>(place) = static_cast<T>(value); });
}

void multiply_matrices(double alpha, const Matrix& a, const Matrix& b, double beta,
                       const Matrix& c) {
  if (alpha == 0) return add_matrices(0, c, beta, c, c);
  const bool is_wide = c.type == CUDA_R_64F || c.type == CUDA_R_32I;
  (is_wide ? multiply_in<double> : multiply_in<float>)(alpha, a, b, beta, c);
}

void add_matrices(double alpha, const Matrix& a, double beta, const Matrix& b, const Matrix& c) {
#pragma omp parallel for if (c.rows * c.cols > 10'000)
  for (std::ptrdiff_t col = 0; col < c.cols; ++col) {
    for (std::ptrdiff_t row = 0; row < c.rows; ++row)
      write_number(
          c.place(row, col), c.type,
          (alpha != 0 ? alpha * a(row, col) : -0.0) + (beta != 0 ? beta * b(row, col) : -0.0));
  }
}

}  // namespace course::sim
