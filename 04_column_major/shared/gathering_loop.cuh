#pragma once

// The split on Hopper, as later chapters may use it: make_schedule(), and then launch().
//
// lib/hopper/operands.cuh describes its operands. Its epilogues are the main loop's, with one more
// member, which says where a whole row of the result goes:
//
//   gemm::OutputRow row(int product, int row) const

#include "04_column_major/lib/hopper/gathering_loop.cuh"
