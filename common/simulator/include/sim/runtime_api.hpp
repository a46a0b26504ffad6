#pragma once

// The host's side of CUDA, with the real names and values. Every call finishes its work before it
// returns, which is one of the orders that streams allow. The others are only checked for.

// Helper headers look for the toolkit's guards, to tell what they may use.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__
#define CUDART_VERSION 13000
#define CUDART_CB

#include "api/device.hpp"
#include "api/errors.hpp"
#include "api/graphs.hpp"
#include "api/hints.hpp"
#include "api/memory.hpp"
#include "api/streams.hpp"
