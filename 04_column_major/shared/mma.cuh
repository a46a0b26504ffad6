#pragma once

// Later chapters include this header for mma, ldmatrix and asynchronous copies.

#include "04_column_major/lib/ptx.cuh"
