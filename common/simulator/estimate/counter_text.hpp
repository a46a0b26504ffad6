#pragma once

// This file puts single counters into words, for advice and for reports.

#include <string>
#include <string_view>

#include "common/simulator/estimate/counters.hpp"

namespace course::sim {

std::string_view to_string(Operation operation);  // An example is "global load".

// The result is a text such as "tiled.cu:19" or "tile.cuh:5 (called from tiled.cu:19)".
std::string describe_place(const SourceLine& where, const CallStack& called_from);
std::string place_of(const auto& counted) {
  return describe_place(counted.where, counted.called_from);
}

// The first function gives a text such as "12.5%", and the second "32-way" or "none". Both texts
// are empty if there was no request.
std::string describe_efficiency(const Cost& cost);
std::string describe_conflicts(const Cost& cost);

std::string describe_lanes(const LineSteps& line);  // An example is "4 of 32 lanes are active".
std::string two_digits(double ms);                  // Examples are "0.33" and "1200".

}  // namespace course::sim
