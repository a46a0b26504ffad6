// This file follows each request through L1 and L2, and charges its cycles to the units that serve
// it.

#include "common/simulator/estimate/cache_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/memory/cost.hpp"

namespace course::sim {

namespace {

// The argument has a bit for each of a cache line's four sectors. The result has a bit for each of
// its two bursts.
unsigned bursts_of(unsigned sectors) { return (sectors & 3 ? 1 : 0) | (sectors & 12 ? 2 : 0); }

// Shared memory is taken out of L1, but about this much of L1 is always left.
constexpr double kLeastL1Bytes = 16e3;

// A slice of L2 makes one atomic in each cycle. Where L2 has two halves, a turn takes longer.
double cycles_for_atomic(const Gpu& gpu) {
  const bool has_halves = 1e6 * gpu.l2_megabytes < 0.75 * gpu.l2_bytes;
  return has_halves ? kAtomicCycles : 1;
}

}  // namespace

CacheModel::CacheModel(const Gpu& gpu, const Resources& needs, int blocks_on_an_sm,
                       int blocks_in_cluster, std::size_t instructions)
    : blocks_in_cluster_(blocks_in_cluster),
      request_cycles_(gpu.request_cycles * gpu.wavefronts),
      atomic_cycles_(cycles_for_atomic(gpu)),
      l1_bytes_(std::max(kLeastL1Bytes, 1024.0 * gpu.l1_kilobytes -
                                            blocks_on_an_sm * (1024.0 + needs.shared_bytes))),
      l1_share_(l1_bytes_ / blocks_on_an_sm),
      l2_share_(1e6 * gpu.l2_megabytes / gpu.sms / blocks_on_an_sm * blocks_in_cluster) {
  sample_.work.resize(instructions);
  demands_.resize(instructions);
}

CacheModel::L1Demand CacheModel::demand_of(const Request& request) {
  L1Demand demand{static_cast<double>(wavefronts_of(request))};
  if (!is_global(request.operation)) return demand;
  for_each_line(request, [&](std::uint64_t number, unsigned sectors, int bytes) {
    demand.lines.push_back({number - request.first_address() / kLineBytes, sectors, bytes});
  });
  return demand;
}

// This function looks up a cache line, and first drops from L1 what would have been evicted. A line
// that an earlier block used counts as new in this block's share of L2.
CacheModel::Line& CacheModel::use_line(std::uint64_t number) {
  Line& line = lines_[number];
  const bool is_own = line.block == sample_.blocks;
  if (l1_filled_ - line.in_l1.used_at > (is_own ? l1_share_ : l1_bytes_)) line.in_l1.pieces = 0;
  line.in_l1.used_at = l1_filled_;
  if (is_own) return line;
  line.block = sample_.blocks;
  line.arrives_at = 0;
  for (Side& side : line.sides) side.in_l2.pieces = side.by_block = 0;
  return line;
}

// This function brings the sectors into L1, and returns how many of them were missing.
int CacheModel::miss_l1(Line& line, unsigned sectors) {
  if (!line.in_l1.pieces) l1_filled_ += kLineBytes;
  const int missed = std::popcount(sectors & ~line.in_l1.pieces);
  line.in_l1.pieces |= sectors;
  return missed;
}

// This function charges L2's cycles for one request.
void CacheModel::use_l2(Usage& work, int sectors, bool stores, bool is_queued) {
  const double cycles = stores ? std::max(1 / kL2Writes, sectors / kL2WriteSectors)
                               : std::max(1 / kL2Reads, sectors / kL2ReadSectors);
  work[kL2] += cycles;
  if (stores) work[kStoresToL2] += cycles;
  if (!stores) sample_.l2_read_bytes += sectors * kSectorBytes;
  if (!is_queued) return;
  work[kQueuedL2] += cycles;
  work[kQueuedL2Link] += stores ? cycles : 1 / kL2Reads;
}

// This function counts the bursts that L2 has to fetch from DRAM, or has to write there.
void CacheModel::go_to_l2(Usage& work, Line& line, std::uint64_t number, unsigned sectors,
                          bool stores, bool is_copy) {
  const unsigned bursts = bursts_of(sectors);
  const auto bring = [&](std::uint8_t& held) {
    const int bytes = kDramBurstBytes * std::popcount(bursts & ~held);
    held |= bursts;
    return bytes;
  };
  Side& side = line.sides[stores];
  if (l2_filled_ - side.in_l2.used_at > l2_share_) side.in_l2.pieces = 0;
  const int fetched = bring(side.in_l2.pieces);
  side.in_l2.used_at = l2_filled_ += fetched;
  work[kDram] += fetched;

  const std::uint64_t address = number * kLineBytes;
  ArrayTraffic& traffic = sample_.arrays[{array_at(address), stores}];
  traffic.fetched += fetched;
  const int new_to_block = bring(side.by_block), new_to_all = bring(side.by_all);
  traffic.by_block += new_to_block;
  traffic.by_all += new_to_all;
  if (is_copy && !stores) {
    sample_.copied_by_block += new_to_block;
    sample_.copied_by_all += new_to_all;
  }
  traffic.low = std::min(traffic.low, address);
  traffic.high = std::max(traffic.high, address + kLineBytes);
}

void CacheModel::queue_atomics(Usage& work, const Request& request, bool is_of_floats) {
  for_each_sector(request, [&](std::uint64_t sector, int turns) {
    busy_slices_[sector * kSectorBytes / kL2SliceBytes] += turns * atomic_cycles_;
    if (is_of_floats) busy_sectors_[sector] += turns * kFloatAtomicCycles;
    work[kAtomics] += turns;
  });
}

CacheModel::Service CacheModel::serve(sass::InstructionIndex index, const Request& request,
                                      const Route& route, double now) {
  Usage& work = sample_.work[index];
  if (!demands_[index]) demands_[index] = std::make_unique<PatternCache<L1Demand>>();
  const auto& [wavefronts, line_uses] = demands_[index]->get(request, demand_of);
  if (!is_global(request.operation)) {
    const double cycles = route.is_to_other_block ? kClusterCycles * wavefronts : wavefronts;
    work[kShared] += std::max(cycles, request_cycles_);
    return {.delay = {(route.is_to_other_block ? kClusterLatency : kSharedLatency) + cycles}};
  }
  const bool is_atomic = request.operation == Operation::kGlobalAtomic;
  const bool stores = request.operation != Operation::kGlobalLoad;
  if (is_atomic) queue_atomics(work, request, route.is_of_floats);

  const double l2_before = work[kL2];
  double lines = 0, missed_sectors = 0, arrives_at = 0, asked = 0;
  for (const auto& [distance, sectors, bytes] : line_uses) {
    const std::uint64_t number = request.first_address() / kLineBytes + distance;
    Line& line = use_line(number);
    const int missed =
        route.skips_l1 || is_atomic ? std::popcount(sectors) : miss_l1(line, sectors);
    ++lines;
    asked += bytes;
    if (stores) {
      use_l2(work, std::popcount(sectors), true, false);
      go_to_l2(work, line, number, sectors, true, false);
    } else if (missed > 0) {
      use_l2(work, missed, false, route.is_copy);
      go_to_l2(work, line, number, sectors, false, route.is_copy);
      missed_sectors += missed;
      line.arrives_at = now + kDramLatency;
    } else if (counts_hits_as_shared) {
      const unsigned bursts = bursts_of(sectors) & ~line.sides[0].by_block;
      line.sides[0].by_block |= bursts;
      if (bursts)
        sample_.arrays[{array_at(number * kLineBytes), false}].by_block +=
            kDramBurstBytes * std::popcount(bursts);
    }
    arrives_at = std::max(arrives_at, is_atomic ? now + kDramLatency : line.arrives_at);
  }
  sample_.arrays[{array_at(request.first_address()), stores}].asked += asked;

  // A copy that passes L1 by is written straight to shared memory, and fills no line.
  const double filling = route.is_copy && route.skips_l1 ? 0 : missed_sectors / kL1MissedSectors;
  const double cycles = std::max({wavefronts, std::ceil(lines / kL1Lines), filling});
  work[kL1] += std::max(cycles, request_cycles_);
  if (route.is_local) {
    work[kLocalL1] += std::max(cycles, request_cycles_);
    work[kLocalL2] += work[kL2] - l2_before;
  }
  // The wait is shorter if another warp has asked for the line already.
  const double wait = std::min(arrives_at - now, kDramLatency);
  return {
      wait > kL1Latency ? Delay{wait + cycles, wait / kDramLatency} : Delay{kL1Latency + cycles},
      static_cast<int>(lines), stores && !route.is_local ? work[kL2] - l2_before : 0};
}

CacheModel::Service CacheModel::serve_in_bulk(sass::InstructionIndex index, std::uint64_t address,
                                              std::uint32_t bytes, bool stores) {
  Usage& work = sample_.work[index];
  for (std::uint64_t start = address, end = address + bytes; start < end;) {
    const std::uint64_t number = start / kLineBytes,
                        stop = std::min(end, (number + 1) * kLineBytes);
    const unsigned first = start % kLineBytes / kSectorBytes,
                   last = (stop - 1) % kLineBytes / kSectorBytes;
    const unsigned sectors = (2U << last) - (1U << first);
    use_l2(work, std::popcount(sectors), stores, true);
    go_to_l2(work, use_line(number), number, sectors, stores, true);
    start = stop;
  }
  sample_.arrays[{array_at(address), stores}].asked += bytes;
  return {.delay = {kDramLatency, 1}};
}

void CacheModel::end_cluster(const Delay& duration) {
  sample_.blocks += blocks_in_cluster_;
  for (int block = 0; block < blocks_in_cluster_; ++block)
    sample_.all_blocks = sample_.all_blocks + duration;
  sample_.longest_block = std::max(sample_.longest_block, duration);
}

Sample CacheModel::finish() {
  for (const auto* busy : {&busy_slices_, &busy_sectors_}) {
    for (const auto& [place, cycles] : *busy)
      sample_.atomic_cycles = std::max(sample_.atomic_cycles, cycles);
  }
  return std::move(sample_);
}

}  // namespace course::sim
