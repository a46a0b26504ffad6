#include "common/simulator/estimate/sampling.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace course::sim {

// Steps of the golden ratio never fall into a pattern with the rows of a grid.
Spread::Spread(std::uint64_t blocks)
    : blocks_(blocks),
      stride_(static_cast<std::uint64_t>(static_cast<double>(blocks) / std::numbers::phi)) {
  while (std::gcd(stride_, blocks_) != 1) ++stride_;
}

std::uint64_t Spread::operator[](std::uint64_t turn) const {
  return (blocks_ / 2 + turn * stride_) % blocks_;
}

int blocks_together(const Gpu& gpu, const Occupancy& occupancy, std::uint64_t blocks) {
  return static_cast<int>(
      std::clamp<std::uint64_t>(occupancy.blocks, 1, (blocks + gpu.sms - 1) / gpu.sms));
}

double estimate_by_replay(Replay& replay, const Gpu& gpu, unsigned threads, double effort,
                          bool finds_strays, LaunchCounters& launch) {
  constexpr std::uint64_t kPlenty = 1000, kEnoughIfAlike = 200;  // Of blocks.
  const std::uint64_t sms = gpu.sms, blocks = launch.blocks;
  const int on_an_sm = blocks_together(gpu, launch.occupancy, blocks);
  Evidence evidence;
  evidence.names = replay.names();

  Tally tally;
  Meter meter(gpu, launch.resources, on_an_sm);
  replay.watch(&tally, &meter);
  const Spread spread(blocks);
  std::uint64_t taken = 0;
  double least = INFINITY, most = 0;  // Of any block's effort.
  const auto wants_more = [&] {
    const bool look_alike = taken > 1 && most < 1.1 * least;
    return taken < std::min(blocks, look_alike ? kEnoughIfAlike : kPlenty) &&
           static_cast<double>(replay.effort()) < (look_alike ? 1 : 4) * effort;
  };
  do {
    const std::uint64_t before = replay.effort();
    meter.sample.cut_short =
        !replay.run_block(spread[taken++], static_cast<std::uint64_t>(kEffortForBlock));
    least = std::min(least, static_cast<double>(replay.effort() - before));
    most = std::max(most, static_cast<double>(replay.effort() - before));
  } while (wants_more());
  replay.stop_watching();
  evidence.spread = meter.finish();
  const double for_a_block = static_cast<double>(replay.effort()) / static_cast<double>(taken);

  // What neighbours share shows at once. The first block and the last show how far the arrays
  // reach.
  if (taken < blocks) {
    std::uint64_t wave = std::min(blocks, sms * on_an_sm);
    if (const auto whole = static_cast<std::uint64_t>(effort / most); whole >= sms)
      wave = std::min(wave, whole);
    wave = std::min(wave,
                    static_cast<std::uint64_t>(effort / std::min(most, 10.0 * threads + 1000)) + 1);
    const std::uint64_t for_each = static_cast<std::uint64_t>(effort) / wave + 1000;
    Meter together(gpu, launch.resources, on_an_sm);
    replay.watch(nullptr, &together);
    for (std::uint64_t block = 0; block < std::min(wave, blocks - 1); ++block)
      replay.run_block(block, for_each);
    // The last one is run to its end, since that is where a missing guard shows.
    replay.run_block(blocks - 1, finds_strays ? 2 * static_cast<std::uint64_t>(most) : for_each);
    replay.stop_watching();
    evidence.wave = together.finish();
  }

  tally.finish(evidence.names, launch, static_cast<double>(blocks) / static_cast<double>(taken));
  launch.estimate = estimate(gpu, launch, threads, evidence);
  return for_a_block;
}

}  // namespace course::sim
