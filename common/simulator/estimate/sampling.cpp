#include "common/simulator/estimate/sampling.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "common/simulator/estimate/meter.hpp"

namespace course::sim {
namespace {

// Block numbers that spread evenly over the grid, however many are taken. Each comes once. Steps of
// the golden ratio never fall into a pattern with the rows of a grid.
class GoldenSpread {
 public:
  explicit GoldenSpread(std::uint64_t blocks)
      : blocks_(blocks),
        stride_(static_cast<std::uint64_t>(static_cast<double>(blocks) / std::numbers::phi)) {
    while (std::gcd(stride_, blocks_) != 1) ++stride_;
  }
  std::uint64_t operator[](std::uint64_t turn) const {
    return (blocks_ / 2 + turn * stride_) % blocks_;
  }

 private:
  std::uint64_t blocks_, stride_;
};

// How many of a launch's blocks share an SM.
int blocks_together(const Gpu& gpu, const LaunchCounters& launch) {
  return static_cast<int>(std::clamp<std::uint64_t>(launch.occupancy.blocks, 1,
                                                    (launch.blocks + gpu.sms - 1) / gpu.sms));
}

}  // namespace

void estimate_by_replay(sass::Replay& replay, const Names& names, const Gpu& gpu, double effort,
                        bool finds_strays, LaunchCounters& launch) {
  const unsigned threads = launch.block_threads;
  const std::size_t instructions = replay.launch().kernel.sass->size();
  constexpr std::uint64_t kPlenty = 1000, kEnoughIfAlike = 200;  // Of blocks.
  const std::uint64_t sms = gpu.sms, blocks = launch.blocks;
  const int on_an_sm = blocks_together(gpu, launch);
  Evidence evidence;
  evidence.names = names;

  Tally tally;
  Meter meter(gpu, launch.resources, on_an_sm, instructions);
  replay.watch(&tally, &meter);
  const GoldenSpread spread(blocks);
  std::uint64_t taken = 0;
  double least = INFINITY, most = 0;  // Of any block's effort.
  const auto wants_more = [&] {
    const bool look_alike = taken > 1 && most < 1.1 * least;
    return taken < std::min(blocks, look_alike ? kEnoughIfAlike : kPlenty) &&
           static_cast<double>(replay.effort()) < (look_alike ? 1 : 4) * effort;
  };
  bool cut_short = false;
  do {
    const std::uint64_t before = replay.effort();
    cut_short = !replay.run_block(spread[taken++], static_cast<std::uint64_t>(kEffortForBlock));
    least = std::min(least, static_cast<double>(replay.effort() - before));
    most = std::max(most, static_cast<double>(replay.effort() - before));
  } while (wants_more());
  replay.stop_watching();
  evidence.spread = meter.finish();
  evidence.spread.cut_short = cut_short;
  evidence.spread.depends_on_data = replay.depends_on_data();

  // What neighbours share shows at once. The first block and the last show how far the arrays
  // reach.
  if (taken < blocks) {
    std::uint64_t wave = std::min(blocks, sms * on_an_sm);
    if (const auto whole = static_cast<std::uint64_t>(effort / most); whole >= sms)
      wave = std::min(wave, whole);
    wave = std::min(wave,
                    static_cast<std::uint64_t>(effort / std::min(most, 10.0 * threads + 1000)) + 1);
    const std::uint64_t for_each = static_cast<std::uint64_t>(effort) / wave + 1000;
    Meter together(gpu, launch.resources, on_an_sm, instructions);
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
}

}  // namespace course::sim
