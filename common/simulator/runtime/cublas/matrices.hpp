#pragma once

// This file has the arithmetic behind the cuBLAS calls. Matrices are column-major, as in cuBLAS.

#include <library_types.h>

#include <cstddef>

namespace course::sim {

std::size_t bytes_in(cudaDataType type);
double read_number(const void* place, cudaDataType type);
void write_number(void* place, cudaDataType type, double value);

// `rows` and `cols` are the sizes after any transposition. A vector is a matrix of one row.
struct Matrix {
  const void* data;
  cudaDataType type;
  std::ptrdiff_t rows, cols, pitch;
  bool is_transposed = false;

  // A run is a column of the matrix as it is stored, so its elements are adjacent.
  std::ptrdiff_t run_length() const { return is_transposed ? cols : rows; }
  std::ptrdiff_t runs() const { return is_transposed ? rows : cols; }
  char* place(std::ptrdiff_t row, std::ptrdiff_t col) const {
    const std::ptrdiff_t index = is_transposed ? row * pitch + col : col * pitch + row;
    return static_cast<char*>(const_cast<void*>(data)) + index * bytes_in(type);
  }
  double operator()(std::ptrdiff_t row, std::ptrdiff_t col) const {
    return read_number(place(row, col), type);
  }
};

// These functions compute C = alpha A B + beta C, and C = alpha A + beta B. An operand whose factor
// is 0 is not read.
void multiply_matrices(double alpha, const Matrix& a, const Matrix& b, double beta,
                       const Matrix& c);
void add_matrices(double alpha, const Matrix& a, double beta, const Matrix& b, const Matrix& c);

}  // namespace course::sim
