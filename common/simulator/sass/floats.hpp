#pragma once

// This file has the rounding and the comparisons that the instructions on floats, doubles and
// halves share.

#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {

// This function changes the nearest floats into those that the instruction's rounding modifiers ask
// for.
[[gnu::noinline]] void round_as_asked(const Execution& x, const Lanes<double>& exact,
                                      Lanes<float>& nearest);

inline void write_floats(Execution& x, const Lanes<double>& exact) {
  Lanes<float> rounded = for_lanes([&](int lane) { return static_cast<float>(exact[lane]); });
  if (x.instruction.modifiers.any()) round_as_asked(x, exact, rounded);
  x.write(rounded);
}

// The result has the lanes for which the comparison holds. A comparison whose name ends in U also
// holds if an operand is NaN.
template <class T>
Mask relation(const Execution& x, const Lanes<T>& a, const Lanes<T>& b) {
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

}  // namespace course::sim::sass
