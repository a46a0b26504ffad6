// This file replays the instructions that work on floats and doubles.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/simulator/sass/floats.hpp"

namespace course::sim::sass {
namespace {

void add(Execution& x) {
  const Lanes<float> a = x.in<float>(0), b = x.in<float>(1);
  write_floats(x, for_lanes([&](int lane) { return double{a[lane]} + b[lane]; }));
}

void multiply(Execution& x) {
  const Lanes<float> a = x.in<float>(0), b = x.in<float>(1);
  const double scale = (1.0 + x.has("M2") + 3 * x.has("M4") + 7 * x.has("M8")) /
                       (1.0 + x.has("D2") + 3 * x.has("D4") + 7 * x.has("D8"));
  write_floats(x, for_lanes([&](int lane) { return scale * a[lane] * b[lane]; }));
}

void multiply_add(Execution& x) {
  const Lanes<float> a = x.in<float>(0), b = x.in<float>(1), c = x.in<float>(2);
  write_floats(x, for_lanes([&](int lane) { return double{a[lane]} * b[lane] + c[lane]; }));
}

template <class T>
void compare(Execution& x) {
  x.write_comparison(relation(x, x.in<T>(0), x.in<T>(1)), 2);
  // This predicate would say that both operands are NaN.
  if (x.has("MIN") || x.has("MAX")) x.write_predicate(1, 0);
}

void compare_to_number(Execution& x) {
  const Mask result = x.combine(relation(x, x.in<float>(0), x.in<float>(1)), 2);
  const std::uint32_t yes = x.has("BF") ? std::bit_cast<std::uint32_t>(1.0F) : ~0U;
  x.write(for_lanes([&](int lane) { return has_lane(result, lane) ? yes : 0; }));
}

template <bool kExtreme>
void choose(Execution& x) {
  const Lanes<float> a = x.in<float>(0), b = x.in<float>(1);
  const Mask first = x.test(2);
  x.write(for_lanes([&](int l) {
    if (kExtreme) return has_lane(first, l) ? std::fmin(a[l], b[l]) : std::fmax(a[l], b[l]);
    return has_lane(first, l) ? a[l] : b[l];
  }));
}

void special_function(Execution& x) {
  // These give a first guess for a double, from its upper half.
  if (x.has("RCP64H") || x.has("RSQ64H")) {
    return x.map<float>([&](float upper) {
      const auto value =
          std::bit_cast<double>(std::uint64_t{std::bit_cast<std::uint32_t>(upper)} << 32);
      const double result = 1 / (x.has("RSQ64H") ? std::sqrt(value) : value);
      return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(result) >> 32);
    });
  }
  constexpr double kTurn = 2 * std::numbers::pi;  // The hardware takes an angle in whole turns.
  const auto apply = [&](auto function) {
    x.map<float>([&](float a) { return static_cast<float>(function(a)); });
  };
  if (x.has("RCP")) return apply([](float a) { return 1 / a; });
  if (x.has("RSQ")) return apply([](double a) { return 1 / std::sqrt(a); });
  if (x.has("SQRT")) return apply([](float a) { return std::sqrt(a); });
  if (x.has("EX2")) return apply([](float a) { return std::exp2(a); });
  if (x.has("LG2")) return apply([](float a) { return std::log2(a); });
  if (x.has("SIN")) return apply([](float a) { return std::sin(kTurn * a); });
  if (x.has("COS")) return apply([](float a) { return std::cos(kTurn * a); });
  apply([](float a) { return std::tanh(a); });
}

}  // namespace

void round_as_asked(const Execution& x, const Lanes<double>& exact, Lanes<float>& nearest) {
  for (int lane = 0; lane < kLanes; ++lane) {
    float& value = nearest[lane];
    const bool down = x.has("RM") || (x.has("RZ") && value > 0),
               up = x.has("RP") || (x.has("RZ") && value < 0);
    if ((down && value > exact[lane]) || (up && value < exact[lane]))
      value = std::nextafter(value, down ? -INFINITY : INFINITY);
    if (x.has("SAT")) value = std::fmin(std::fmax(value, 0.0F), 1.0F);
  }
}

const std::vector<Opcode>& float_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "FADD", .unit = kFloat, .run = vectorised<add>(), .flops = 1},
      {.name = "FMUL", .unit = kFloat, .run = vectorised<multiply>(), .flops = 1},
      {.name = "FFMA", .unit = kFloat, .run = vectorised<multiply_add>(), .flops = 2},
      {.name = "FSETP",
       .unit = kLogic,
       .output_registers = 0,
       .output_predicates = 2,
       .run = compare<float>},
      {.name = "FSET", .unit = kLogic, .run = compare_to_number},
      {.name = "FSEL", .unit = kLogic, .run = choose<false>},
      {.name = "FMNMX", .unit = kLogic, .run = choose<true>},
      // FCHK asks whether a division needs the slow subroutine. The replay always says no.
      {.name = "FCHK",
       .unit = kSpecial,
       .output_registers = 0,
       .output_predicates = 1,
       .run = [](Execution& x) { x.write_predicate(0, 0); }},
      {.name = "MUFU", .unit = kSpecial, .run = special_function, .flops = 1},
      {.name = "DADD",
       .unit = kDouble,
       .run = [](Execution& x) { x.map<double, double>(std::plus()); },
       .flops = 1},
      {.name = "DMUL",
       .unit = kDouble,
       .run = [](Execution& x) { x.map<double, double>(std::multiplies()); },
       .flops = 1},
      {.name = "DFMA",
       .unit = kDouble,
       .run = [](Execution& x) { x.map<double, double, double>(::fma); },
       .flops = 2},
      {.name = "DSETP",
       .unit = kDouble,
       .output_registers = 0,
       .output_predicates = 2,
       .run = compare<double>},
  };
  return opcodes;
}

}  // namespace course::sim::sass
