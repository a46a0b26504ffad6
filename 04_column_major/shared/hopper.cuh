#pragma once

// Later chapters include this header for TMA, its ring of stages, and wgmma. These need sm_90a.

#include "04_column_major/lib/hopper/pipeline.cuh"
#include "04_column_major/lib/hopper/tensor_map.hpp"
#include "04_column_major/lib/hopper/wgmma.cuh"
