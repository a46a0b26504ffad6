#pragma once

// Single counters in words, for advice and for reports.

#include <string>
#include <string_view>

#include "common/simulator/estimate/counters.hpp"

namespace course::sim {

std::string_view to_string(Operation operation);  // "global load"

// "tiled.cu:19", or "tile.cuh:5 (called from tiled.cu:19)".
std::string describe_place(const SourceLine& where, const CallStack& called_from);
std::string place_of(const auto& counted) {
  return describe_place(counted.where, counted.called_from);
}

// "12.5%" and "32-way" or "none", and nothing where there was no request.
std::string describe_efficiency(const Cost& cost);
std::string describe_conflicts(const Cost& cost);

std::string describe_lanes(const LineSteps& line);  // "4 of 32 lanes are active"
std::string two_digits(double ms);                  // "0.33", "1200"

}  // namespace course::sim
