#pragma once

// A Record is the result of one step at one size, and one row of a CSV file. The tables that a run
// prints, the plots and the lessons' tables are all made from records.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/support/table.hpp"

namespace course {

enum class Status {
  kCorrect,
  kExtrapolated,  // The step was checked and timed on its first rows only.
  kWrong,
  kSkipped,
};

struct Record {
  std::string chapter, step;
  std::string problem;  // This is the table's name and the size: "matrix 8192x8192".
  std::string device;
  std::optional<double> ms = {}, rate = {};
  std::string unit = {}, baseline = {};
  // This is the baseline's time divided by the step's, from the same run.
  std::optional<double> ratio = {};
  std::optional<double> error = {};
  Status status = Status::kCorrect;
  std::optional<std::size_t> workspace = {};  // This counts bytes.
  // The lessons do not show this Timing::spread, so it is not read back from a CSV file.
  std::optional<double> spread = {};
  std::string why_skipped = {};
  std::string code = {};    // This is the fingerprint of the step's source.
  std::string method = {};  // This is the algorithm that a baseline chose.
  std::string versions = {};
  // Only the simulator sets these. The limiter is the resource that holds the step back.
  std::string estimated_ms = {}, estimated_for = {}, limiter = {};
};

using Records = std::vector<Record>;

std::string to_csv(const Records& records);
Records records_from_csv(std::string_view csv);

Records of_problem(const Records& records, std::string_view problem);
// The text names the devices on which some step was timed.
std::string devices_of(const Records& records);

// These four functions give a table's cells. The first returns "yes", "NO" or "skipped".
std::string describe_correctness(const Record& record);
std::string describe_rate(const Record& record);
std::string describe_error(const Record& record);
std::string describe_workspace(const Record& record);

// This table has a row for each step. All the records must be of one problem.
Table timing_table(const Records& records, bool with_error = false);

// This table compares the same steps at several sizes. It has a row for each size, with each step's
// time, ratio to the baseline and workspace. The last row has the geometric means of the ratios.
Table summary_table(const Records& records);

}  // namespace course
