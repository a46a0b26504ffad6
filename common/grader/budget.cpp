// This file lists the counters that a budget can limit, and computes each from a run's report.

#include "common/grader/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <sstream>

#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

using sim::LaunchCounters, sim::Operation;

// This struct wraps the report of one run, with helpers that combine a counter over all launches.
struct CountedRun {
  const sim::Report& report;
  double outputs;

  sim::Cost of(Operation operation) const { return total(report, operation); }
  double sum(auto value) const {
    double total = 0;
    for (const LaunchCounters& launch : report.launches) total += std::invoke(value, launch);
    return total;
  }
  double most(auto value) const {
    double most = 0;
    for (const LaunchCounters& launch : report.launches)
      most = std::max<double>(most, std::invoke(value, launch));
    return most;
  }
};

// parallelism() returns how many threads share the work. That is the number of all accesses to
// global memory, divided by the accesses of each launch's busiest thread.
double parallelism(const CountedRun& run) {
  return run.sum(&LaunchCounters::accesses) /
         std::max(1.0, run.sum(&LaunchCounters::most_accesses));
}

// unmerged_shared_loads() counts the loads from shared memory. A load that the compiler removes is
// not counted. It loads that the compiler merges into one wide load are still counted one by one.
double unmerged_shared_loads(const CountedRun& run) {
  const sim::Cost loads = run.of(Operation::kSharedLoad);
  const bool is_compiled =
      run.most([](const auto& launch) { return launch.as_written.has_value(); }) > 0;
  return static_cast<double>(is_compiled ? loads.words : loads.requests);
}

double lowest_occupancy(const CountedRun& run) {
  return 100 - run.most([](const LaunchCounters& launch) {
    return 100 - occupancy(sim::gpu_named(), launch.resources, launch.block_threads).percent;
  });
}

double local_bytes(const CountedRun& run) {
  return run.most([](const auto& launch) { return launch.resources.stack_bytes; });
}

struct Counter {
  std::string_view name, description;
  double (*value)(const CountedRun&);
  // If this text is set, a budget of ">= 1" is shown as this text with "yes" or "no".
  std::string_view yes_no_label = {};
};

