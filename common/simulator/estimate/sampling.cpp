// This file takes the two samples of a launch: whole blocks from all over the grid, and the
// beginnings of the blocks that start together.

#include "common/simulator/estimate/sampling.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "common/simulator/estimate/cache_model.hpp"
#include "common/simulator/estimate/tally.hpp"

namespace course::sim {
namespace {

// GoldenSpread gives block numbers that spread evenly over the grid, however many are taken. Each
// number comes once. Steps of the golden ratio never fall into a pattern with the rows of a grid.
class GoldenSpread {
 public:
  explicit GoldenSpread(std::uint64_t blocks)
      : blocks_(blocks),
        stride_(static_cast<std::uint64_t>(static_cast<double>(blocks) / std::numbers::phi)) {
    while (std::gcd(stride_, blocks_) != 1) ++stride_;
  }
  std::uint64_t operator()(std::uint64_t turn) const {
    return (blocks_ / 2 + turn * stride_) % blocks_;
  }

 private:
  std::uint64_t blocks_, stride_;
};

// This many of the launch's blocks share an SM.
int blocks_together(const Gpu& gpu, const LaunchCounters& launch) {
  return static_cast<int>(std::clamp<std::uint64_t>(launch.occupancy.blocks, 1,
                                                    (launch.blocks + gpu.sms - 1) / gpu.sms));
}

// In a launch with clusters, the Sampler takes whole clusters wherever its comments say blocks.
class Sampler {
 public:
  Sampler(sass::Replay& replay, const Gpu& gpu, const LaunchCounters& launch, double effort)
      : replay_(replay), gpu_(gpu), launch_(launch), effort_(effort) {}

  // This function runs whole blocks until the effort is spent. Blocks that differ from one another
  // get more effort.
  Sample take(Tally& tally, const std::function<std::uint64_t(std::uint64_t turn)>& block_at) {
    // The mean of more blocks than this would not change an estimate's two digits.
    constexpr std::uint64_t kPlenty = 1000, kEnoughIfAlike = 200;
    // Blocks are alike if their efforts are within the first ratio. Otherwise the sample's effort
    // is multiplied by the second.
    constexpr double kAlike = 1.1, kMoreEffort = 4;
    // A block that empties a work queue takes this many times the effort of a block that finds the
    // queue empty.
    constexpr double kFarMore = 20;
    // Only this many blocks of a work queue are run, because each may take seconds.
    constexpr std::uint64_t kMostForQueue = 3;
    CacheModel caches = make_cache_model();
    replay_.start_measuring(&tally, &caches);
    const std::uint64_t start = replay_.effort();
    double least = INFINITY;  // This is the least effort of any block.
    most_ = 0;
    bool cut_short = false, wants_more = true, is_work_queue = false;
    for (std::uint64_t taken = 0; wants_more;) {
      const std::uint64_t before = replay_.effort();
      cut_short =
          !replay_.run_cluster(block_at(taken++), static_cast<std::uint64_t>(kEffortForBlock));

      least = std::min(least, static_cast<double>(replay_.effort() - before));
      most_ = std::max(most_, static_cast<double>(replay_.effort() - before));
      const bool look_alike = taken > 1 && most_ < kAlike * least;
      wants_more =
          taken < std::min(clusters(), look_alike ? kEnoughIfAlike : kPlenty) &&
          static_cast<double>(replay_.effort() - start) < (look_alike ? 1 : kMoreEffort) * effort_;
      // Blocks may take tickets from a queue until the work runs out. In the replay, the first
      // blocks then do all the work, and the next block finds none left. The sample has to go on
      // until that shows.
      if (!replay_.has_taken_many_tickets()) continue;
      is_work_queue = is_work_queue || cut_short || most_ > kFarMore * least;
      if (cut_short || taken == 1) wants_more = taken < std::min(clusters(), kMostForQueue);
      if (is_work_queue && !cut_short) break;
    }
    replay_.stop_measuring();
    Sample sample = caches.finish();
    sample.cut_short = cut_short;
    if (is_work_queue) {  // On a GPU, the blocks share the work evenly.
      sample.blocks = static_cast<double>(launch_.blocks);
      sample.longest_block = {sample.all_blocks.cycles / sample.blocks,
                              sample.all_blocks.misses / sample.blocks};
    }
    sample.depends_on_data = replay_.depends_on_data();
    return sample;
  }

