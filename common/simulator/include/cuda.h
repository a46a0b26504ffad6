#pragma once

// Many programs include this header and use nothing that cuda_runtime.h lacks.

#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION
