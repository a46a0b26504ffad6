#pragma once

// Later chapters include this header for the gathering loop, which is the split on Hopper. They
// call make_schedule(), and then launch().
//
// lib/hopper/operands.cuh describes the loop's operands. Its epilogues are those of main_loop.cuh,
// with one more member, which says where a whole row of the result goes:
//
//   gemm::OutputRow row(int product, int row) const

#include "04_column_major/lib/hopper/gathering_loop.cuh"
