// This file writes the text that --estimate prints for each launch, and the table of all launches.

#include "common/simulator/report/estimate_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/simulator/report/text.hpp"
#include "common/support/text.hpp"

namespace course::sim {

std::string_view to_string(Limiter limiter) {
  // The names are in the order of Limiter.
  constexpr std::array kNames = {
      "DRAM",       "L2 cache",     "L1 cache", "shared memory", "constant memory", "instructions",
      "slow maths", "tensor cores", "atomics",  "latency",       "starting blocks", "the launch"};
  return kNames.at(static_cast<std::size_t>(limiter));
}

std::string about(double ms, bool is_lower_bound) {
  return fmt::format("{} {} ms", is_lower_bound ? "more than" : "about", two_digits(ms));
}

std::string on_gpu(const Gpu& gpu) {
  return fmt::format("on {}{}", gpu.title, gpu.validated ? "" : " (not validated)");
}

std::string describe_occupancy(const LaunchCounters& launch) {
  const Occupancy& fit = launch.occupancy;
  return fmt::format("{}: {} block{} an SM, occupancy {:.3g}%{}", describe(launch.resources),
                     fit.blocks, fit.blocks == 1 ? "" : "s", fit.percent,
                     fit.percent == 100 ? "" : fmt::format(", limited by {}", fit.limit));
}

std::string occupancy_cell(const LaunchCounters& launch) {
  return launch.resources.registers ? fmt::format("{:.3g}%", launch.occupancy.percent) : "";
}

std::vector<std::string> things_to_try(const Estimate& estimate) {
  if (estimate.advice.empty()) return {"nothing here, since this kernel is given."};
  if (estimate.remedies.empty()) return {estimate.advice};
  std::vector<std::string> things;
  things.reserve(estimate.remedies.size());
  for (const Remedy& remedy : estimate.remedies)
    things.push_back(fmt::format("{} That would give {}.", remedy.advice, about(remedy.ms)));
  return things;
}

std::string describe_estimate(const LaunchCounters& launch) {
  constexpr int kLabel = 17, kLongestBar = 24;  // These widths are in characters.
  if (!launch.estimate) {
    return wrap(fmt::format("{}{}: no estimate, because {}", launch.kernel, launch.shape,
                            launch.not_replayed),
                "    ") +
           '\n';
  }
  const Estimate& estimate = *launch.estimate;
  const auto labelled = [&](std::string_view label, const std::string& words) {
    return wrap(fmt::format("  {:{}}{}", label, kLabel, words), std::string(kLabel + 2, ' ')) +
           '\n';
  };
  const Floor& highest = estimate.floors.front();
  std::string text =
      fmt::format("{}{}: {} {}, estimated\n", launch.kernel, launch.shape,
                  about(estimate.ms, estimate.is_lower_bound), on_gpu(*estimate.gpu));
  text +=
      labelled("held back by", fmt::format("{}: {}", to_string(highest.limiter), estimate.reason));
  for (const char* label = "what to try"; const std::string& thing : things_to_try(estimate))
    text += labelled(std::exchange(label, "or"), thing);
  for (const Floor& floor : estimate.floors) {
    const auto length = static_cast<int>(std::lround(kLongestBar * floor.ms / highest.ms));
    if (length == 0 && floor.limiter != Limiter::kDram && floor.limiter != Limiter::kInstructions)
      continue;
    const std::string row = fmt::format(
        "  {:{}}{:█<{}}{:{}} {:>7} ms  {}", to_string(floor.limiter), kLabel, "", length, "",
        kLongestBar - length, two_digits(floor.ms), floor.where.line ? place_of(floor) : "");
    text += "  " + trim(row) + '\n';
  }
  text += wrap("  " + describe_occupancy(launch), "    ") + '\n';
  if (estimate.cold_ms > 1.2 * estimate.ms) {
    text += labelled(
        "warm cache",
        fmt::format("earlier launches have left its data in L2. Without that, it would take {}.",
                    about(estimate.cold_ms)));
  }
  for (const std::string& doubt : estimate.doubts) text += labelled("unsure", doubt);
  return text;
}

// Two times count as alike if they differ by less than about 20%.
bool are_alike(const LaunchCounters& a, const LaunchCounters& b) {
  return a.kernel == b.kernel && a.shape == b.shape && a.code == b.code &&
         a.estimate.has_value() == b.estimate.has_value() &&
         (!a.estimate || std::abs(std::log(a.estimate->ms / b.estimate->ms)) < 0.2);
}

std::vector<LaunchGroup> group_launches(const std::vector<LaunchCounters>& launches) {
  std::vector<LaunchGroup> groups;
  for (const LaunchCounters& launch : launches) {
    auto group = std::ranges::find_if(
        groups, [&](const LaunchGroup& g) { return are_alike(*g.first, launch); });
    if (group == groups.end()) group = groups.insert(group, {&launch, 0, 0});
    ++group->count;
    group->ms += launch.estimate ? launch.estimate->ms : 0;
  }
  return groups;
}

const LaunchCounters* slowest(const Report& report) {
  const std::vector<LaunchGroup> groups = group_launches(report.launches);
  const auto group = std::ranges::max_element(groups, {}, &LaunchGroup::ms);
  return group == groups.end() || !group->first->estimate ? nullptr : group->first;
}

Table estimate_table(const std::vector<LaunchCounters>& launches) {
  Table table{{"first", "kernel", "launches", "estimated ms, each", "in all", "held back by",
               "occupancy", "note"}};
  for (const auto& [first, count, ms] : group_launches(launches)) {
    const std::string number = std::to_string(first - launches.data() + 1);
    if (!first->estimate && !first->not_replayed.empty()) {
      table.rows.push_back({number, first->kernel + first->shape, with_commas(count), "", "", "",
                            occupancy_cell(*first), "no estimate"});
    }
    if (!first->estimate) continue;
    const Estimate& estimate = *first->estimate;
    table.rows.push_back(
        {number, first->kernel + first->shape, with_commas(count),
         (estimate.is_lower_bound ? ">" : "") + two_digits(ms / static_cast<double>(count)),
         count > 1 ? two_digits(ms) : "", std::string(to_string(estimate.floors.front().limiter)),
         occupancy_cell(*first), estimate.doubts.empty() ? "" : "unsure"});
  }
  return table;
}

}  // namespace course::sim
