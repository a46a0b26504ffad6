// This file sums the costs of requests for each instruction, and then merges the instructions of
// each source line.

#include "common/simulator/estimate/tally.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "common/simulator/memory/cost.hpp"

namespace course::sim {
namespace {

void keep_fuller(Request& example, const Request& candidate) {
  if (std::popcount(candidate.lanes) > std::popcount(example.lanes)) example = candidate;
}

std::uint64_t scaled(std::uint64_t count, double scale) {
  return std::llround(scale * static_cast<double>(count));
}

}  // namespace

Tally::Sum& Tally::sum_for(sass::InstructionIndex index, const Request& request) {
  if (index >= sums_.size()) sums_.resize(index + 1);
  const std::uint64_t array = array_at(request.first_address());
  for (Sum& sum : sums_[index]) {
    if (sum.array == array && sum.example.operation == request.operation) return sum;
  }
  return sums_[index].emplace_back(Sum{array, request});
}

void Tally::count_request(sass::InstructionIndex index, const Request& request) {
  Sum& sum = sum_for(index, request);
  sum.cost += sum.costs.get(request, cost_of);
  if (request.lanes != sum.example.lanes) keep_fuller(sum.example, request);
  if (request.operation != Operation::kGlobalAtomic) return;
  for (const int lane : EachLane(request.lanes)) ++atomics_[request.addresses[lane]];
}

void Tally::count_runs(sass::InstructionIndex index, std::uint64_t runs, std::uint64_t lanes) {
  runs_.push_back({index, runs, lanes});
}

std::vector<LineCounters> Tally::lines(const Names& names, double scale) const {
  std::map<std::tuple<SourceLine, Operation, std::string>, std::pair<LineCounters, CostlyCalls>>
      by_line;
  for (sass::InstructionIndex index = 0; index < sums_.size(); ++index) {
    for (const auto& [number, example, cost, costs] : sums_[index]) {
      const SourceLine where = names.line(index);
      const std::string array = names.array(number);
      auto& [line, calls] = by_line[{where, example.operation, array}];
      calls.add(names.called_from(index), static_cast<double>(cost.transactions));
      line.where = where;
      line.array = array;
      line.cost += {scaled(cost.requests, scale), scaled(cost.transactions, scale),
                    scaled(cost.needed, scale), scaled(cost.words, scale)};
      keep_fuller(line.example, example);
    }
  }
  std::vector<LineCounters> all;
  for (auto& [key, counted] : by_line) {
    auto& [line, calls] = counted;
    line.called_from = calls.costliest();
    for (std::uint64_t& address : line.example.addresses) address %= start_of_array(1);
    all.push_back(line);
  }
  return all;
}

std::vector<LineSteps> Tally::steps(const Names& names, double scale) const {
  std::map<SourceLine, LineSteps> by_line;
  std::map<SourceLine, CostlyCalls> calls;
  for (const auto& [index, runs, lanes] : runs_) {
    const SourceLine where = names.line(index);
    LineSteps& line = by_line.try_emplace(where, LineSteps{where}).first->second;
    calls[where].add(names.called_from(index), static_cast<double>(runs));
    line.steps += scaled(runs, scale);
    line.lanes += scaled(lanes, scale);
  }
  std::vector<LineSteps> all;
  all.reserve(by_line.size());
  for (const auto& [where, line] : by_line)
    all.push_back({where, line.steps, line.lanes, calls[where].costliest()});
  return all;
}

void Tally::finish(const Names& names, LaunchCounters& launch, double scale) const {
  launch.lines = lines(names, scale);
  launch.steps = steps(names, scale);
  launch.bulk_requests = scaled(bulk_requests_, scale);
  launch.bulk_load_bytes = scaled(bulk_loaded_, scale);
  launch.bulk_store_bytes = scaled(bulk_stored_, scale);
  launch.is_sampled = scale != 1;
  launch.atomics_in_a_row = 0;
  for (const auto& [address, count] : atomics_) {
    if (!launch.is_sampled) launch.atomics_in_a_row = std::max(launch.atomics_in_a_row, count);
  }
}

}  // namespace course::sim
