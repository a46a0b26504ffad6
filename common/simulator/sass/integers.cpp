// This file replays the instructions that work on integers and predicates.

#include <algorithm>

#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {
namespace {

using U32 = std::uint32_t;
using S32 = std::int32_t;
using U64 = std::uint64_t;
using S64 = std::int64_t;

Lanes<S64> widened(const Execution& x, std::size_t input) {
  const Lanes<U32> all = x.in<U32>(input);
  if (x.has("U32")) return for_lanes([&](int lane) { return S64{all[lane]}; });
  return for_lanes([&](int lane) { return S64{static_cast<S32>(all[lane])}; });
}

// This function adds the operands [first, last), and any carries after them, to `sum`. It writes
// the result and its carries. Minus x is ~x + 1, which carries when x is 0.
void add_up(Execution& x, Lanes<U64> sum, std::size_t first, std::size_t last) {
  const std::vector<Operand>& inputs = x.instruction.in;
  for (std::size_t i = first; i < inputs.size(); ++i) {
    if (inputs[i].kind == Operand::kPredicate) {
      const Mask carries = x.test(i);
      for (int lane = 0; lane < kLanes; ++lane) sum[lane] += has_lane(carries, lane);
    } else if (i < last) {
      const Lanes<U32> term = x.in<U32>(i);
      const U32 one = inputs[i].negated;
      for (int lane = 0; lane < kLanes; ++lane) sum[lane] += U64{term[lane] - one} + one;
    }
  }
  x.write(for_lanes([&](int lane) { return static_cast<U32>(sum[lane]); }));
  for (std::size_t i = 0; i < x.instruction.predicate_outputs.size(); ++i)
    x.write_predicate(i, lanes_where([&](int lane) { return sum[lane] >> 32 > i; }));
}

void add_three(Execution& x) {
  if (x.has("64")) return x.map<U64, U64, U64>([](U64 a, U64 b, U64 c) { return a + b + c; });
  if (x.has("X") || !x.instruction.predicate_outputs.empty()) return add_up(x, {}, 0, 3);
  x.map<U32, U32, U32>([](U32 a, U32 b, U32 c) { return a + b + c; });
}

void add_two(Execution& x) {
  // With 16x2, the lower halves carry nothing into the upper ones.
  const U32 lost_carry = x.has("16x2") ? 1 << 16 : 0;
  x.map<U32, U32>(
      [=](U32 a, U32 b) { return a + b - (((a & 0xFFFF) + (b & 0xFFFF)) & lost_carry); });
}

void multiply_add_integers(Execution& x) {
  if (!x.has("WIDE") && !x.has("HI")) {
    if (!x.has("X")) return x.map<U32, U32, U32>([](U32 a, U32 b, U32 c) { return a * b + c; });
    const Lanes<U32> a = x.in<U32>(0), b = x.in<U32>(1);
    return add_up(x, for_lanes([&](int lane) { return U64{a[lane] * b[lane]}; }), 2, 3);
  }
  const Lanes<S64> a = widened(x, 0), b = widened(x, 1);
  const Lanes<U64> c = x.in<U64>(2);
  const Mask carries = x.has("X") ? x.test(3) : 0;
  const Lanes<U64> sum =
      for_lanes([&](int l) { return static_cast<U64>(a[l]) * b[l] + c[l] + has_lane(carries, l); });
  if (x.has("WIDE")) x.write(sum);
  if (x.has("HI")) x.write(for_lanes([&](int lane) { return static_cast<U32>(sum[lane] >> 32); }));
  if (!x.instruction.predicate_outputs.empty())
    x.write_predicate(0, lanes_where([&](int lane) { return sum[lane] < c[lane]; }));
}

// LEA computes (a << shift) + b. With HI, a has an upper half too, and the upper half of the
// shifted pair is used.
void shift_add(Execution& x) {
  const bool has_upper = x.has("HI") && !x.has("SX32"), sign_extends = x.has("SX32");
  const Operand& first = x.instruction.in.at(0);
  const Lanes<U32> low = x.bits(0), high = has_upper ? x.bits(2) : Lanes<U32>{};
  const U64 shift = x.instruction.in.at(has_upper ? 3 : 2).value, down = x.has("HI") ? 32 : 0;
  const U32 flip = first.negated || first.inverted ? ~0U : 0;
  const Lanes<U64> shifted = for_lanes([&](int l) {
    const U64 pair =
        sign_extends ? static_cast<S32>(low[l]) : static_cast<S64>(U64{high[l]} << 32 | low[l]);
    return U64{static_cast<U32>(pair << shift >> down) ^ flip} + first.negated;
  });
  add_up(x, shifted, 1, 2);
}

// SHF shifts the pair of registers (input 2, input 0), and gives one half of the result.
void funnel_shift(Execution& x) {
  const U32 most = x.has("U64") || x.has("S64") ? 64 : 32, down = x.has("HI") ? 32 : 0;
  const bool wraps = x.has("W"), left = x.has("L"), is_signed = x.has("S32") || x.has("S64");
  x.map<U32, U32, U32>([=](U32 low, U32 asked, U32 high) {
    const U32 by = wraps ? asked % most : std::min({asked, most, 63U});
    const U64 pair = U64{high} << 32 | low;
    return static_cast<U32>((left        ? pair << by
                             : is_signed ? static_cast<S64>(pair) >> by
                                         : pair >> by) >>
                            down);
  });
}

// This function applies any function of three bits, which is given as a table of eight results.
U32 look_up(U64 table, U32 a, U32 b, U32 c) {
  const auto entry = [=](int i) { return 0U - static_cast<U32>(table >> i & 1); };
  const auto choose = [](U32 by, U32 one, U32 zero) { return (by & one) | (~by & zero); };
  const auto half = [&](int i) {
    return choose(b, choose(c, entry(i + 3), entry(i + 2)), choose(c, entry(i + 1), entry(i)));
  };
  return choose(a, half(4), half(0));
}

void logic(Execution& x) {
  const Lanes<U32> a = x.in<U32>(0), b = x.in<U32>(1), c = x.in<U32>(2);
  const U64 table = x.instruction.in.at(3).value;
  const Lanes<U32> result = for_lanes([&](int l) { return look_up(table, a[l], b[l], c[l]); });
  x.write(result);
  if (!x.instruction.predicate_outputs.empty())
    x.write_predicate(0, lanes_where([&](int lane) { return result[lane] != 0; }) | x.test(4));
}

void predicate_logic(Execution& x) {
  const auto input = [&](std::size_t i) {  // A register stands for its sign.
    if (x.instruction.in.at(i).kind == Operand::kPredicate) return x.test(i);
    return lanes_where([values = x.in<S32>(i)](int lane) { return values[lane] < 0; });
  };
  const Mask a = input(0), b = input(1), c = input(2);
  for (const int i : {0, 1})
    x.write_predicate(i, look_up(x.instruction.in.at(3 + i).value, a, b, c));
}

// With EX, the operands are upper halves, and the last operand has the result for the lower halves.
void compare_integers(Execution& x) {
  const Lanes<U32> a = x.in<U32>(0), b = x.in<U32>(1);
  // With this bias, signed numbers sort as unsigned ones do.
  const U32 bias = x.has("U32") ? 0 : 1U << 31;
  const Mask less = lanes_where([&](int lane) { return a[lane] + bias < b[lane] + bias; });
  const Mask equal = lanes_where([&](int lane) { return a[lane] == b[lane]; });
  const Mask on_a_tie = x.has("EX")                                 ? x.test(3)
                        : x.has("EQ") || x.has("LE") || x.has("GE") ? ~0U
                                                                    : 0;
  x.write_comparison((x.has("LT") || x.has("LE") || x.has("NE") ? less : 0) |
                         (x.has("GT") || x.has("GE") || x.has("NE") ? ~less & ~equal : 0) |
                         (equal & on_a_tie),
                     2);
}

// The result is the least of the operands where the last operand, a predicate, holds. Elsewhere it
// is the greatest. Each operand is one number, or two numbers of 16 bits.
template <bool kAddsFirstTwo>
void extreme(Execution& x) {
  const std::size_t last = x.instruction.in.size() - 1;
  const Mask least = x.test(last);
  const int bits = x.has("S16x2") || x.has("U16x2") ? 16 : 32;
  const U64 all_bits = (U64{1} << bits) - 1;
  const S64 sign = x.has("U32") || x.has("U16x2") ? 0 : S64{1} << (bits - 1);
  const auto as_number = [=](U64 value) {
    return (static_cast<S64>(value & all_bits) ^ sign) - sign;
  };
  Lanes<U32> result{};
  for (int shift = 0; shift < 32; shift += bits) {
    const auto part_of = [&](std::size_t i) {
      return for_lanes([&, all = x.in<U32>(i)](int lane) { return as_number(all[lane] >> shift); });
    };
    Lanes<S64> best = part_of(0);
    for (std::size_t i = 1; i < last; ++i) {
      best = for_lanes([&, next = part_of(i)](int l) {
        if (kAddsFirstTwo && i == 1) return as_number(best[l] + next[l]);
        return has_lane(least, l) ? std::min(best[l], next[l]) : std::max(best[l], next[l]);
      });
    }
    for (int l = 0; l < kLanes; ++l)
      result[l] |= (x.has("RELU") && best[l] < 0 ? 0 : best[l] & all_bits) << shift;
  }
  x.write(result);
}

void select(Execution& x) {
  const Lanes<U32> a = x.in<U32>(0), b = x.in<U32>(1);
  const Mask first = x.test(2);
  x.write(for_lanes([&](int lane) { return has_lane(first, lane) ? a[lane] : b[lane]; }));
}

U32 permute_bytes(U32 low, U32 choices, U32 high) {
  U32 result = 0;
  for (int i = 0; i < 4; ++i, choices >>= 4) {
    const U32 byte = (U64{high} << 32 | low) >> 8 * (choices & 7) & 255;
    result |= (choices & 8 ? 255 * (byte >> 7) : byte) << 8 * i;
  }
  return result;
}

void find_leading_one(Execution& x) {
  x.map<S32>([&](S32 value) {
    const U32 bits = value < 0 && !x.has("U32") ? ~value : value;
    return bits == 0 ? -1 : x.has("SH") ? std::countl_zero(bits) : 31 - std::countl_zero(bits);
  });
}

U32 reverse_bits(U32 bits) {
  return lanes_where([=](int bit) { return has_lane(bits, 31 - bit); });
}

void extend_sign(Execution& x) {
  x.map<U32, U32>([&](U32 value, U32 bits) {
    const U32 unused = 64 - std::clamp(bits, 1U, 32U);
    const U64 top = U64{value} << unused;
    return bits == 0
               ? 0
               : static_cast<U32>(x.has("U32") ? top >> unused : static_cast<S64>(top) >> unused);
  });
}

U32 make_mask(U32 first, U32 bits) {
  return static_cast<U32>(((U64{1} << std::min(bits, 32U)) - 1) << std::min(first, 32U));
}

void save_predicates(Execution& x) {
  const Lanes<U32> old = x.in<U32>(1), chosen = x.in<U32>(2);
  x.write(for_lanes([&](int lane) {
    const U32 bits = lanes_where(
        [&](int p) { return p < Operand::kTrue && has_lane(x.warp.predicates[p], lane); });
    return (old[lane] & ~chosen[lane]) | (bits & chosen[lane]);
  }));
}

void restore_predicates(Execution& x) {
  const Lanes<U32> saved = x.bits(0);
  const Operand &from = x.instruction.in[0], &chosen = x.instruction.in.at(1);
  for (int p = 0; p < Operand::kTrue; ++p) {
    if (!has_lane(chosen.value, p)) continue;
    const Mask set =
        lanes_where([&](int lane) { return has_lane(saved[lane], 8 * from.byte + p); });
    x.warp.predicates[p] = (x.warp.predicates[p] & ~x.active) | (set & x.active);
  }
}

void move(Execution& x) { x.write(x.in<U32>(0)); }

// R2UR takes the first lane's value, and says which lanes have another value.
void move_to_uniform(Execution& x) {
  const Lanes<U32> values = x.bits(0);
  x.write(values);
  if (x.instruction.predicate_outputs.empty()) return;
  const Mask before = x.has("OR") ? x.holds(x.instruction.predicate_outputs[0]) : 0;
  x.write_predicate(
      0, before | lanes_where([&](int l) { return values[l] != values[x.first_lane()]; }));
}

}  // namespace

