// This file counts each thread's accesses, and the requests of each line, while the checks run.

#include "common/simulator/estimate/access_counter.hpp"

#include <algorithm>

namespace course::sim {

AccessCounter::AccessCounter(const Arrays& arrays, unsigned block_threads, bool counts_lines)
    : arrays_(arrays), warps_((block_threads + kLanes - 1) / kLanes), counts_lines_(counts_lines) {}

void AccessCounter::on_block_start(const BlockId& block) {
  if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
  blocks_[block.slot].assign(warps_, {});
}

void AccessCounter::on_block_end(const BlockId& block) {
  for (const WarpCounts& warp : blocks_[block.slot]) {
    for (const std::uint64_t alone : warp.by_lane) {
      accesses_ += warp.by_all_lanes + alone;
      most_accesses_ = std::max(most_accesses_, warp.by_all_lanes + alone);
    }
  }
}

void AccessCounter::on_access(const WarpAt& who, const Access& access) {
  const MemoryKind kind = access.region->kind;
  if (kind == MemoryKind::kLocal || kind == MemoryKind::kConstant) return;
  // The hardware does not count an asynchronous copy as a store to shared memory either.
  if (access.action == Action::kCopy) return count_copies(who, access.lanes, 1);

  WarpCounts& warp = blocks_[who.block.slot][who.warp];
  if (kind != MemoryKind::kShared && access.lanes == kAllLanes) {
    ++warp.by_all_lanes;
  } else if (kind != MemoryKind::kShared) {
    for (const int lane : EachLane(access.lanes)) ++warp.by_lane[lane];
  } else if (access.action == Action::kRead) {
    shared_reads_ += std::popcount(access.lanes);
    shared_reads_beside_copies_ += std::popcount(access.lanes & warp.lanes_with_copies);
  }
  if (counts_lines_) count_request(who.code, access);
}

void AccessCounter::on_copy_arrived(const WarpAt& who, const Access& copy) {
  count_copies(who, copy.lanes, -1);
}

void AccessCounter::count_copies(const WarpAt& who, Mask lanes, int change) {
  WarpCounts& warp = blocks_[who.block.slot][who.warp];
  for (const int lane : EachLane(lanes)) warp.copies_under_way[lane] += change;
  warp.lanes_with_copies = lanes_where([&](int lane) { return warp.copies_under_way[lane] > 0; });
}

void AccessCounter::count_request(Code code, const Access& access) {
  const Region& region = *access.region;
  const auto [index, is_new_code] = indices_.try_emplace(code, codes_.size());
  if (is_new_code) codes_.push_back(code);
  const auto [array, is_new_array] =
      array_numbers_.try_emplace({region.kind, region.start}, array_names_.size());
  if (is_new_array) array_names_.push_back(arrays_.named(region).name);

  const std::uint64_t start = start_of_array(array->second);
  tally_.count_request(
      index->second, {.operation = operation_of(access.action, region.kind == MemoryKind::kShared),
                      .width = access.width,
                      .lanes = access.lanes,
                      .addresses = for_lanes(
                          [&](int lane) -> std::uint64_t { return start + access.offset(lane); })});
}

void AccessCounter::finish(LaunchCounters& launch) const {
  launch.accesses = accesses_;
  launch.most_accesses = most_accesses_;
  launch.shared_reads = shared_reads_;
  launch.shared_reads_beside_copies = shared_reads_beside_copies_;
}

std::vector<LineCounters> AccessCounter::lines() const {
  const auto called_from = [this](sass::InstructionIndex index) {
    CallStack calls = users_lines(call_stack(codes_[index]));
    if (!calls.empty()) calls.erase(calls.begin());
    return calls;
  };
  return tally_.lines({[this](sass::InstructionIndex index) { return line_of(codes_[index]); },
                       called_from, [this](std::uint64_t number) { return array_names_[number]; }});
}

}  // namespace course::sim
