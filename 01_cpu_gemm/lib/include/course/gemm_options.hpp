#pragma once

// These options say what to multiply, for the CPU's GEMM and the GPU's alike:
//
//   C = alpha · op(A) · op(B) + beta · C,   where op(A) is m×k, op(B) is k×n and C is m×n.
//
// As in BLAS, beta = 0 never reads C, alpha = 0 never reads A or B, k = 0 still scales C, and the
// gaps that a leading dimension leaves in C are never written.

#include <course/arguments.hpp>
#include <cstdint>

namespace course {

enum class Order { kRowMajor, kColumnMajor };
enum class Op { kNone, kTranspose };

enum class Math {
  kFp32,
  // This takes three TF32 products on tensor cores, and is as accurate as kFp32 for finite inputs.
  // Without tensor cores, it means kFp32. docs/libraries.md has its limits.
  kSplitTf32,
  // This takes the GPU's fastest way to that accuracy: kFp32, kSplitTf32, or three FP16 products.
  kSplit,
};

// Repeats the product, moving each matrix on by its stride, in elements. Inputs may overlap or
// stand still. Outputs may interleave, but not overlap.
struct Batch {
  int count = 1;
  std::int64_t stride_a = 0, stride_b = 0, stride_c = 0;
};

struct GemmOptions {
  Order order = Order::kRowMajor;
  Op op_a = Op::kNone, op_b = Op::kNone;
  int m = 0, n = 0, k = 0;
  float alpha = 1, beta = 0;
  // Stored rows (columns, in column-major order) start this far apart. 0 means no gaps.
  std::int64_t lda = 0, ldb = 0, ldc = 0;
  Batch batch = {};
  Batch outer_batch = {};  // This repeats the whole of `batch`.
  Math math = Math::kFp32;
};

}  // namespace course
