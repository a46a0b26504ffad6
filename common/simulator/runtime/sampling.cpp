// This file picks the blocks of a large launch that the checks see, and works out each launch's
// budget.

#include "common/simulator/runtime/sampling.hpp"

#include <algorithm>

#include "common/simulator/runtime/progress.hpp"

namespace course::sim {
namespace {

// These budgets count instructions. The checks get through some 40 million in a second.
// A kernel's launches share the first budget, and all launches of a program share the second.
constexpr std::uint64_t kKernelBudget = 60'000'000, kProgramBudget = 200'000'000;
// Even after those are spent, each kernel gets the first of these, and each launch the second.
constexpr std::uint64_t kNewKernelBudget = 5'000'000, kSmallLaunchBudget = 100'000;
// A sample stops when the checks have taken this many bytes.
constexpr std::size_t kMostMemory = std::size_t{512} << 20;

// The Sampler supplies the interpreter with whole clusters. In most launches, a cluster is one
// block.
class Sampler : public ptx::BlockSource {
 public:
  Sampler(const ptx::RunSettings& settings, const std::string& kernel,
          std::optional<std::uint64_t> budget, const std::function<std::size_t()>& memory_used)
      : settings_(settings),
        grid_(grid_of_clusters(settings.shape)),
        clusters_(clusters_in(settings.shape)),
        budget_(budget),
        memory_used_(memory_used),
        progress_(kernel, "checking", clusters_) {}

  // The Sampler takes clusters in order for as long as all of them seem to fit in the budget. If
  // they do not fit, it adds the last busy cluster along each axis, and a few others.
  CheckedSample run() {
    run_clusters(0, clusters_);
    if (finished_.size() == clusters_ || sample_.run.failure || was_stopped_) return sample_;
    const uint3 corner{last_busy(grid_.x, 1), last_busy(grid_.y, grid_.x),
                       last_busy(grid_.z, std::uint64_t{grid_.x} * grid_.y)};
    is_busy((std::uint64_t{corner.z} * grid_.y + corner.y) * grid_.x + corner.x);
    for (const std::uint64_t cluster :
         {clusters_ - 1, std::uint64_t{1}, std::uint64_t{grid_.x}, clusters_ / 2}) {
      if (cluster < clusters_ && spent() < *budget_ / 2) is_busy(cluster);
    }
    return sample_;
  }

  std::optional<std::uint64_t> next_cluster() override {
    return next_ < end_ && (next_ == first_ || can_afford_all()) ? std::optional(next_++)
                                                                 : std::nullopt;
  }

  void on_finished(const ptx::Cluster& cluster) override {
    for (const ptx::Block& block : cluster.blocks()) sample_.finished.add(block.id.number);
    finished_.add(cluster.number());
    if (std::ranges::none_of(cluster.blocks(), &ptx::Block::has_used_global_memory))
      idle_.add(cluster.number());
    spent_on_finished_ += cluster.instructions();
    progress_.reached(finished_.size(), !budget_);
  }

  // A block may wait for another block that is not in the sample.
  bool wants_to_stop(std::uint64_t instructions, bool is_stuck) override {
    // Such a block is stopped after this many rounds without progress.
    constexpr int kMostStuckRounds = 100;
    stuck_rounds_ = is_stuck ? stuck_rounds_ + 1 : 0;
    if (!budget_) return false;
    const bool lacks_blocks = first_ > 0 || next_ < clusters_;
    was_stopped_ = (lacks_blocks && stuck_rounds_ > kMostStuckRounds) ||
                   spent() + instructions > most_instructions() || memory_used_() > kMostMemory;
    return was_stopped_;
  }

 private:
  std::uint64_t spent() const { return sample_.run.instructions; }

