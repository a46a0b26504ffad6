#pragma once

// The device functions that the C library lacks. The fast approximations are exact here.

#include <cmath>
#define lerp abs  // So that math.h leaves this name free, as CUDA's does.
#include <math.h>
#undef lerp
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "keywords.hpp"
#include "vector_types.hpp"

// Plain overloads, as in CUDA, so that they win over std::min under `using namespace std`.
#define COURSE_SIM_MIN_MAX(Result, A, B)                                \
  inline Result min(A a, B b) { return (Result)b < (Result)a ? b : a; } \
  inline Result max(A a, B b) { return (Result)b > (Result)a ? b : a; }
#define COURSE_SIM_INTEGER_MIN_MAX(T)           \
  COURSE_SIM_MIN_MAX(T, T, T)                   \
  COURSE_SIM_MIN_MAX(unsigned T, unsigned T, T) \
  COURSE_SIM_MIN_MAX(unsigned T, T, unsigned T) \
  COURSE_SIM_MIN_MAX(unsigned T, unsigned T, unsigned T)
COURSE_SIM_INTEGER_MIN_MAX(int)
COURSE_SIM_INTEGER_MIN_MAX(long)
COURSE_SIM_INTEGER_MIN_MAX(long long)
#undef COURSE_SIM_INTEGER_MIN_MAX
#undef COURSE_SIM_MIN_MAX

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline double min(float a, double b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(double a, float b) { return fmax(a, b); }

// Macros, because one version of glibc or another declares each of these names.
#define __expf(x) expf(x)
#define __exp10f(x) exp10f(x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __log10f(x) log10f(x)
#define __powf(x, y) powf(x, y)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __tanhf(x) tanhf(x)
#define __sincosf(x, sine, cosine) sincosf(x, sine, cosine)
#define rsqrtf(x) (1 / sqrtf(x))
#define rsqrt(x) (1 / std::sqrt(x))
#define sinpi(x) sin(M_PI*(x))
#define cospi(x) cos(M_PI*(x))
#define sinpif(x) static_cast<float>(sinpi(x))
#define cospif(x) static_cast<float>(cospi(x))

inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline float normcdff(float x) { return erfcf(-x / sqrtf(2)) / 2; }
inline double normcdf(double x) { return erfc(-x / sqrt(2)) / 2; }
inline float norm3df(float x, float y, float z) { return std::hypot(x, y, z); }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fsub_rn(float x, float y) { return x - y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fdiv_rn(float x, float y) { return x / y; }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __dadd_rn(double x, double y) { return x + y; }
inline double __dmul_rn(double x, double y) { return x * y; }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }

namespace course::sim {

// A GPU's conversion to an integer clamps, and turns NaN into 0.
template <class Integer>
Integer saturate(double x) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(x) ? 0 : static_cast<Integer>(fmin(fmax(x, Limits::min()), Limits::max()));
}

unsigned dot4(unsigned a, unsigned b, unsigned sum, bool is_signed);
long long device_clock();

}  // namespace course::sim

inline int __float2int_rn(float x) { return course::sim::saturate<int>(nearbyintf(x)); }
inline int __float2int_rz(float x) { return course::sim::saturate<int>(x); }
inline int __float2int_rd(float x) { return course::sim::saturate<int>(floorf(x)); }
inline int __float2int_ru(float x) { return course::sim::saturate<int>(ceilf(x)); }
inline unsigned __float2uint_rn(float x) { return course::sim::saturate<unsigned>(nearbyintf(x)); }
inline unsigned __float2uint_rz(float x) { return course::sim::saturate<unsigned>(x); }
inline float __int2float_rn(int x) { return static_cast<float>(x); }
inline float __uint2float_rn(unsigned x) { return static_cast<float>(x); }

inline int __float_as_int(float x) { return std::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return std::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return std::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return std::bit_cast<double>(x); }

inline int __popc(unsigned x) { return std::popcount(x); }
inline int __popcll(unsigned long long x) { return std::popcount(x); }
inline int __clz(int x) { return std::countl_zero(static_cast<unsigned>(x)); }
inline int __clzll(long long x) { return std::countl_zero(static_cast<unsigned long long>(x)); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __mul24(int a, int b) { return static_cast<int>(1LL * (a << 8 >> 8) * (b << 8 >> 8)); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int __mulhi(int a, int b) { return static_cast<int>(std::int64_t{a} * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<__uint128_t>(a) * b >> 64;
}
inline unsigned __sad(int a, int b, unsigned sum) { return sum + llabs(1LL * a - b); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return (std::uint64_t{high} << 32 | low) << (by & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> (by & 31));
}
inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}

inline int __dp4a(int a, int b, int sum) { return course::sim::dot4(a, b, sum, true); }
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  return course::sim::dot4(a, b, sum, false);
}
inline int __dp4a(char4 a, char4 b, int sum) {
  return __dp4a(*reinterpret_cast<int*>(&a), *reinterpret_cast<int*>(&b), sum);
}
inline unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) {
  return __dp4a(*reinterpret_cast<unsigned*>(&a), *reinterpret_cast<unsigned*>(&b), sum);
}

inline long long clock64() { return course::sim::device_clock(); }

// Loads and stores with a hint for the caches, of which the simulator has none.
#define COURSE_SIM_LOAD(name)                  \
  template <class T>                           \
  COURSE_SIM_INLINE T name(const T* address) { \
    return *address;                           \
  }
#define COURSE_SIM_STORE(name)                                             \
  template <class T>                                                       \
  COURSE_SIM_INLINE void name(T* address, std::type_identity_t<T> value) { \
    *address = value;                                                      \
  }
COURSE_SIM_LOAD(__ldg)
COURSE_SIM_LOAD(__ldca)
COURSE_SIM_LOAD(__ldcg)
COURSE_SIM_LOAD(__ldcs)
COURSE_SIM_LOAD(__ldlu)
COURSE_SIM_STORE(__stcg)
COURSE_SIM_STORE(__stcs)
COURSE_SIM_STORE(__stwb)
COURSE_SIM_STORE(__stwt)
#undef COURSE_SIM_STORE
#undef COURSE_SIM_LOAD
