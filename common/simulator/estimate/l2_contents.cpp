// This file keeps a list of the ranges that are in L2, and works out each launch's DRAM traffic
// from it.

#include "common/simulator/estimate/l2_contents.hpp"

#include <algorithm>

#include "common/simulator/gpus/rates.hpp"

namespace course::sim {
namespace {

double distinct_bytes(const Flow& flow) { return std::min(flow.fetched, flow.extent); }

Address end_of(const Flow& flow) { return flow.start + static_cast<Address>(flow.extent); }

// An array that is both loaded and stored to takes its room only once.
double footprint_of(const std::vector<Flow>& flows) {
  double bytes = 0;
  for (const Flow& flow : flows) {
    const bool is_updated = std::ranges::any_of(flows, [&](const Flow& other) {
      return flow.stores && !other.stores && other.start == flow.start &&
             other.extent >= flow.extent;
    });
    if (!is_updated) bytes += distinct_bytes(flow);
  }
  return bytes;
}

}  // namespace

double L2Contents::bytes_held(const Flow& flow, bool only_stored) const {
  double bytes = 0;
  for (const Held& held : held_) {
    const Address start = std::max(held.start, flow.start), end = std::min(held.end, end_of(flow));
    if (start < end && (held.is_stored || !only_stored))
      bytes += held.density * static_cast<double>(end - start);
  }
  return bytes * distinct_bytes(flow) / flow.extent;
}

void L2Contents::keep(const Flow& flow, double capacity) {
  // The limit keeps a program of many small launches quick.
  constexpr std::size_t kMostRanges = 256;
  const Held latest{flow.start, end_of(flow), distinct_bytes(flow) / flow.extent,
                    flow.stores || bytes_held(flow, true) > 0};
  std::deque<Held> kept = {latest};
  double room = capacity - distinct_bytes(flow);
  const auto keep_part = [&](const Held& held, Address start, Address end) {
    if (start >= end) return;
    room -= held.density * static_cast<double>(end - start);
    if (room >= 0 && kept.size() < kMostRanges)
      kept.push_back({start, end, held.density, held.is_stored});
  };
  for (const Held& held : held_) {
    keep_part(held, held.start, std::min(held.end, latest.start));
    keep_part(held, std::max(held.start, latest.end), held.end);
  }
  held_ = std::move(kept);
}

Traffic L2Contents::run_launch(const std::vector<Flow>& flows) {
  const double for_reuse = 1e6 * gpu_->l2_megabytes, capacity = kL2KeptShare * gpu_->l2_bytes;
  // A launch that does not fit in L2 pushes the old contents out before it can use them.
  const bool fits = footprint_of(flows) <= capacity;
  if (!fits) held_.clear();

  Traffic traffic;
  double stored = 0;
  for (const Flow& flow : flows) {
    const double miss_rate = std::max(0.0, 1 - for_reuse / flow.extent);
    const double once = distinct_bytes(flow), bytes = once + miss_rate * (flow.fetched - once);
    traffic.needed += std::min(flow.asked, once);
    if (flow.stores) stored += bytes - bytes_held(flow, true);
    // A burst that is only partly stored to has to be read first. Stores that fill less than this
    // share of their bursts count as such.
    constexpr double kNearlyWhole = 0.75;
    const bool fills_gaps = flow.asked < kNearlyWhole * bytes;
    if (!flow.stores || fills_gaps) traffic.read += bytes - bytes_held(flow, false);
  }

  // The last stores stay in L2, until a later launch needs their room. They may take half of it.
  const double waiting = unwritten_ + stored;
  unwritten_ = std::min(fits ? waiting : stored, for_reuse / 2);
  traffic.written = waiting - unwritten_;
  // Writing back another launch's stores does not count as this launch's waste.
  traffic.needed += std::max(0.0, traffic.written - stored);

  for (const Flow& flow : flows) {
    if (fits && flow.start != 0) keep(flow, capacity);
  }
  return traffic;
}

}  // namespace course::sim
