#pragma once

// What nvcc gives a .cu file without being asked. The rewriter includes this first.

#include <assert.h>
#include <stdio.h>

#include <new>

#include "../cuda_runtime.h"

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define COURSE_SIM_ARCH 900
#ifndef COURSE_SIMULATED
#define COURSE_SIMULATED 1
#endif

#define COURSE_SIM_TEXT(...) #__VA_ARGS__
#define COURSE_SIM_RETURN                                               \
  do {                                                                  \
    if (!__builtin_is_constant_evaluated()) course::sim::note_return(); \
    return;                                                             \
  } while (false)

// The rewriter calls these in place of what it cannot run. That is an error only in code that is
// used.
namespace course::sim {
COURSE_SIM_LACKS("inline PTX; use a GPU, or write it in C++") void inline_ptx() noexcept;
COURSE_SIM_LACKS("launches from kernels; use a GPU, or launch from the host")
void launch_in_kernel() noexcept;
COURSE_SIM_LACKS("malloc or new in a kernel; use a GPU, or allocate on the host")
void* allocation_in_kernel(size_t) noexcept;
}  // namespace course::sim

#ifdef COURSE_SIM_TRACED
// Sends this file's calls to the hooks, the calls that the compiler makes up included.
asm("memcpy = __tsan_memcpy\n"
    "memmove = __tsan_memmove\n"
    "memset = __tsan_memset");
// And its frees, and its looks at the clock.
asm("free = course_sim_free\n"
    "clock = course_sim_clock\n"
    "clock_gettime = course_sim_clock_gettime\n"
    "gettimeofday = course_sim_gettimeofday\n"
    "_ZNSt6chrono3_V212steady_clock3nowEv = course_sim_steady_now\n"
    "_ZNSt6chrono3_V212system_clock3nowEv = course_sim_system_now");
#endif
