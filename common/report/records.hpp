#pragma once

// Results as they are stored. Live tables, plots and the lessons' tables are all made from these.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/support/table.hpp"

namespace course {

enum class Status {
  kCorrect,
  kExtrapolated,  // Right on its first rows, and timed on those.
  kWrong,
  kSkipped,
};

struct Record {
  std::string chapter, step;
  std::string problem;  // The table's name and the size: "matrix 8192x8192".
  std::string device;
  std::optional<double> ms = {}, rate = {};
  std::string unit = {}, baseline = {};
  std::optional<double> ratio = {};  // The baseline's time over the step's, in the same run.
  std::optional<double> error = {};
  Status status = Status::kCorrect;
  std::optional<std::size_t> workspace = {};  // In bytes.
  std::optional<double> spread = {};          // Lessons do not show it, so it is not read back.
  std::string why_skipped = {};
  std::string code = {};    // The fingerprint of the step's source.
  std::string method = {};  // That a baseline chose.
  std::string versions = {};
  std::string estimated_ms = {}, estimated_for = {}, limiter = {};  // On the simulator.
};

using Records = std::vector<Record>;

std::string to_csv(const Records& records);
Records records_from_csv(std::string_view csv);

Records of_problem(const Records& records, std::string_view problem);
std::string devices_of(const Records& records);  // Those that timed something.

// "yes", "NO" or "skipped".
std::string describe_correctness(const Record& record);
std::string describe_rate(const Record& record);
std::string describe_error(const Record& record);
std::string describe_workspace(const Record& record);

// For the records of one problem.
Table timing_table(const Records& records, bool with_error = false);

// For the records of one table at several sizes: a row for each size, with each step's time, share
// of the baseline and workspace, and then their geometric means.
Table summary_table(const Records& records);

}  // namespace course
