#pragma once

// When a result is wrong, a check shows the user the expected values. These helpers test that those
// values, and their places, are right.

#include <bit>
#include <cstring>

#include "common/harness/workbench.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

// This function stores a cell's value in an element, which is a float, a BF16, a byte or a pixel.
inline void store_cell(const Excerpt::Cell& cell, std::size_t bytes, std::byte* element) {
  const auto value = static_cast<float>(cell.value);
  if (!cell.hex.empty()) {
    for (std::size_t i = 0; i < bytes; ++i)
      element[i] = static_cast<std::byte>(std::stoi(cell.hex.substr(2 * i, 2), nullptr, 16));
  } else if (bytes == 1) {
    *element = static_cast<std::byte>(static_cast<int>(value));
  } else if (bytes == 2) {
    const auto rounded =
        // BF16 is the upper half of a float. Adding 0x8000 rounds it to the nearest.
        static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + 0x8000) >> 16);
    std::memcpy(element, &rounded, bytes);
  } else {
    std::memcpy(element, &value, bytes);
  }
}

inline int count_marks(const Excerpt& excerpt) {
  int marks = 0;
  for (const std::vector<Excerpt::Cell>& row : excerpt.cells) {
    for (const Excerpt::Cell& cell : row) marks += cell.is_wrong ? 1 : 0;
  }
  return marks;
}

// This function runs a step that at first writes nothing. After each run, the step also stores the
// value that the check showed as expected, at the place that the check named. The step ends up
// right only if what the check shows agrees with what it tests. The result is the last WrongOutput.
inline WrongOutput mend_entry_by_entry(const Problem& problem, const Shape& shape,
                                       std::size_t workspace_bytes = 0) {
  std::vector<WrongOutput> shown;
  const auto focus_of = [](const Excerpt& excerpt) {
    return excerpt.cells.at(excerpt.rows.focus - excerpt.rows.first)
        .at(excerpt.cols.focus - excerpt.cols.first);
  };
  const auto store_all = [&](const Operands& x) {
    for (const WrongOutput& wrong : shown) {
      const auto [is_in_workspace, offset] = wrong.location.value();
      store_cell(focus_of(wrong.expected.value()), wrong.bytes,
                 static_cast<std::byte*>(is_in_workspace ? x.workspace : x.output) + offset);
    }
  };
  const Step step{.name = "mender",
                  .where = kCpu,
                  .call = store_all,
                  .limits = {.any_element = true},
                  .workspace = [=](const Operands&) { return workspace_bytes; }};
  Workbench workbench(problem, shape, 1);
  const std::size_t entries = problem.extents(shape).output.count + workspace_bytes / sizeof(float);
  for (Verdict verdict; !(verdict = workbench.run(step, {}).verdict).correct();) {
    INFO(verdict.complaint);
    REQUIRE(shown.size() < entries);
    REQUIRE((verdict.wrong_output && verdict.wrong_output->location));
    shown.push_back(*verdict.wrong_output);
    REQUIRE(focus_of(shown.back().actual).is_wrong);
  }
  REQUIRE(!shown.empty());
  CHECK(count_marks(shown.back().actual) == 1);
  return shown.back();
}

}  // namespace course::testing
