#include "common/simulator/estimate/tally.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/simulator/memory/cost.hpp"

namespace course::sim {
namespace {

void keep_fuller(Request& example, const Request& candidate) {
  if (std::popcount(candidate.lanes) > std::popcount(example.lanes)) example = candidate;
}

}  // namespace

void Tally::add(Code code, const Request& request) {
  const std::uint64_t first_address = request.addresses[std::countr_zero(request.lanes)];
  Sum& sum = sums_[{code, request.operation, first_address >> Array::kOffsetBits}];
  sum.cost += cost_of(request);
  if (request.lanes != sum.example.lanes) keep_fuller(sum.example, request);
  for (int lane = 0; lane < kLanes && request.operation == Operation::kGlobalAtomic; ++lane) {
    if (request.has(lane)) ++atomics_[request.addresses[lane]];
  }
}

void Tally::add_steps(Code code, std::uint64_t steps, std::uint64_t lanes) {
  steps_[code].first += steps;
  steps_[code].second += lanes;
}

void Tally::finish(const Names& names, LaunchCounters& launch, double scale) const {
  const auto scaled = [=](std::uint64_t count) -> std::uint64_t {
    return std::llround(scale * static_cast<double>(count));
  };
  std::map<std::tuple<SourceLine, Operation, std::string>, LineCounters> lines;
  for (const auto& [site, sum] : sums_) {
    const auto& [code, operation, number] = site;
    const SourceLine where = names.line(code);
    const std::string array = names.array(number);
    LineCounters& line = lines[{where, operation, array}];
    line.where = where;
    line.array = array;
    line.cost += {scaled(sum.cost.requests), scaled(sum.cost.transactions), scaled(sum.cost.needed),
                  scaled(sum.cost.words)};
    keep_fuller(line.example, sum.example);
  }
  launch.lines.clear();
  for (auto& [key, line] : lines) {
    for (std::uint64_t& address : line.example.addresses) address %= 1ULL << Array::kOffsetBits;
    launch.lines.push_back(line);
  }

  std::map<SourceLine, LineSteps> steps;
  for (const auto& [code, count] : steps_) {
    const SourceLine where = names.line(code);
    LineSteps& line = steps.try_emplace(where, LineSteps{where}).first->second;
    line.steps += scaled(count.first);
    line.lanes += scaled(count.second);
  }
  launch.steps.clear();
  for (const auto& [where, line] : steps) launch.steps.push_back(line);

  launch.is_sampled = scale != 1;
  launch.atomics_in_a_row = 0;
  for (const auto& [address, count] : atomics_) {
    if (!launch.is_sampled) launch.atomics_in_a_row = std::max(launch.atomics_in_a_row, count);
  }
}

}  // namespace course::sim
