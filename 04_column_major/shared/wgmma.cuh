#pragma once

// This header has only Hopper's instructions, for a program that uses nothing else of the library.
// They need sm_90a.

#include "04_column_major/lib/hopper/copies.cuh"
#include "04_column_major/lib/hopper/wgmma.cuh"
