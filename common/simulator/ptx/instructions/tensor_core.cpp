#include "common/simulator/ptx/instructions/tensor_core.hpp"

#include <array>
#include <functional>
#include <limits>

#include "common/simulator/ptx/instructions/narrow_floats.hpp"

namespace course::sim::ptx {
namespace {

template <class T>
using BandColumn = std::array<T, kBandRows>;

// The pragma keeps the loop whole. Once g++ has unrolled it, it vectorises the wrong one, or none.
template <class Function>
void for_each_row(Function function) {
#pragma GCC unroll 2
  for (int row = 0; row < kBandRows; ++row) function(row);
}

constexpr int kDeepestBlock = 32;

// With these exponents, a zero never decides how the terms are lined up, and an infinity or a NaN
// always does.
constexpr int kExponentOfZero = -1000, kExponentOfInfinity = 4000;

// The adder does not normalise a subnormal number, so it has the exponent of the least normal one.
std::int16_t exponent_in_adder(float value, int least) {
  const auto magnitude = static_cast<int>(std::bit_cast<std::uint32_t>(value) & 0x7fffffff);
  const int exponent = std::max((magnitude >> 23) - 127, least);
  return magnitude == 0 ? kExponentOfZero : exponent == 128 ? kExponentOfInfinity : exponent;
}

float float_power_of_two(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

bool is_fp8(Type type) { return type == Type::kE4m3 || type == Type::kE5m2; }

// An e4m3 is a half with a smaller bias, but for its NaN.
float e4m3_to_float(std::uint32_t bits) {
  const float value = half_to_float((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 0x1p8f;
  return (bits & 0x7f) == 0x7f ? std::bit_cast<float>(kFloatNan) : value;
}

void widen_entries(Type type, const std::uint32_t* words, int count, float* values) {
  const auto convert = [&](auto value_of) {
    for (int i = 0; i < count; ++i) values[i] = value_of(words[i]);
  };
  if (type == Type::kBf16) {
    convert([](std::uint32_t bits) { return bfloat_to_float(bits); });
  } else if (type == Type::kF16) {
    convert([](std::uint32_t bits) { return half_to_float(bits); });
  } else if (type == Type::kTf32) {
    convert([](std::uint32_t bits) { return tf32_to_float(bits); });
  } else if (type == Type::kE4m3) {
    convert([](std::uint32_t bits) { return e4m3_to_float(bits); });
  } else if (type == Type::kE5m2) {
    convert([](std::uint32_t bits) { return half_to_float(bits << 8); });
  } else {
    convert([](std::uint32_t bits) { return std::bit_cast<float>(bits); });
  }
}

// These are the entries of a part of A or B, as the adder takes them.
template <int kMostEntries>
struct AdderInputs {
  AdderInputs(Type type, int least_exponent, const std::uint32_t* words, int count) {
    widen_entries(type, words, count, values.data());
    for (int i = 0; i < count; ++i) exponents[i] = exponent_in_adder(values[i], least_exponent);
  }

  alignas(32) std::array<float, kMostEntries> values;
  alignas(32) std::array<std::int16_t, kMostEntries> exponents;
};

// These are the pairs that are added to one column of D at once. A's entries come in whole columns.
struct AdderBlock {
  const float *a, *b;
  const std::int16_t *a_exponents, *b_exponents;
  const std::uint8_t* rows_of_b;  // It is null if A is dense.
  int size;
};

class TensorCore {
 public:
  explicit TensorCore(const FloatAdder& adder)
      : adder_(adder),
        sums_halves_(adder.c == Type::kF16 && adder.d == Type::kF16),
        least_sum_exponent_(sums_halves_ ? -14 : -126),
        kept_bits_(is_fp8(adder.a) && !adder.widens_fp8 ? 13 : 25),
        sum_bits_(sums_halves_ ? 23 : std::min(kept_bits_, 23)) {}

  void add_products(const BandProduct& product) const {
    AdderInputs<kBandRows * kDeepestBlock> a(adder_.a, least_exponent(adder_.a), product.a,
                                             kBandRows * product.depth);
    for (int i = 0; adder_.negates && i < kBandRows * product.depth; ++i)
      a.values[i] = -a.values[i];

    constexpr int kColumns = 8;  // Every shape has a multiple of this.
    const int b_rows = product.rows_of_b ? 2 * product.depth : product.depth;
    for (int left = 0; left < product.columns; left += kColumns) {
      const AdderInputs<kColumns * 2 * kDeepestBlock> b(
          adder_.b, least_exponent(adder_.b), product.b + left * b_rows, kColumns * b_rows);
      std::uint32_t* const words = product.d + left * kBandRows;
      alignas(32) std::array<float, kColumns * kBandRows> sums, addends;
      widen_entries(adder_.c, words, sums.size(), (adder_.widens_fp8 ? addends : sums).data());
      if (adder_.widens_fp8) sums.fill(0);

      for (int k = 0; k < product.depth; k += adder_.block) {
        for (int column = 0; column < kColumns; ++column) {
          const int in_a = k * kBandRows, in_b = column * b_rows + (product.rows_of_b ? 0 : k);
          add_block({&a.values[in_a], &b.values[in_b], &a.exponents[in_a], &b.exponents[in_b],
                     product.rows_of_b ? product.rows_of_b + in_a : nullptr, adder_.block},
                    &sums[column * kBandRows]);
        }
      }

      for (std::size_t i = 0; adder_.widens_fp8 && i < sums.size(); ++i) sums[i] += addends[i];
      if (adder_.d == Type::kF16) {
        for (std::size_t i = 0; i < sums.size(); ++i) words[i] = float_to_half(sums[i]);
      } else {
        for (std::size_t i = 0; i < sums.size(); ++i)
          words[i] = std::bit_cast<std::uint32_t>(with_canonical_nan(sums[i]));
      }
    }
  }

 private:
  int least_exponent(Type factor) const {
    if (factor == Type::kBf16 || factor == Type::kTf32) return -126;
    return factor == Type::kE4m3 && !adder_.widens_fp8 ? -6 : -14;
  }

  void add_block(const AdderBlock& block, float* sums) const {
    if (!block.rows_of_b && add_ordinary_block(block, sums)) return;
    for (int row = 0; row < kBandRows; ++row) sums[row] = add_to_entry(block, row, sums[row]);
  }

  // This is the adder's definition. A double holds every step of it exactly.
  float add_to_entry(const AdderBlock& block, int row, float sum) const {
    const auto row_of_b = [&](int k) {
      return block.rows_of_b ? block.rows_of_b[k * kBandRows + row] : k;
    };
    constexpr int kLeastAlignment = -133, kMostAlignment = 254;
    int largest = exponent_in_adder(sum, least_sum_exponent_);
    for (int k = 0; k < block.size; ++k)
      largest = std::max(largest,
                         block.a_exponents[k * kBandRows + row] + block.b_exponents[row_of_b(k)]);

    // Each term is scaled so that the last bit which the adder keeps is worth 1.
    const double scale =
        std::ldexp(1.0, kept_bits_ - std::clamp(largest, kLeastAlignment, kMostAlignment));
    double total = std::trunc(sum * scale);
    for (int k = 0; k < block.size; ++k)
      total += std::trunc(double{block.a[k * kBandRows + row]} * block.b[row_of_b(k)] * scale);
    const float rounded = round_sum(total / scale);
    return rounded == 0 ? 0 : rounded;  // The adder never gives -0.
  }

  // Unlike IEEE 754's rounding towards zero, this lets a sum overflow to infinity.
  float round_sum(double sum) const {
    if (sums_halves_)
      return half_to_float(round_to_format(kHalfFormat, sum, Rounding::kNearestEven));
    if (!(std::abs(sum) < 0x1p128)) return static_cast<float>(sum * HUGE_VAL);
    const double last_place = std::ldexp(1.0, std::max(std::ilogb(sum), -126) - sum_bits_);
    return static_cast<float>(std::trunc(sum / last_place) * last_place);
  }

  // This does the same for a whole column, in floats and integers, so that the compiler can
  // vectorise it. It returns false, and changes nothing, if some value is too large or too small
  // for them.
  bool add_ordinary_block(const AdderBlock& block, float* sums) const {
    BandColumn<std::int16_t> largest;
    for_each_row(
        [&](int row) { largest[row] = exponent_in_adder(sums[row], least_sum_exponent_); });
    for (int k = 0; k < block.size; ++k) {
      for_each_row([&](int row) {
        largest[row] = std::max<std::int16_t>(
            largest[row], block.a_exponents[k * kBandRows + row] + block.b_exponents[k]);
      });
    }

    constexpr int kOrdinaryExponent = 100;
    int is_unusual = 0;
    BandColumn<float> scales, units;
    for_each_row([&](int row) {
      const int exponent = largest[row] < kExponentOfZero / 2 ? 0 : largest[row];
      is_unusual |= std::abs(exponent) > kOrdinaryExponent;
      scales[row] = float_power_of_two(kept_bits_ - exponent);
      units[row] = float_power_of_two(exponent - kept_bits_);
    });
    if (is_unusual) return false;

    BandColumn<std::uint32_t> totals;
    for_each_row(
        [&](int row) { totals[row] = static_cast<std::int32_t>(sums[row] * scales[row]); });
    for (int k = 0; k < block.size; ++k) {
      for_each_row([&](int row) {
        totals[row] +=
            static_cast<std::int32_t>(block.a[k * kBandRows + row] * block.b[k] * scales[row]);
      });
    }

    // A total is less than 2^31 + 2^26 in size. So one that has overflowed is still above this.
    constexpr std::uint32_t kSafeTotal = (1U << 31) - (1U << 26);
    for_each_row([&](int row) { is_unusual |= totals[row] + kSafeTotal > 2 * kSafeTotal; });
    if (is_unusual) return false;
    round_totals(totals, units, sums);
    return true;
  }

  void round_totals(const BandColumn<std::uint32_t>& totals, const BandColumn<float>& units,
                    float* sums) const {
    // Halves are rounded twice, so the first rounding leaves a 1 at the end of an inexact sum.
    const std::uint32_t sticky_bit = sums_halves_, kept = ~0U << (23 - sum_bits_);
    for_each_row([&](int row) {
      const auto total = static_cast<std::int32_t>(totals[row]);
      const auto nearest = static_cast<float>(total);
      const int excess = std::abs(static_cast<std::int32_t>(nearest)) - std::abs(total);
      const std::uint32_t cut = (std::bit_cast<std::uint32_t>(nearest) - (excess > 0)) & kept;
      sums[row] = std::bit_cast<float>(cut | (excess != 0 ? sticky_bit : 0)) * units[row];
    });
    if (!sums_halves_) return;
    // Adding zero turns -0 into 0.
    for_each_row([&](int row) { sums[row] = half_to_float(float_to_half(sums[row])) + 0.0f; });
  }

  FloatAdder adder_;
  bool sums_halves_;
  int least_sum_exponent_;
  int kept_bits_, sum_bits_;  // Each term, and the sum, keep so many bits after the point.
};

void add_integer_products(const IntegerAdder& adder, const BandProduct& product) {
  const auto sign_of = [](Type type) { return is_signed(type) ? 1 << (bits_of(type) - 1) : 0; };
  const int a_sign = sign_of(adder.a), b_sign = sign_of(adder.b);
  const int b_rows = product.rows_of_b ? 2 * product.depth : product.depth;
  for (int column = 0; column < product.columns; ++column) {
    const std::uint32_t* const b = product.b + column * b_rows;
    BandColumn<std::int32_t> dots{};
    for (int k = 0; k < product.depth; ++k) {
      const auto add = [&](auto entry_of_b, auto multiply) {
        for_each_row([&](int row) {
          const int in_a = k * kBandRows + row;
          dots[row] +=
              multiply((product.a[in_a] ^ a_sign) - a_sign, (entry_of_b(in_a) ^ b_sign) - b_sign);
        });
      };
      const auto dense = [&](int) { return b[k]; };
      if (product.rows_of_b) {
        add([&](int in_a) { return b[product.rows_of_b[in_a]]; }, std::multiplies());
      } else if (adder.uses_xor) {
        add(dense, std::bit_xor());
      } else {
        add(dense, std::multiplies());
      }
    }
    for (int row = 0; row < kBandRows; ++row) {
      using Limits = std::numeric_limits<std::int32_t>;
      std::uint32_t& word = product.d[column * kBandRows + row];
      const std::int64_t sum = std::int64_t{static_cast<std::int32_t>(word)} + dots[row];
      word = adder.saturates ? std::clamp<std::int64_t>(sum, Limits::min(), Limits::max()) : sum;
    }
  }
}

}  // namespace

void add_products(const FloatAdder& adder, const BandProduct& product) {
  with_widest_vectors([&] { TensorCore(adder).add_products(product); });
}

void add_products(const IntegerAdder& adder, const BandProduct& product) {
  with_widest_vectors([&] { add_integer_products(adder, product); });
}

}  // namespace course::sim::ptx
