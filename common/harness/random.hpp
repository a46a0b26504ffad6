#pragma once

// These functions make seeded random numbers. The numbers are the same on every machine, and
// billions of them can be made quickly.

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "common/support/bytes.hpp"
#include "common/support/host.hpp"

namespace course {

// This function returns number `index` in the sequence of `seed`. It does not need the earlier
// numbers, so threads can fill an array in parallel.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  const auto scramble = [](std::uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;  // The constants are SplitMix64's.
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  };
  return scramble(scramble(seed) + (index + 1) * 0x9E3779B97F4A7C15);
}

// The result lies between -1 and 1: it is a random 32-bit integer, divided by 2³¹.
constexpr float random_float(std::uint64_t seed, std::uint64_t index) {
  return static_cast<float>(static_cast<std::int32_t>(random_bits(seed, index))) * 0x1p-31F;
}

// This function fills an array. Integers take any value, and other numbers lie between -1 and 1.
template <class T>
void random_values(Bytes& bytes, std::uint64_t seed) {
  const std::span<T> values = bytes.as<T>();
#pragma omp parallel for if (values.size() > kWorthThreads)
  for (std::size_t i = 0; i < values.size(); ++i) {
    if constexpr (std::is_integral_v<T>) {
      values[i] = static_cast<T>(random_bits(seed, i));
    } else {
      values[i] = T(random_float(seed, i));
    }
  }
}

// These two fills test code that only moves data, because such code must not treat any value as a
// marker. with_special_values() mixes repeated values, 0, -0, 1 and -1 into random floats.
// with_extreme_values() also adds the largest floats, the infinities and NaN.
void with_special_values(Bytes& input, std::uint64_t seed);
void with_extreme_values(Bytes& input, std::uint64_t seed);

// The floats are uniform between -1 and 1. The bytes are never kPoison.
void fill_random(std::span<float> values, std::uint64_t seed);
void fill_random(std::span<std::byte> bytes, std::uint64_t seed);

}  // namespace course
