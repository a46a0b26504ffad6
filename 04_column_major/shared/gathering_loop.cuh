#pragma once

// The split on Hopper, as later chapters may use it: make_schedule(), and then launch().
//
// lib/hopper/gather.cuh describes its operands. Its epilogues are the main loop's, with a short
// cut:
//
//   float4* plain_row(int product, int row) const    where the row's sums go as they are, or else
//   null

#include "04_column_major/lib/hopper/gathering_loop.cuh"
