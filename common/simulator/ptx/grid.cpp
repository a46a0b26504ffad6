#include "common/simulator/ptx/grid.hpp"

#include <algorithm>
#include <cfenv>

namespace course::sim::ptx {
namespace {

// The program may have changed how its processor rounds, or been linked with -ffast-math.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&programs_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&programs_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t programs_{};
};

std::size_t most_resident_clusters(const RunSettings& settings) {
  const int warps = static_cast<int>(threads_in(settings.shape) + kLanes - 1) / kLanes;
  const Gpu& gpu = settings.gpu;
  return std::size_t(gpu.sms) * std::min(gpu.most_blocks, gpu.most_warps / warps) /
         blocks_in_cluster(settings.shape);
}

class Grid {
 public:
  Grid(const RunSettings& settings, BlockSource& source) : settings_(settings), source_(source) {}

  GridResult run() {
    GridResult result;
    try {
      while (!resident_.empty() || start_cluster()) {
        const bool all_poll = run_round();
        if (resident_.empty()) continue;
        const bool is_stuck = all_poll && !start_more_clusters();
        if (source_.wants_to_stop(instructions_, is_stuck)) break;
      }
    } catch (const Failure& failure) {
      result.failure = failure;
    }
    result.instructions = instructions_;
    if (settings_.device_runtime) result.children = settings_.device_runtime->launched;
    for (const Cluster& cluster : clusters_)
      result.has_printed |= std::ranges::any_of(cluster.blocks(), &Block::has_printed);
    return result;
  }

 private:
  bool start_cluster() {
    const std::optional<std::uint64_t> number = source_.next_cluster();
    if (!number) return false;
    const std::size_t free_slot = clusters_.size() * blocks_in_cluster(settings_.shape);
    if (idle_.empty()) idle_.push_back(&clusters_.emplace_back(settings_, free_slot));
    resident_.push_back(idle_.back());
    idle_.pop_back();
    resident_.back()->start(*number);
    return true;
  }

  // It starts twice as many, so that a grid-wide barrier does not take a round for each block.
  bool start_more_clusters() {
    const std::size_t before = resident_.size();
    const std::size_t wanted = std::min(2 * before, most_resident_clusters(settings_));
    while (resident_.size() < wanted && start_cluster()) {
    }
    return resident_.size() > before;
  }

  bool run_round() {
    bool all_poll = true;
    std::erase_if(resident_, [&](Cluster* cluster) {
      const std::uint64_t before = cluster->instructions();
      const Block::Status status = cluster->run_round();
      instructions_ += cluster->instructions() - before;
      all_poll = all_poll && status == Block::Status::kPolling;
      if (status != Block::Status::kFinished) return false;
      source_.on_finished(*cluster);
      idle_.push_back(cluster);
      return true;
    });
    return all_poll;
  }

  const RunSettings& settings_;
  BlockSource& source_;
  std::deque<Cluster> clusters_;  // They are in the order of their slots.
  std::vector<Cluster*> resident_, idle_;
  std::uint64_t instructions_ = 0;
};

}  // namespace

GridResult run_blocks(const RunSettings& settings, BlockSource& source) {
  const DefaultFloatingPoint arithmetic;
  return Grid(settings, source).run();
}

}  // namespace course::sim::ptx
