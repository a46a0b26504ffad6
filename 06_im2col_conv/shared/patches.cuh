#pragma once

// Later chapters include this header for Patches<Lines, AlongK>, which makes the lowered matrix an
// operand of chapter 04's main loop.
//
// One of the two parameters is Taps. The other numbers the patches. It is Corners, or a later
// chapter's own order with the same constructor, `count` and call operator.

#include "06_im2col_conv/lib/patches.cuh"
