#pragma once

// CUDA 13 has this header only in the folder nvtx3.

#include <nvtx3/nvToolsExt.h>
