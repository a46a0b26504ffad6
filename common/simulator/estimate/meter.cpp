#include "common/simulator/estimate/meter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/memory/cost.hpp"

namespace course::sim {

Meter::Meter(const Gpu& gpu, const Resources& needs, int blocks_on_an_sm, std::size_t instructions)
    : l1_bytes_(std::max(
          16e3, 1024.0 * gpu.l1_kilobytes - blocks_on_an_sm * (1024.0 + needs.shared_bytes))),
      l1_share_(l1_bytes_ / blocks_on_an_sm),
      l2_share_(1e6 * gpu.l2_megabytes / gpu.sms / blocks_on_an_sm) {
  sample_.work.resize(instructions);
  demands_.resize(instructions);
}

Meter::Demand Meter::demand_of(const Request& request) {
  Demand demand{static_cast<double>(wavefronts_of(request))};
  if (!is_global(request.operation)) return demand;
  for_each_line(request, [&](std::uint64_t number, unsigned sectors, int bytes) {
    demand.lines.push_back({number - request.first_address() / kLineBytes, sectors, bytes});
  });
  return demand;
}

Meter::Line& Meter::use_line(std::uint64_t number) {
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

int Meter::miss_l1(Line& line, unsigned sectors) {
  if (!line.in_l1.pieces) l1_filled_ += kLineBytes;
  const int missed = std::popcount(sectors & ~line.in_l1.pieces);
  line.in_l1.pieces |= sectors;
  return missed;
}

void Meter::go_to_l2(Usage& work, Line& line, std::uint64_t number, unsigned sectors, bool stores) {
  const unsigned bursts = (sectors & 3 ? 1 : 0) | (sectors & 12 ? 2 : 0);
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
  Stream& stream = sample_.streams[{array_at(address), stores}];
  stream.fetched += fetched;
  stream.by_block += bring(side.by_block);
  stream.by_all += bring(side.by_all);
  stream.low = std::min(stream.low, address);
  stream.high = std::max(stream.high, address + kLineBytes);
}

void Meter::queue_atomics(Usage& work, const Request& request, bool is_of_floats) {
  for_each_sector(request, [&](std::uint64_t sector, int turns) {
    busy_slices_[sector * kSectorBytes / kL2SliceBytes] += turns * kAtomicCycles;
    if (is_of_floats) busy_sectors_[sector] += turns * kFloatAtomicCycles;
    work[kAtomics] += turns;
  });
}

Meter::Service Meter::serve(sass::InstructionIndex index, const Request& request,
                            const Route& route, double now) {
  Usage& work = sample_.work[index];
  if (!demands_[index]) demands_[index] = std::make_unique<PatternCache<Demand>>();
  const auto& [wavefronts, line_uses] = demands_[index]->get(request, demand_of);
  if (!is_global(request.operation)) {
    work[kShared] += wavefronts;
    return {.delay = {kSharedLatency + wavefronts}};
  }
  const bool is_atomic = request.operation == Operation::kGlobalAtomic;
  const bool stores = request.operation != Operation::kGlobalLoad;
  if (is_atomic) queue_atomics(work, request, route.is_of_floats);

  double lines = 0, missed_sectors = 0, arrives_at = 0, asked = 0;
  for (const auto& [distance, sectors, bytes] : line_uses) {
    const std::uint64_t number = request.first_address() / kLineBytes + distance;
    Line& line = use_line(number);
    const int missed =
        route.skips_l1 || is_atomic ? std::popcount(sectors) : miss_l1(line, sectors);
    ++lines;
    asked += bytes;
    if (stores) {
      work[kL2] += std::max(1 / kL2Writes, std::popcount(sectors) / kL2WriteSectors);
      go_to_l2(work, line, number, sectors, true);
    } else if (missed > 0) {
      work[kL2] += std::max(1 / kL2Reads, missed / kL2ReadSectors);
      go_to_l2(work, line, number, sectors, false);
      missed_sectors += missed;
      line.arrives_at = now + kDramLatency;
    }
    arrives_at = std::max(arrives_at, is_atomic ? now + kDramLatency : line.arrives_at);
  }
  sample_.streams[{array_at(request.first_address()), stores}].asked += asked;
  sample_.l2_read_bytes += missed_sectors * kSectorBytes;

  const double cycles =
      std::max({wavefronts, std::ceil(lines / kL1Lines), missed_sectors / kL1MissedSectors});
  work[kL1] += cycles;
  // The wait is shorter if another warp has asked already.
  const double wait = std::min(arrives_at - now, kDramLatency);
  return {
      wait > kL1Latency ? Delay{wait + cycles, wait / kDramLatency} : Delay{kL1Latency + cycles},
      static_cast<int>(lines)};
}

void Meter::end_block(const Delay& duration) {
  ++sample_.blocks;
  sample_.all_blocks = sample_.all_blocks + duration;
  sample_.longest_block = std::max(sample_.longest_block, duration);
}

Sample Meter::finish() {
  for (const auto* busy : {&busy_slices_, &busy_sectors_}) {
    for (const auto& [place, cycles] : *busy)
      sample_.atomic_cycles = std::max(sample_.atomic_cycles, cycles);
  }
  return std::move(sample_);
}

}  // namespace course::sim
