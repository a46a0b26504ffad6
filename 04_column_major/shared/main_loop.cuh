#pragma once

// The main loop behind sgemm, as later chapters may use it: make_plan(), and then launch().
//
// It is chapter 03's last step with two blanks left in it: where the operands come from, and what
// becomes of the sums.
//
// An operand is seen as lines along K: A's rows, or B's columns. Its type has a member template
// Loader<kLines, kThreads>, of which every thread of a block makes one:
//
//   Loader(operand, product, first_line, first_k)
//   void load(SharedTile<kLines>& tile, int zeros)   starts copying the next kDepth of K, but for
//                                                    the first `zeros`, which it clears instead
//
// Its constant kHeadStart says how many rounds of products to put between its copies and B's.
// Lines beyond the operand's edge may hold anything, since their sums are never stored.
//
// An epilogue takes four neighbours in a row of C, of which at least the first exists:
//
//   void operator()(int product, int row, int col, float4 sums) const

#include "04_column_major/lib/divisor.cuh"
#include "04_column_major/lib/launch.cuh"
#include "04_column_major/lib/matrices.cuh"
#include "04_column_major/lib/output_row.cuh"
#include "04_column_major/lib/plan.hpp"
