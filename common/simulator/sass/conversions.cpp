// This file replays the instructions that convert between integers and floating-point formats.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "common/simulator/ptx/instructions/narrow_floats.hpp"
#include "common/simulator/sass/floats.hpp"

namespace course::sim::sass {
namespace {

using ptx::FloatFormat;

std::optional<FloatFormat> format_named(Modifier modifier) {
  if (modifier == "F64") return ptx::kDoubleFormat;
  if (modifier == "F32") return ptx::kSingleFormat;
  if (modifier == "F16") return ptx::kHalfFormat;
  if (modifier == "BF16") return ptx::kBfloatFormat;
  if (modifier == "E4M3") return ptx::kE4m3Format;
  if (modifier == "E5M2") return ptx::kE5m2Format;
  return std::nullopt;
}

// The result is the first format that the instruction names, after skipping `skipped` of them. A
// format that is left out is that of a float.
FloatFormat nth_format(const Execution& x, int skipped) {
  for (const Modifier modifier : x.instruction.in_order) {
    const std::optional<FloatFormat> format = format_named(modifier);
    if (format && skipped-- == 0) return *format;
  }
  return ptx::kSingleFormat;
}

int bits_in(const FloatFormat& format) { return 1 + format.exponent_bits + format.fraction_bits; }

// A register holds several numbers of a narrow format. This function takes the number at `place`.
Lanes<double> read_numbers(const Execution& x, std::size_t input, const FloatFormat& format,
                           int place = 0) {
  if (format == ptx::kDoubleFormat) return x.in<double>(input);
  if (format == ptx::kSingleFormat)
    return for_lanes([all = x.in<float>(input)](int lane) { return double{all[lane]}; });
  const Operand& from = x.instruction.in.at(input);
  const int shift = 8 * from.byte + place * bits_in(format);
  return for_lanes([&, all = x.bits(input)](int lane) {
    const double value = value_of_float(format, (all[lane] >> shift) % (2 * format.sign_bit()));
    return (from.absolute ? std::abs(value) : value) * (from.negated ? -1 : 1);
  });
}

std::uint32_t to_narrow(const Execution& x, const FloatFormat& format, double value) {
  const ptx::Rounding rounding = x.has("RZ")   ? ptx::Rounding::kTowardsZero
                                 : x.has("RM") ? ptx::Rounding::kDown
                                 : x.has("RP") ? ptx::Rounding::kUp
                                               : ptx::Rounding::kNearestEven;
  if (x.has("RELU") && value < 0) value = 0;
  if (x.has("SATFINITE")) {
    const double largest = value_of_float(format, format.largest());
    value = std::clamp(value, -largest, largest);
  }
  return static_cast<std::uint32_t>(round_to_format(format, value, rounding));
}

void write_numbers(Execution& x, const Lanes<double>& exact) {
  const FloatFormat format = nth_format(x, 0);
  if (format == ptx::kDoubleFormat) return x.write(exact);
  if (format == ptx::kSingleFormat) return write_floats(x, exact);
  x.write(for_lanes([&](int lane) { return to_narrow(x, format, exact[lane]); }));
}

Lanes<double> whole_numbers(const Execution& x) {
  const Lanes<double> all = read_numbers(x, 0, nth_format(x, 0));
  return for_lanes([&](int l) {
    return x.has("TRUNC")   ? std::trunc(all[l])
           : x.has("FLOOR") ? std::floor(all[l])
           : x.has("CEIL")  ? std::ceil(all[l])
                            : std::nearbyint(all[l]);
  });
}

// This function calls `use` with a zero of the integer type that the instruction names.
void with_integer_type(const Execution& x, auto use) {
  if (x.has("U8")) return use(std::uint8_t{});
  if (x.has("S8")) return use(std::int8_t{});
  if (x.has("U16")) return use(std::uint16_t{});
  if (x.has("S16")) return use(std::int16_t{});
  if (x.has("U64")) return use(std::uint64_t{});
  if (x.has("S64")) return use(std::int64_t{});
  x.has("U32") ? use(std::uint32_t{}) : use(std::int32_t{});
}

void to_integer(Execution& x) {
  const Lanes<double> all = whole_numbers(x);
  with_integer_type(x, [&]<class T>(T zero) {
    constexpr T kLeast = std::numeric_limits<T>::min(), kMost = std::numeric_limits<T>::max();
    x.write(for_lanes([&](int l) {
      return +(std::isnan(all[l])                     ? zero
               : all[l] >= static_cast<double>(kMost) ? kMost
               : all[l] <= kLeast                     ? kLeast
                                                      : static_cast<T>(all[l]));
    }));
  });
}

void from_integer(Execution& x) {
  with_integer_type(x, [&]<class T>(T zero) {
    const auto all = x.in<decltype(+zero)>(0);
    const int shift = 8 * x.instruction.in[0].byte;
    write_numbers(
        x, for_lanes([&](int l) { return static_cast<double>(static_cast<T>(all[l] >> shift)); }));
  });
}

// F2FP makes a pair of narrow numbers, from two floats or from another pair. The first float
// becomes the upper number. With MERGE_C, the last operand fills the rest of the register.
void convert_pair(Execution& x) {
  const bool packs = x.has("PACK_AB") || x.has("PACK_AB_MERGE_C");
  if (!packs && !x.has("UNPACK_B") && !x.has("UNPACK_B_MERGE_C")) return;
  const FloatFormat to = nth_format(x, 0), from = nth_format(x, 1);
  const Lanes<double> high = read_numbers(x, 0, from, !packs), low = read_numbers(x, packs, from);
  const bool merges = x.has("PACK_AB_MERGE_C") || x.has("UNPACK_B_MERGE_C");
  const auto rest = merges ? x.bits(x.instruction.in.size() - 1) : Lanes<std::uint32_t>{};
  x.write(for_lanes([&](int l) {
    return rest[l] << 16 | to_narrow(x, to, high[l]) << bits_in(to) | to_narrow(x, to, low[l]);
  }));
}

// An instruction such as I2I.S8.S32.SAT clamps an integer to a narrower type.
void saturate_integer(Execution& x) {
  with_integer_type(x, [&]<class T>(T /*zero*/) {
    if constexpr (sizeof(T) < 4) {
      using Limits = std::numeric_limits<T>;
      x.map<int>([](int value) { return std::clamp<int>(value, Limits::min(), Limits::max()); });
    }
  });
}

}  // namespace

const std::vector<Opcode>& conversion_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "FRND",
       .unit = kSpecial,
       .run = [](Execution& x) { write_numbers(x, whole_numbers(x)); }},
      {.name = "F2I", .unit = kSpecial, .run = to_integer},
      {.name = "I2F", .unit = kSpecial, .run = from_integer},
      {.name = "I2FP", .unit = kLogic, .run = from_integer},
      {.name = "F2F",
       .unit = kSpecial,
       .run = [](Execution& x) { write_numbers(x, read_numbers(x, 0, nth_format(x, 1))); }},
      {.name = "F2FP", .unit = kLogic, .run = convert_pair},
      {.name = "I2I", .unit = kLogic, .run = saturate_integer},
      {.name = "F2IP", .unit = kLogic},
      {.name = "I2IP", .unit = kLogic},
  };
  return opcodes;
}

}  // namespace course::sim::sass
