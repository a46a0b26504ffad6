// The instructions that work on floating-point numbers. Those for 16 bits are counted, but their
// results are not worked out.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {
namespace {

[[gnu::noinline]] void round_as_asked(const Execution& x, const Lanes<double>& exact,
                                      Lanes<float>& nearest) {
  for (int lane = 0; lane < kLanes; ++lane) {
    float& value = nearest[lane];
    const bool down = x.has("RM") || (x.has("RZ") && value > 0),
               up = x.has("RP") || (x.has("RZ") && value < 0);
    if ((down && value > exact[lane]) || (up && value < exact[lane]))
      value = std::nextafter(value, down ? -INFINITY : INFINITY);
    if (x.has("SAT")) value = std::fmin(std::fmax(value, 0.0F), 1.0F);
  }
}

void write_floats(Execution& x, const Lanes<double>& exact) {
  Lanes<float> rounded = for_lanes([&](int lane) { return static_cast<float>(exact[lane]); });
  if (x.instruction.modifiers.any()) round_as_asked(x, exact, rounded);
  x.write(rounded);
}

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

// A U after the relation lets a NaN pass too.
template <class T>
Mask relation(const Execution& x) {
  const Lanes<T> a = x.in<T>(0), b = x.in<T>(1);
  const Mask less = lanes_where([&](int lane) { return a[lane] < b[lane]; });
  const Mask equal = lanes_where([&](int lane) { return a[lane] == b[lane]; });
  const Mask more = lanes_where([&](int lane) { return a[lane] > b[lane]; });
  if (x.has("LT") || x.has("MIN")) return less;
  if (x.has("GT") || x.has("MAX")) return more;
  if (x.has("EQ")) return equal;
  if (x.has("LE")) return less | equal;
  if (x.has("GE")) return more | equal;
  if (x.has("NE")) return less | more;
  if (x.has("NUM")) return less | equal | more;
  if (x.has("GEU")) return ~less;
  if (x.has("LEU")) return ~more;
  if (x.has("NEU")) return ~equal;
  if (x.has("GTU")) return ~(less | equal);
  if (x.has("LTU")) return ~(more | equal);
  return x.has("EQU") ? ~(less | more) : ~(less | equal | more);
}

template <class T>
void compare(Execution& x) {
  x.write_comparison(relation<T>(x), 2);
  if (x.has("MIN") || x.has("MAX")) x.write_predicate(1, 0);  // It would say that both are NaN.
}

void compare_to_number(Execution& x) {
  const Mask result = x.combine(relation<float>(x), 2);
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
  if (x.has("RCP64H") || x.has("RSQ64H")) {  // A first guess, from and to a double's upper half.
    return x.map<float>([&](float upper) {
      const auto value =
          std::bit_cast<double>(std::uint64_t{std::bit_cast<std::uint32_t>(upper)} << 32);
      const double result = 1 / (x.has("RSQ64H") ? std::sqrt(value) : value);
      return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(result) >> 32);
    });
  }
  constexpr double kTurn = 2 * std::numbers::pi;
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

Lanes<double> whole_numbers(const Execution& x) {
  const Lanes<double> all =
      x.has("F64") ? x.in<double>(0)
                   : for_lanes([a = x.in<float>(0)](int lane) { return double{a[lane]}; });
  return for_lanes([&](int l) {
    return x.has("TRUNC")   ? std::trunc(all[l])
           : x.has("FLOOR") ? std::floor(all[l])
           : x.has("CEIL")  ? std::ceil(all[l])
                            : std::nearbyint(all[l]);
  });
}

void write_numbers(Execution& x, const Lanes<double>& exact) {
  if (x.has("F64")) return x.write(exact);
  if (!x.has("F16")) write_floats(x, exact);
}

// Calls `use` with a zero of the type of integer that the instruction names.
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
  if (x.has("F16")) return;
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

void convert(Execution& x) {
  if (!x.has("F32") || !x.has("F64")) return;
  if (x.instruction.widens) return x.map<float>([](double a) { return a; });
  write_floats(x, x.in<double>(0));
}

// The compiler also uses it to set a register, as 0 × 0 + a constant.
void multiply_add_halves(Execution& x) {
  const std::vector<Operand>& in = x.instruction.in;
  if (std::ranges::count(in, Operand::kValue, &Operand::kind) == std::ssize(in)) x.write(x.bits(2));
}

}  // namespace

const std::vector<Opcode>& float_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "FADD", .unit = kFloat, .run = vectorised<add>(), .flops = 1},
      {.name = "FMUL", .unit = kFloat, .run = vectorised<multiply>(), .flops = 1},
      {.name = "FFMA", .unit = kFloat, .run = vectorised<multiply_add>(), .flops = 2},
      {.name = "FSETP", .unit = kLogic, .registers = 0, .predicates = 2, .run = compare<float>},
      {.name = "FSET", .unit = kLogic, .run = compare_to_number},
      {.name = "FSEL", .unit = kLogic, .run = choose<false>},
      {.name = "FMNMX", .unit = kLogic, .run = choose<true>},
      // Is a division awkward?
      {.name = "FCHK",
       .unit = kSpecial,
       .registers = 0,
       .predicates = 1,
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
      {.name = "DSETP", .unit = kDouble, .registers = 0, .predicates = 2, .run = compare<double>},
      {.name = "FRND",
       .unit = kSpecial,
       .run = [](Execution& x) { write_numbers(x, whole_numbers(x)); }},
      {.name = "F2I", .unit = kSpecial, .run = to_integer},
      {.name = "I2F", .unit = kSpecial, .run = from_integer},
      {.name = "I2FP", .unit = kLogic, .run = from_integer},
      {.name = "F2F", .unit = kSpecial, .run = convert},
      {.name = "F2FP", .unit = kLogic},
      {.name = "F2IP", .unit = kLogic},
      {.name = "HFMA2", .unit = kMultiply, .run = multiply_add_halves},
      {.name = "HADD2", .unit = kMultiply},
      {.name = "HMUL2", .unit = kMultiply},
      {.name = "HMNMX2", .unit = kLogic},
      {.name = "HSET2", .unit = kMultiply},
      {.name = "HSETP2", .unit = kMultiply, .registers = 0, .predicates = 2},
      {.name = "HMMA", .unit = kTensor},
      {.name = "MOVM", .unit = kSpecial},
  };
  return opcodes;
}

}  // namespace course::sim::sass
