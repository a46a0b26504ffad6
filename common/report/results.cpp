// This file prints the results of one problem: times for the steps that were measured, and counters
// for those that were simulated.

#include "common/report/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/simulator.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// This function returns the seven cells from "requests" to "conflicts".
Table::Row counter_cells(const sim::Report& report, std::uint64_t outputs) {
  using sim::Operation;
  if (report.launches.empty()) return Table::Row(7);
  const sim::Cost loads = total(report, Operation::kGlobalLoad);
  const sim::Cost stores = total(report, Operation::kGlobalStore);
  const sim::Cost by_tma = total_by_tma(report);
  sim::Cost shared = total(report, Operation::kSharedLoad);
  sim::Cost shared_stores = total(report, Operation::kSharedStore);
  const sim::Cost worse =
      shared.conflict_degree() > shared_stores.conflict_degree() ? shared : shared_stores;
  shared += shared_stores;
  return {with_commas(loads.requests + stores.requests + by_tma.requests),
          with_commas(loads.transactions + stores.transactions + by_tma.transactions),
          describe_efficiency(loads),
          describe_efficiency(stores),
          three_digits(bytes_moved(report) / static_cast<double>(outputs)),
          shared.requests ? with_commas(shared.transactions) : "",
          describe_conflicts(worse)};
}

void print_counters(const Comparison& comparison, const std::vector<Result>& results) {
  Table table{{"step", "correct", "requests", "sectors", "load", "store", "bytes/out", "wavefronts",
               "conflicts", "error", "workspace"}};
  for (const auto& [step, outcome, record] : results) {
    Table::Row row = {record.step, describe_correctness(record)};
    const std::uint64_t outputs = comparison.problem.extents(outcome.shape).output.count;
    for (const std::string& cell : counter_cells(outcome.report, outputs)) row.push_back(cell);
    row.push_back(comparison.shows_error ? describe_error(record) : "");
    row.push_back(describe_workspace(record));
    table.rows.push_back(row);
  }
  fmt::print("{}", table.to_text());
}

}  // namespace

void print_results(const Comparison& comparison) {
  const std::vector<Result>& results = comparison.results;
  Records timed;
  std::vector<Result> simulated;
  for (const Result& result : results) {
    if (kSimulated && result.step->uses_gpu()) {
      simulated.push_back(result);
    } else {
      timed.push_back(result.record);
    }
  }
  const std::string size = comparison.problem.name_of(results.front().outcome.shape);
  if (!timed.empty()) {
    const std::string devices = devices_of(timed);
    print_heading(comparison.title, devices.empty() ? size : size + " on " + devices);
    fmt::print("{}", timing_table(timed, comparison.shows_error).to_text());
  }
  if (!simulated.empty()) {
    print_heading(comparison.title, size + " on the simulator");
    print_counters(comparison, simulated);
  }
  for (const auto& [step, outcome, record] : results) {
    if (!outcome.skipped) continue;
    fmt::print("{}\n", paint(fmt::format("  {} was skipped: {}", step->name, *outcome.skipped),
                             Colour::kFaint));
  }
}

}  // namespace course
