// This file writes the tables of --profile and --csv.

#include "common/simulator/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "common/simulator/report/estimate_text.hpp"
#include "common/support/text.hpp"

namespace course::sim {

std::string describe_no_findings(const Report& report) {
  std::uint64_t traced = 0, blocks = 0;
  for (const LaunchCounters& launch : report.launches) {
    traced += launch.traced_blocks.value_or(launch.blocks);
    blocks += launch.blocks;
  }
  if (traced == blocks) return "no findings";
  if (traced == 0) return "no findings, but no block was traced to its end";
  return fmt::format("no findings in the {} of {} blocks that were traced{}", with_commas(traced),
                     with_commas(blocks),
                     report.estimated_ms() > 0 ? ". A small size checks them all" : "");
}

Table access_table(const std::vector<LineCounters>& lines) {
  Table table{
      {"line", "access", "array", "requests", "sectors", "efficiency", "wavefronts", "conflicts"}};
  const auto add = [&](const std::string& line, Operation operation, const std::string& array,
                       const Cost& cost) {
    const bool global = is_global(operation), moves = global && !is_atomic(operation);
    const std::string transactions = with_commas(cost.transactions);
    table.rows.push_back({line, std::string(to_string(operation)), array,
                          with_commas(cost.requests), global ? transactions : "",
                          moves ? describe_efficiency(cost) : "", global ? "" : transactions,
                          moves ? "" : describe_conflicts(cost)});
  };
  std::map<Operation, std::pair<int, Cost>> totals;
  for (const LineCounters& line : lines) {
    add(place_of(line), line.example.operation, line.array, line.cost);
    ++totals[line.example.operation].first;
    totals[line.example.operation].second += line.cost;
  }
  for (const auto& [operation, sum] : totals) {
    if (sum.first > 1) add("all lines", operation, "", sum.second);
  }
  return table;
}

std::string profile(const LaunchCounters& launch) {
  std::string text = fmt::format("{}: {} moved", launch.kernel, as_bytes(bytes_moved(launch)));
  if (launch.outputs) {
    text += fmt::format(", {} bytes for each of {} outputs",
                        three_digits(bytes_moved(launch) / launch.outputs),
                        with_commas(launch.outputs));
  }
  if (const std::uint64_t turns = total(launch, Operation::kGlobalAtomic).transactions)
    text += fmt::format(", and {} turns of atomics", with_commas(turns));
  text += launch.is_sampled ? " (scaled up from a sample)\n" : "\n";
  if (!launch.lines.empty()) text += access_table(launch.lines).to_text();
  if (launch.bulk_requests > 0) {
    text +=
        fmt::format("  TMA: {} requests load {} and store {}\n", with_commas(launch.bulk_requests),
                    as_bytes(static_cast<double>(launch.bulk_load_bytes)),
                    as_bytes(static_cast<double>(launch.bulk_store_bytes)));
  }
  if (launch.atomics_in_a_row > 1)
    text += fmt::format("  atomics: {} wait for one another at one address\n",
                        with_commas(launch.atomics_in_a_row));
  if (const LineSteps* line = most_divergent(launch)) {
    text += fmt::format("  divergence: {}; at {}, {}\n", describe_lanes(all_steps(launch)),
                        place_of(*line), describe_lanes(*line));
  }
  if (launch.resources.registers > 0 && !launch.estimate)
    text += wrap("  " + describe_occupancy(launch), "    ") + '\n';
  if (!launch.not_replayed.empty())
    text +=
        wrap("  these are the counters of its PTX, because " + launch.not_replayed, "    ") + '\n';
  return text;
}

Table counter_table(const std::vector<LaunchCounters>& launches) {
  Table table{{"kernel", "gld_requests", "gld_sectors", "gst_requests", "gst_sectors",
               "shared_ld_wavefronts", "shared_st_wavefronts", "estimated_ms", "limiter",
               "registers", "occupancy", "instructions", "divergence", "atomic_turns",
               "shared_atomic_wavefronts", "unsure", "cold_ms"}};
  for (const LaunchCounters& launch : launches) {
    const auto count = [&](Operation operation, std::uint64_t Cost::*which = &Cost::transactions) {
      return std::to_string(total(launch, operation).*which);
    };
    const std::optional<Estimate>& estimate = launch.estimate;
    const int registers = launch.resources.registers;
    const LineSteps steps = all_steps(launch);
    table.rows.push_back({launch.kernel, count(Operation::kGlobalLoad, &Cost::requests),
                          count(Operation::kGlobalLoad),
                          count(Operation::kGlobalStore, &Cost::requests),
                          count(Operation::kGlobalStore), count(Operation::kSharedLoad),
                          count(Operation::kSharedStore), estimate ? two_digits(estimate->ms) : "",
                          std::string(estimate ? to_string(estimate->floors.front().limiter) : ""),
                          registers ? std::to_string(registers) : "",
                          registers ? fmt::format("{:.4g}", launch.occupancy.percent) : "",
                          launch.not_replayed.empty() ? std::to_string(steps.steps) : "",
                          fmt::format("{:.1f}", 100 * steps.divergence()),
                          count(Operation::kGlobalAtomic), count(Operation::kSharedAtomic),
                          estimate ? join(estimate->doubts, "; ") : launch.not_replayed,
                          estimate ? two_digits(estimate->cold_ms) : ""});
  }
  return table;
}

}  // namespace course::sim
