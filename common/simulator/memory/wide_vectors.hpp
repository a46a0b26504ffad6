#pragma once

// A function that loops over a warp's lanes is compiled twice: for any processor, and with AVX2.
// The choice between them is made at run time, as in chapter 01.

namespace course::sim {

#ifdef __x86_64__
#define COURSE_WIDE_VECTORS [[gnu::target("avx2,fma,f16c,bmi,bmi2,popcnt"), gnu::flatten]]
inline bool has_wide_vectors() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}
#else
#define COURSE_WIDE_VECTORS
inline bool has_wide_vectors() { return false; }
#endif

}  // namespace course::sim
