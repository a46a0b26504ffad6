#pragma once

// The options of an inspection, after they have been read.

#include <array>
#include <optional>

#include "common/simulator/compiler/source_line.hpp"
#include "common/simulator/report/inspection.hpp"

namespace course::sim {

// This stands in Shown::show when the outcome is that of a playback, and not of a --show.
inline constexpr std::size_t kForPlayback = SIZE_MAX;

struct ShowRequest {
  SourceLine where;  // The file may be the end of a path, or empty.
  std::vector<std::string> expressions;
};

struct NumberRange {
  std::uint64_t first = 0, last = UINT64_MAX;

  bool contains(std::uint64_t number) const { return first <= number && number <= last; }
};

// Some threads of a block, or a block of a grid. The user gives their numbers or their coordinates.
struct Selection {
  NumberRange numbers = {};
  std::optional<std::array<std::uint64_t, 3>> coordinates = {};

  // Returns nothing if none of them lies in a block or a grid of that size.
  std::optional<NumberRange> within(const std::array<std::uint64_t, 3>& size) const;
};

struct InspectionRequest {
  std::vector<ShowRequest> shows;
  std::optional<Selection> block, threads;
  std::optional<NumberRange> visits;
  std::optional<std::uint64_t> launch;
};

InspectionRequest read_request(const InspectionOptions& options);  // Throws InputError.

}  // namespace course::sim
