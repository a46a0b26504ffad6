#pragma once

// This file has a macro for the runtime's functions that the simulator cannot run.

#include "common/simulator/runtime/entry.hpp"

// The macro defines a function that only reports that it is unsupported. So a program with such a
// call can still be linked, and fails only if it makes the call. The arguments are ignored, so
// their types do not matter. The assembler label keeps the definition from clashing with the
// declaration in CUDA's header.
#define COURSE_REFUSE(name)                                                            \
  cudaError_t refuse_##name() asm(#name);                                              \
  cudaError_t refuse_##name() {                                                        \
    const course::sim::ApiLock lock;                                                   \
    return course::sim::refuse_unsupported("`" #name "`", course::sim::host_caller()); \
  }
