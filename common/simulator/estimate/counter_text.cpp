// This file formats single counters, places and times.

#include "common/simulator/estimate/counter_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/support/text.hpp"

namespace course::sim {

std::string_view to_string(Operation operation) {
  // The names are in the order of Operation.
  constexpr std::array kNames = {"global load",  "global store",  "shared load",
                                 "shared store", "global atomic", "shared atomic"};
  return kNames.at(static_cast<std::size_t>(operation));
}

// In a long chain of calls, the first and the last say most.
std::string describe_place(const SourceLine& where, const CallStack& called_from) {
  if (called_from.empty()) return to_string(where);
  const bool has_two = called_from.front() != called_from.back();
  return fmt::format("{} (called from {}{})", to_string(where), to_string(called_from.back()),
                     has_two ? " through " + to_string(called_from.front()) : "");
}

std::string describe_efficiency(const Cost& cost) {
  return cost.requests ? three_digits(100 * cost.efficiency()) + "%" : "";
}

std::string describe_conflicts(const Cost& cost) {
  if (cost.requests == 0) return "";
  return cost.transactions == cost.needed ? "none"
                                          : fmt::format("{:.3g}-way", cost.conflict_degree());
}

std::string describe_lanes(const LineSteps& line) {
  return fmt::format("{:.3g} of {} lanes are active", kLanes * (1 - line.divergence()), kLanes);
}

std::string two_digits(double ms) {
  const double rounded = std::stod(fmt::format("{:.1e}", ms));
  return fmt::format(
      "{:.{}f}", rounded,
      ms > 0 ? std::max(0, 1 - static_cast<int>(std::floor(std::log10(rounded)))) : 0);
}

}  // namespace course::sim
