// This file fills arrays with random test data.

#include "common/harness/random.hpp"

#include <array>
#include <bit>
#include <cfloat>
#include <cmath>

#include "common/harness/verdict.hpp"

namespace course {

// This function replaces about one value in five by a special value, or by a copy of the value
// before it. The first 12 values stay random, so that the smallest sizes still show where each
// value went.
static void insert_special_values(std::span<float> values, std::uint64_t seed,
                                  std::span<const float> specials) {
  for (std::size_t i = 12; i < values.size(); i += 1 + random_bits(~seed, i) % 9) {
    const std::size_t choice = (random_bits(~seed, i) >> 32) % (specials.size() + 1);
    values[i] = choice < specials.size() ? specials[choice] : values[i - 1];
  }
}

void with_special_values(Bytes& input, std::uint64_t seed) {
  random_values<float>(input, seed);
  insert_special_values(input.as<float>(), seed, std::array{0.0F, -0.0F, 1.0F, -1.0F});
}

void with_extreme_values(Bytes& input, std::uint64_t seed) {
  with_special_values(input, seed);
  // A GPU's arithmetic leaves the bits of this NaN unchanged.
  const auto nan = std::bit_cast<float>(0x7FFFFFFF);
  insert_special_values(input.as<float>(), seed + 1,
                        std::array{FLT_MAX, -FLT_MAX, INFINITY, -INFINITY, nan});
}

void fill_random(std::span<float> values, std::uint64_t seed) {
#pragma omp parallel for if (values.size() > kWorthThreads)
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = random_float(seed, i);
}

void fill_random(std::span<std::byte> bytes, std::uint64_t seed) {
#pragma omp parallel for if (bytes.size() > kWorthThreads)
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::byte>(random_bits(seed, i) % static_cast<unsigned>(kPoison));
  }
}

}  // namespace course