  // This function runs the beginnings of the blocks that start together, because what neighbours
  // share shows at once. The first block and the last block show how far the arrays reach.
  Sample take_first_wave(bool checks_last_block) {
    // With this much effort for each thread, every warp of a block gets as far as its first loads.
    constexpr double kEffortForThread = 10;
    constexpr std::uint64_t kLeastEffort = 1000;  // Each block gets this much effort on top.
    const std::uint64_t sms = std::max(1, gpu_.sms / cluster_size()), blocks = clusters();
    std::uint64_t wave = std::min(blocks, sms * blocks_together(gpu_, launch_));
    if (const auto whole = static_cast<std::uint64_t>(effort_ / most_); whole >= sms)
      wave = std::min(wave, whole);
    const double for_a_beginning =
        std::min(most_, cluster_size() * (kEffortForThread * launch_.block_threads + kLeastEffort));
    wave = std::min(wave, static_cast<std::uint64_t>(effort_ / for_a_beginning) + 1);
    const std::uint64_t for_each = static_cast<std::uint64_t>(effort_) / wave + kLeastEffort;
    CacheModel caches = make_cache_model();
    caches.counts_hits_as_shared = true;
    replay_.start_measuring(nullptr, &caches);
    for (std::uint64_t block = 0; block < std::min(wave, blocks - 1); ++block)
      replay_.run_cluster(block, for_each);
    // The last block may be run to its end, because that is where a missing guard shows.
    replay_.run_cluster(blocks - 1,
                        checks_last_block ? 2 * static_cast<std::uint64_t>(most_) : for_each);
    replay_.stop_measuring();
    return caches.finish();
  }

 private:
  std::uint64_t clusters() const { return clusters_in(replay_.launch().shape); }
  int cluster_size() const { return static_cast<int>(blocks_in_cluster(replay_.launch().shape)); }

  CacheModel make_cache_model() const {
    return {gpu_, launch_.resources, blocks_together(gpu_, launch_), cluster_size(),
            replay_.launch().kernel.sass->size()};
  }

  sass::Replay& replay_;
  const Gpu& gpu_;
  const LaunchCounters& launch_;
  const double effort_;
  double most_ = 0;  // This is the greatest effort of any block.
};

}  // namespace

LaunchSummary summarise_by_replay(sass::Replay& replay, const Names& names, const Gpu& gpu,
                                  double effort, bool checks_last_block, LaunchCounters& launch) {
  Sampler sampler(replay, gpu, launch, effort);
  LaunchSamples samples;
  samples.names = names;
  // In a scan, each block waits for the block before, so the sample has to start at the first. In
  // stream-K, each block waits for the block after. If neither order helps, the blocks just have to
  // wait.
  enum Order { kSpread, kForwards, kBackwards, kForwardsWithWaiting };
  const std::uint64_t clusters = clusters_in(replay.launch().shape);
  const auto backwards = [&](std::uint64_t turn) { return clusters - 1 - turn; };
  const std::function<std::uint64_t(std::uint64_t)> block_at[] = {
      GoldenSpread(clusters), std::identity(), backwards, std::identity()};
  Tally tally;
  int order = kSpread;
  for (;; ++order) {
    try {
      replay.give_up_waiting(order != kForwardsWithWaiting);
      samples.spread = sampler.take(tally, block_at[order]);
      break;
    } catch (const sass::WaitsForOtherBlock&) {
      replay.discard_measurements();
      tally = {};
    }
  }
  replay.give_up_waiting(false);
  const bool is_in_order = order == kForwards || order == kForwardsWithWaiting;
  const auto blocks = static_cast<double>(launch.blocks);
  if (samples.spread.blocks < blocks && !is_in_order)
    samples.wave = sampler.take_first_wave(checks_last_block);
  samples.array_range = [&](std::uint64_t number) { return replay.array_range(number); };
  samples.is_of_start = is_in_order || replay.has_taken_ticket();

  tally.finish(names, launch, blocks / samples.spread.blocks);
  return summarise_samples(gpu, launch, samples);
}

}  // namespace course::sim
