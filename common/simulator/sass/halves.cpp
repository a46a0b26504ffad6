// This file replays the instructions that work on pairs of 16-bit floats. Those for tensor cores
// are in tensor_cores.cpp.

#include <algorithm>

#include "common/simulator/ptx/instructions/narrow_floats.hpp"
#include "common/simulator/sass/floats.hpp"

namespace course::sim::sass {
namespace {

// A float holds any 16-bit number exactly. The lower number of each pair comes first.
using Pairs = std::array<Lanes<float>, 2>;

Lanes<float> read_half(const Execution& x, std::size_t input, int half) {
  const Operand& from = x.instruction.in.at(input);
  if (from.swizzle == Operand::kFloatTwice) {
    return for_lanes([all = x.in<float>(input)](int lane) {
      return ptx::half_to_float(
          round_to_format(ptx::kHalfFormat, all[lane], ptx::Rounding::kTowardsZero));
    });
  }
  if (from.swizzle != Operand::kBothHalves) half = from.swizzle == Operand::kHighTwice;
  const std::uint32_t kept = from.absolute ? 0x7FFF : 0xFFFF, flipped = from.negated ? 0x8000 : 0;
  const auto bits = for_lanes(
      [&, all = x.bits(input)](int lane) { return (all[lane] >> 16 * half & kept) ^ flipped; });
  if (x.has("BF16_V2"))
    return for_lanes([&](int lane) { return ptx::bfloat_to_float(bits[lane]); });
  return for_lanes([&](int lane) { return ptx::half_to_float(bits[lane]); });
}

Pairs read_pairs(const Execution& x, std::size_t input) {
  return {read_half(x, input, 0), read_half(x, input, 1)};
}

// If a float is rounded to odd, rounding it again to 16 bits gives what one rounding would.
float rounded_to_odd(double exact) {
  const auto nearest = static_cast<float>(exact);
  const std::uint32_t towards_zero =
      std::bit_cast<std::uint32_t>(nearest) - (std::abs(nearest) > std::abs(exact));
  return std::bit_cast<float>(towards_zero | (nearest != exact));
}

// This function writes result(half, lane) for both halves. With F32, the instruction gives one
// float instead.
void write_pairs(Execution& x, auto result) {
  if (x.has("F32"))
    return write_floats(x, for_lanes([&](int l) -> double { return result(0, l); }));
  const float least = x.has("SAT") || x.has("RELU") ? 0 : -INFINITY,
              most = x.has("SAT") ? 1 : INFINITY;
  Lanes<std::uint32_t> packed{};
  for (const int half : {0, 1}) {
    const Lanes<float> values = for_lanes(
        [&](int lane) { return std::clamp(rounded_to_odd(result(half, lane)), least, most); });
    for (int lane = 0; lane < kLanes; ++lane) {
      const std::uint32_t bits =
          x.has("BF16_V2") ? ptx::float_to_bfloat(values[lane]) : ptx::float_to_half(values[lane]);
      packed[lane] |= bits << 16 * half;
    }
  }
  x.write(packed);
}

void add_halves(Execution& x) {
  const Pairs a = read_pairs(x, 0), b = read_pairs(x, 1);
  write_pairs(x, [&](int half, int lane) { return double{a[half][lane]} + b[half][lane]; });
}

void multiply_halves(Execution& x) {
  const Pairs a = read_pairs(x, 0), b = read_pairs(x, 1);
  write_pairs(x, [&](int half, int lane) { return double{a[half][lane]} * b[half][lane]; });
}

void multiply_add_halves(Execution& x) {
  // The compiler also uses HFMA2 to set a register, as -0 × 0 + a constant.
  const std::vector<Operand>& in = x.instruction.in;
  if (std::ranges::count(in, Operand::kValue, &Operand::kind) == std::ssize(in) && !in[0].value)
    return x.write(x.bits(2));
  const Pairs a = read_pairs(x, 0), b = read_pairs(x, 1), c = read_pairs(x, 2);
  write_pairs(x, [&](int half, int l) { return double{a[half][l]} * b[half][l] + c[half][l]; });
}

void extreme_halves(Execution& x) {
  const Pairs a = read_pairs(x, 0), b = read_pairs(x, 1);
  const Mask least = x.test(2);
  write_pairs(x, [&](int half, int l) {
    return has_lane(least, l) ? std::fmin(a[half][l], b[half][l])
                              : std::fmax(a[half][l], b[half][l]);
  });
}

Mask compare_half(const Execution& x, int half) {
  return x.combine(relation(x, read_half(x, 0, half), read_half(x, 1, half)), 2);
}

void compare_halves(Execution& x) {
  const Mask low = compare_half(x, 0), high = compare_half(x, 1);
  x.write_predicate(0, x.has("H_AND") ? low & high : low);
  x.write_predicate(1, x.has("H_AND") ? ~(low & high) : high);
}

void compare_halves_to_numbers(Execution& x) {
  const Mask low = compare_half(x, 0), high = compare_half(x, 1);
  const std::uint32_t one = x.has("BF16_V2") ? ptx::float_to_bfloat(1) : ptx::float_to_half(1);
  const std::uint32_t yes = x.has("BF") ? one : 0xFFFF;
  x.write(for_lanes([&](int l) { return has_lane(high, l) * yes << 16 | has_lane(low, l) * yes; }));
}

}  // namespace

const std::vector<Opcode>& half_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "HADD2", .unit = kMultiply, .run = add_halves},
      {.name = "HMUL2", .unit = kMultiply, .run = multiply_halves},
      {.name = "HFMA2", .unit = kMultiply, .run = multiply_add_halves},
      {.name = "HMNMX2", .unit = kLogic, .run = extreme_halves},
      {.name = "HSET2", .unit = kMultiply, .run = compare_halves_to_numbers},
      {.name = "HSETP2",
       .unit = kMultiply,
       .output_registers = 0,
       .output_predicates = 2,
       .run = compare_halves},
      {.name = "MOVM", .unit = kSpecial},
  };
  return opcodes;
}

}  // namespace course::sim::sass
