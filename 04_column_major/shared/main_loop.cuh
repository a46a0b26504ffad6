#pragma once

// Later chapters include this header for the main loop behind sgemm. They call make_plan(), and
// then launch().
//
// The loop is chapter 03's last step with two blanks left in it. An *operand* says where A or B
// comes from, and an *epilogue* says what becomes of the sums.
//
// An operand is a set of *lines* along K: A's rows, or B's columns. Its type has a member template
// Loader<kLines, kThreads>, and every thread of a block makes one Loader:
//
//   Loader(operand, product, first_line, first_k)
//   void load(SharedTile<kLines>& tile, int zeros)
//
// load() starts to copy the next kDepth entries of each line, but stores 0 for the first `zeros` of
// them. Lines beyond the operand's edge may hold anything, since their sums are never stored. A's
// constant kHeadStart says how many indices along K the loop multiplies between A's copies and B's.
//
// An epilogue takes four neighbours in a row of C, of which at least the first exists:
//
//   void operator()(int product, int row, int col, float4 sums) const

#include "04_column_major/lib/divisor.cuh"
#include "04_column_major/lib/launch.cuh"
#include "04_column_major/lib/matrices.cuh"
#include "04_column_major/lib/output_row.cuh"
#include "04_column_major/lib/plan.hpp"