// This is also the order of the columns in a CSV file of marks, so add a new counter at the end.
constexpr std::array<Counter, 26> kCounters = {{
    {"load_efficiency", "load efficiency in %",
     [](const CountedRun& run) { return 100 * run.of(Operation::kGlobalLoad).efficiency(); }},
    {"store_efficiency", "store efficiency in %",
     [](const CountedRun& run) { return 100 * run.of(Operation::kGlobalStore).efficiency(); }},
    {"bytes_per_output", "bytes moved per output",
     [](const CountedRun& run) { return bytes_moved(run.report) / run.outputs; }},
    {"bytes_per_load", "bytes per global load request",
     [](const CountedRun& run) {
       const sim::Cost loads = run.of(Operation::kGlobalLoad);
       return 1.0 * loads.needed / std::max<double>(1, loads.requests);
     }},
    {"shared_loads", "shared load requests",
     [](const CountedRun& run) { return 1.0 * run.of(Operation::kSharedLoad).requests; },
     "reads from shared memory"},
    {"shared_loads_per_output", "shared load requests per output",
     [](const CountedRun& run) { return unmerged_shared_loads(run) / run.outputs; }},
    {"conflict_degree", "degree of bank conflicts",
     [](const CountedRun& run) {
       return std::max(run.of(Operation::kSharedLoad).conflict_degree(),
                       run.of(Operation::kSharedStore).conflict_degree());
     }},
    {"parallelism", "threads that share the work", parallelism},
    {"cache_lines_per_output", "cache lines fetched per output",
     [](const CountedRun& run) { return run.report.host_cache_misses / run.outputs; }},
    {"tensor_work_per_output", "multiply-adds on tensor cores per output",
     [](const CountedRun& run) { return run.report.tensor_multiply_adds / run.outputs; }},
    {"launches", "launches",
     [](const CountedRun& run) { return 1.0 * run.report.launches.size(); }},
    {"threads", "threads launched",
     [](const CountedRun& run) {
       return run.sum([](const auto& launch) { return launch.blocks * launch.block_threads; });
     }},
    {"occupancy", "occupancy of an H100 in %", lowest_occupancy},
    {"idle_lanes", "idle lanes in %",
     [](const CountedRun& run) {
       return 100 * run.most([](const auto& launch) { return all_steps(launch).divergence(); });
     }},
    {"local_bytes", "bytes of local memory for each thread", local_bytes},
    {"load_conflict_degree", "degree of bank conflicts in loads",
     [](const CountedRun& run) { return run.of(Operation::kSharedLoad).conflict_degree(); }},
    {"overlap", "shared loads made while a copy is under way, in %",
     [](const CountedRun& run) {
       return 100 * run.sum(&LaunchCounters::shared_reads_beside_copies) /
              std::max(1.0, run.sum(&LaunchCounters::shared_reads));
     }},
    {"dp4as_per_output", "full __dp4a calls per output",
     [](const CountedRun& run) { return run.report.full_dp4as / run.outputs; }},
    {"stored_per_output", "bytes stored per output",
     [](const CountedRun& run) { return run.of(Operation::kGlobalStore).needed / run.outputs; }},
    {"atomics_in_a_row", "atomics on the busiest address",
     [](const CountedRun& run) { return run.most(&LaunchCounters::atomics_in_a_row); }},
    {"shared_atomics", "turns taken by atomics in shared memory",
     [](const CountedRun& run) { return 1.0 * run.of(Operation::kSharedAtomic).transactions; }},
    {"shared_bytes", "bytes of shared memory for each block",
     [](const CountedRun& run) {
       return run.most([](const auto& launch) { return launch.resources.shared_bytes; });
     }},
    {"ldmatrix_bytes_per_output", "bytes loaded by ldmatrix per output",
     [](const CountedRun& run) { return run.report.unit_work.ldmatrix_bytes / run.outputs; }},
    {"tma_bytes_per_output", "bytes loaded by TMA per output",
     [](const CountedRun& run) { return run.report.unit_work.tma_bytes / run.outputs; }},
    {"wgmma_work_per_output", "multiply-adds by wgmma per output",
     [](const CountedRun& run) { return run.report.unit_work.wgmma_multiply_adds / run.outputs; }},
    {"producer_bytes_per_output", "bytes that producer warps have TMA load, per output",
     [](const CountedRun& run) { return run.report.unit_work.producer_bytes / run.outputs; }},
}};

}  // namespace

Budget::Budget(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string name, relation;
  char colon = 0;
  if (!(words >> name >> relation >> limit_ >> colon) || colon != ':' ||
      (relation != "<=" && relation != ">=")) {
    throw InputError("the budget is malformed; write COUNTER <= LIMIT: ADVICE, or >=");
  }
  at_most_ = relation == "<=";
  std::getline(words >> std::ws, advice_);

  const std::vector<std::string> names = all_counters();
  counter_ = std::find(names.begin(), names.end(), name) - names.begin();
  if (counter_ == names.size()) {
    throw InputError(
        fmt::format("there is no counter '{}'; choose from {}", name, join(names, ", ")));
  }
}

std::vector<std::string> Budget::all_counters() {
  std::vector<std::string> names;
  names.reserve(kCounters.size());
  for (const Counter& counter : kCounters) names.emplace_back(counter.name);
  return names;
}

std::string Budget::counter() const { return std::string(kCounters.at(counter_).name); }

bool Budget::asks_for_parallelism() const {
  return kCounters.at(counter_).name == "parallelism" && !at_most_;
}

bool Budget::is_for_cpu() const { return kCounters.at(counter_).name == "cache_lines_per_output"; }

Budget::Reading Budget::read(const sim::Report& report, std::uint64_t outputs) const {
  const Reading compiled = read_one(report, outputs),
                written = read_one(as_written(report), outputs);
  return written.met && !compiled.met ? written : compiled;
}

Budget::Reading Budget::read_one(const sim::Report& report, std::uint64_t outputs) const {
  const Counter& counter = kCounters.at(counter_);
  const double value = counter.value({report, static_cast<double>(outputs)});
  const bool met = at_most_ ? value <= limit_ : value >= limit_;
  if (!counter.yes_no_label.empty() && !at_most_ && limit_ == 1) {
    return {met, fmt::format("{}: {}", counter.yes_no_label, met ? "yes" : "no"), value};
  }
  return {met,
          fmt::format("{}: {} (budget: at {} {:g})", counter.description, three_digits(value),
                      at_most_ ? "most" : "least", limit_),
          value};
}

}  // namespace course