const std::vector<Opcode>& integer_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "MOV", .unit = kLogic, .run = vectorised<move>()},
      {.name = "R2UR", .output_predicates = 1, .run = move_to_uniform},
      {.name = "IADD3", .unit = kLogic, .output_predicates = 2, .run = vectorised<add_three>()},
      {.name = "VIADD", .unit = kMultiply, .run = vectorised<add_two>()},
      {.name = "IMAD",
       .unit = kMultiply,
       .output_predicates = 1,
       .run = vectorised<multiply_add_integers>()},
      {.name = "LEA", .unit = kLogic, .output_predicates = 1, .run = vectorised<shift_add>()},
      {.name = "SHF", .unit = kLogic, .run = funnel_shift},
      {.name = "LOP3", .unit = kLogic, .output_predicates = 1, .run = vectorised<logic>()},
      {.name = "PLOP3",
       .unit = kLogic,
       .output_registers = 0,
       .output_predicates = 2,
       .run = predicate_logic},
      {.name = "ISETP",
       .unit = kLogic,
       .output_registers = 0,
       .output_predicates = 2,
       .run = vectorised<compare_integers>()},
      {.name = "IMNMX", .unit = kLogic, .run = extreme<false>},
      {.name = "VIMNMX", .unit = kLogic, .run = extreme<false>},
      {.name = "VIMNMX3", .unit = kLogic, .run = extreme<false>},
      {.name = "VIADDMNMX", .unit = kLogic, .run = extreme<true>},
      {.name = "SEL", .unit = kLogic, .run = select},
      {.name = "IABS",
       .unit = kLogic,
       .run = [](Execution& x) { x.map<U32>([](U32 a) { return a >> 31 ? -a : a; }); }},
      {.name = "PRMT",
       .unit = kLogic,
       .run = [](Execution& x) { x.map<U32, U32, U32>(permute_bytes); }},
      {.name = "SGXT", .unit = kLogic, .run = extend_sign},
      {.name = "BMSK", .unit = kLogic, .run = [](Execution& x) { x.map<U32, U32>(make_mask); }},
      {.name = "POPC",
       .unit = kSpecial,
       .run = [](Execution& x) { x.map<U32>(std::popcount<U32>); }},
      {.name = "FLO", .unit = kSpecial, .output_predicates = 1, .run = find_leading_one},
      {.name = "BREV", .unit = kSpecial, .run = [](Execution& x) { x.map<U32>(reverse_bits); }},
      {.name = "P2R", .unit = kLogic, .run = save_predicates},
      {.name = "R2P",
       .unit = kLogic,
       .output_registers = 0,
       .output_predicates = 1,
       .run = restore_predicates},
  };
  return opcodes;
}

}  // namespace course::sim::sass
