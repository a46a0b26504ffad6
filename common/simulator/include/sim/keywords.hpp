#pragma once

// CUDA's keywords and built-in variables. `__shared__` is missing on purpose: the rewriter
// replaces each declaration, so one that it cannot see fails to compile instead of misbehaving.

// Where the host's code is optimised, the kernels' must not be: it is checked as it is written.
#ifdef COURSE_SIM_HOST_IS_OPTIMISED
#define __global__ __attribute__((optimize("O0")))
#define __device__ __attribute__((optimize("O0")))
#else
#define __global__
#define __device__
#endif
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

// Optimised blocks run on all cores, and each core then needs __shared__ variables of its own.
#ifdef COURSE_SIM_TRACED
#define COURSE_SIM_STATIC static
#else
#define COURSE_SIM_STATIC static thread_local
#endif

// clang++ 14 overlooks the call unless the function is also noexcept.
#define COURSE_SIM_LACKS(what) [[gnu::error("the simulator cannot run " what)]]

// Our own helpers are inlined even at -O0, so that what they do is charged to the caller's line.
#define COURSE_SIM_INLINE [[gnu::always_inline]] inline

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

// To a kernel these are constants, so reading them is not traced. The scheduler changes them
// under another name, between one thread's turn and the next (runtime/block.cpp).
#ifdef COURSE_SIM_PROGRAM  // Its optimised twin is a library, but need not look them up as one.
#define COURSE_SIM_BUILT_IN [[gnu::tls_model("initial-exec")]] extern __thread const uint3
#else
#define COURSE_SIM_BUILT_IN extern __thread const uint3
#endif
COURSE_SIM_BUILT_IN threadIdx asm("course_sim_thread_index");
COURSE_SIM_BUILT_IN blockIdx asm("course_sim_block_index");
COURSE_SIM_BUILT_IN blockDim asm("course_sim_block_size");
COURSE_SIM_BUILT_IN gridDim asm("course_sim_grid_size");
inline constexpr int warpSize = 32;
