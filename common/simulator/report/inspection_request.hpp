#pragma once

// This file parses the texts of an inspection's options into numbers and expressions.

#include <array>
#include <optional>

#include "common/simulator/compiler/source_line.hpp"
#include "common/simulator/report/inspection.hpp"

namespace course::sim {

// Shown::show has this value if the outcome belongs to a playback, and not to a --show.
inline constexpr std::size_t kForPlayback = SIZE_MAX;

struct ShowRequest {
  SourceLine where;  // The file may be the end of a path, or empty.
  std::vector<std::string> expressions;
};

struct NumberRange {
  std::uint64_t first = 0, last = UINT64_MAX;

  bool contains(std::uint64_t number) const { return first <= number && number <= last; }
};

// A Selection is some threads of a block, or one block of a grid. The user gives either their
// numbers or their coordinates.
struct Selection {
  NumberRange numbers = {};
  std::optional<std::array<std::uint64_t, 3>> coordinates = {};

  // The result is empty if none of them lies in a block or a grid of that size.
  std::optional<NumberRange> within(const std::array<std::uint64_t, 3>& size) const;
};

struct InspectionRequest {
  std::vector<ShowRequest> shows;
  std::optional<Selection> block, threads;
  std::optional<NumberRange> visits;
  std::optional<std::uint64_t> launch;
};

// A malformed option throws InputError.
InspectionRequest read_request(const InspectionOptions& options);

}  // namespace course::sim