  // One block of a Hopper GEMM may cost more than a new kernel's whole budget. That block may still
  // run to its end.
  std::uint64_t most_instructions() const {
    const bool is_first_of_its_kind = settings_.program.has_async_operations &&
                                      finished_.size() == 0 && *budget_ >= kNewKernelBudget;
    return 2 * (is_first_of_its_kind ? std::max(*budget_, kKernelBudget) : *budget_);
  }

  // Idle blocks do not show what the launch costs, so the sample goes on to the first busy block.
  bool can_afford_all() const {
    const auto done = static_cast<double>(finished_.size());
    if (!budget_ || done == 0) return true;
    if (idle_.size() == finished_.size()) return spent_on_finished_ < *budget_ / 2;
    const double scale = static_cast<double>(clusters_) / done;
    // The first blocks need more memory than later ones, which find some of their records already
    // made.
    return scale * static_cast<double>(spent_on_finished_) <= static_cast<double>(*budget_) &&
           memory_used_() < kMostMemory / 2;
  }

  void run_clusters(std::uint64_t first, std::uint64_t end) {
    first_ = next_ = first;
    end_ = end;
    const ptx::GridResult part = ptx::run_blocks(settings_, *this);
    sample_.run.failure = part.failure;
    sample_.run.instructions += part.instructions;
    sample_.run.has_printed = sample_.run.has_printed || part.has_printed;
  }

  // This function checks the cluster, unless that has been done. It returns whether the cluster
  // used global memory.
  bool is_busy(std::uint64_t cluster) {
    if (!finished_.contains(cluster) && !sample_.run.failure && !was_stopped_)
      run_clusters(cluster, cluster + 1);
    return !idle_.contains(cluster);
  }

  // A grid may be far too large, so that its last blocks only test their guard and return. A binary
  // search finds the last busy cluster along one axis.
  unsigned last_busy(unsigned length, std::uint64_t stride) {
    if (is_busy((length - 1) * stride)) return length - 1;
    unsigned busy = 0, idle = length - 1;
    while (idle - busy > 1) {
      const unsigned middle = busy + (idle - busy) / 2;
      (is_busy(middle * stride) ? busy : idle) = middle;
    }
    return busy;
  }

  const ptx::RunSettings& settings_;
  const dim3 grid_;
  const std::uint64_t clusters_;
  const std::optional<std::uint64_t> budget_;
  const std::function<std::size_t()>& memory_used_;
  LaunchProgress progress_;

  CheckedSample sample_;
  BlockSet finished_, idle_;  // These sets hold the numbers of clusters.
  std::uint64_t first_ = 0, next_ = 0, end_ = 0, spent_on_finished_ = 0;
  int stuck_rounds_ = 0;
  bool was_stopped_ = false;
};

std::uint64_t left_of(std::uint64_t allowance, std::uint64_t spent) {
  return allowance - std::min(allowance, spent);
}

}  // namespace

CheckedSample check_sample(const ptx::RunSettings& settings, const std::string& kernel,
                           std::optional<std::uint64_t> budget,
                           const std::function<std::size_t()>& memory_used) {
  return Sampler(settings, kernel, budget, memory_used).run();
}

std::uint64_t SamplingBudget::for_launch(const Kernel& kernel) const {
  // A launch's checks may cost the latest run's instructions divided by this.
  constexpr std::uint64_t kRunToCheckRatio = 32;
  const History history = histories_.contains(&kernel) ? histories_.at(&kernel) : History{};
  const std::uint64_t usual =
      std::max({std::min(left_of(kKernelBudget, history.spent), left_of(kProgramBudget, spent_)),
                left_of(kNewKernelBudget, history.spent),
                kSmallLaunchBudget + history.latest_run / kRunToCheckRatio});
  return std::min(usual, left_of(limit_, history.spent));
}

void SamplingBudget::spend(const Kernel& kernel, std::uint64_t checked, std::uint64_t run) {
  History& history = histories_[&kernel];
  history.spent += checked;
  history.latest_run = run;
  spent_ += checked;
}

}  // namespace course::sim
