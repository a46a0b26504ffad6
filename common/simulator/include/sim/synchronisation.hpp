#pragma once

// Barriers, shuffles and votes: everything at which one thread waits for others.

#include <cstdint>

#include "atomics.hpp"
#include "keywords.hpp"

namespace course::sim {

// Waits for the whole block, then returns how many threads brought a true predicate.
int meet_block(bool predicate);

// Waits for the lanes in `mask`, then returns the value that lane `source` brought.
enum class Number { kInteger, kFloat, kDouble };
std::uint64_t shuffle(unsigned mask, std::uint64_t value, int source, Number number);
// Waits for the lanes in `mask`, then returns those that brought `wanted`.
unsigned match(unsigned mask, std::uint64_t value, std::uint64_t wanted);
int lane();
void fence(bool device_wide);

// CUDA shuffles numbers, and no pointers, vectors or structs.
template <class T>
concept Shuffled = std::is_arithmetic_v<T> || std::is_enum_v<T> || Addable<T>;

// The rewriter calls this before each `return;`, to tell an early return from a skipped barrier.
void note_return();

template <class T>
COURSE_SIM_INLINE std::uint64_t to_bits(T value) {
  static_assert(sizeof(T) <= sizeof(std::uint64_t), "lanes can exchange at most 8 bytes at once");
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

// A warp splits into segments of `width` lanes. A source outside the segment means oneself.
template <class T>
COURSE_SIM_INLINE T shuffle_in_segment(unsigned mask, T value, int position, int width) {
  constexpr Number kNumber = !std::is_floating_point_v<T> ? Number::kInteger
                             : sizeof(T) == 4             ? Number::kFloat
                                                          : Number::kDouble;
  const int source = position >= 0 && position < width ? lane() / width * width + position : lane();
  const std::uint64_t bits = shuffle(mask, to_bits(value), source, kNumber);
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

template <class T, class Combine>
COURSE_SIM_INLINE T reduce(unsigned mask, T value, Combine combine) {
  const unsigned present = match(mask, 0, 0);
  const int first = __builtin_ctz(present);
  T total = shuffle_in_segment(mask, value, first, warpSize);
  for (int source = first + 1; source < warpSize; ++source) {
    if (present >> source & 1) total = combine(total, shuffle_in_segment(mask, value, source, 32));
  }
  return total;
}

}  // namespace course::sim

COURSE_SIM_INLINE void __syncthreads() { course::sim::meet_block(false); }
COURSE_SIM_INLINE int __syncthreads_count(int p) { return course::sim::meet_block(p); }
COURSE_SIM_INLINE int __syncthreads_or(int p) { return __syncthreads_count(p) > 0; }
COURSE_SIM_INLINE int __syncthreads_and(int p) { return __syncthreads_count(!p) == 0; }

void __syncwarp(unsigned mask = ~0U);
unsigned __activemask();
[[noreturn]] void __trap();

COURSE_SIM_INLINE void __threadfence_block() { course::sim::fence(false); }
COURSE_SIM_INLINE void __threadfence() { course::sim::fence(true); }
COURSE_SIM_INLINE void __threadfence_system() { course::sim::fence(true); }
inline void __nanosleep(unsigned /*nanoseconds*/) {}

template <course::sim::Shuffled T>
COURSE_SIM_INLINE T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return course::sim::shuffle_in_segment(mask, value, source & (width - 1), width);
}
template <course::sim::Shuffled T>
COURSE_SIM_INLINE T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  const int position = course::sim::lane() % width - static_cast<int>(by);
  return course::sim::shuffle_in_segment(mask, value, position, width);
}
template <course::sim::Shuffled T>
COURSE_SIM_INLINE T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  const int position = course::sim::lane() % width + static_cast<int>(by);
  return course::sim::shuffle_in_segment(mask, value, position, width);
}
template <course::sim::Shuffled T>
COURSE_SIM_INLINE T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  // Unlike the other shuffles, this one may read from an earlier segment.
  const int self = course::sim::lane();
  const int source = (self ^ bits) / width <= self / width ? self ^ bits : self;
  return course::sim::shuffle_in_segment(mask, value, source, warpSize);
}

COURSE_SIM_INLINE unsigned __ballot_sync(unsigned mask, int predicate) {
  return course::sim::match(mask, predicate != 0, 1);
}
COURSE_SIM_INLINE int __any_sync(unsigned mask, int p) { return __ballot_sync(mask, p) != 0; }
COURSE_SIM_INLINE int __all_sync(unsigned mask, int p) { return __ballot_sync(mask, !p) == 0; }
template <course::sim::Shuffled T>
COURSE_SIM_INLINE unsigned __match_any_sync(unsigned mask, T value) {
  return course::sim::match(mask, course::sim::to_bits(value), course::sim::to_bits(value));
}

template <course::sim::Shuffled T>
COURSE_SIM_INLINE unsigned __match_all_sync(unsigned mask, T value, int* all) {
  *all = __match_any_sync(mask, value) == mask;
  return *all ? mask : 0;
}

COURSE_SIM_INLINE unsigned __reduce_and_sync(unsigned mask, unsigned value) {
  return course::sim::reduce(mask, value, [](unsigned a, unsigned b) { return a & b; });
}
COURSE_SIM_INLINE unsigned __reduce_or_sync(unsigned mask, unsigned value) {
  return course::sim::reduce(mask, value, [](unsigned a, unsigned b) { return a | b; });
}
COURSE_SIM_INLINE unsigned __reduce_xor_sync(unsigned mask, unsigned value) {
  return course::sim::reduce(mask, value, [](unsigned a, unsigned b) { return a ^ b; });
}
template <std::integral T>
COURSE_SIM_INLINE T __reduce_add_sync(unsigned mask, T value) {
  return course::sim::reduce(mask, value, [](T a, T b) { return a + b; });
}
template <std::integral T>
COURSE_SIM_INLINE T __reduce_min_sync(unsigned mask, T value) {
  return course::sim::reduce(mask, value, [](T a, T b) { return a < b ? a : b; });
}
template <std::integral T>
COURSE_SIM_INLINE T __reduce_max_sync(unsigned mask, T value) {
  return course::sim::reduce(mask, value, [](T a, T b) { return a < b ? b : a; });
}
