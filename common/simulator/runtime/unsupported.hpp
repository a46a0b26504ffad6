#pragma once

#include "common/simulator/runtime/entry.hpp"

// Defines a function of the runtime that only refuses. A program that has such a call can still be
// linked, and is stopped only if it gets there. The arguments are ignored, so their types do not
// matter; the assembler's label keeps the definition from clashing with the header's declaration.
#define COURSE_REFUSE(name)                                                            \
  cudaError_t refuse_##name() asm(#name);                                              \
  cudaError_t refuse_##name() {                                                        \
    const course::sim::ApiLock lock;                                                   \
    return course::sim::refuse_unsupported("`" #name "`", course::sim::host_caller()); \
  }
