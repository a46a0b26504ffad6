// This file runs all blocks of a launch for their results, and shares them among the CPU's cores.

#include "common/simulator/runtime/run_phase.hpp"

#include <atomic>
#include <exception>

#include "common/simulator/checks/bounds.hpp"
#include "common/simulator/checks/failures.hpp"
#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/runtime/announcements.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/progress.hpp"
#include "common/support/host.hpp"

namespace course::sim {
namespace {

// CheapChecks are the checks that every block gets, because they cost nothing until a mistake
// happens.
class CheapChecks : public Observer {
 public:
  CheapChecks(const Phrases& say, const BlockSet& explained)
      : bounds_(say), misuses_(say), explained_(explained) {}

  void on_invalid_access(const WarpAt& who, const InvalidAccess& invalid) override {
    if (!explained_.contains(who.block.number)) bounds_.on_invalid_access(who, invalid);
  }
  void on_misuse(const WarpAt& who, const Misuse& misuse) override {
    if (!explained_.contains(who.block.number)) misuses_.on_misuse(who, misuse);
  }
  void on_counted_work(CountedWork kind, std::uint64_t count) override {
    if (kind == CountedWork::kTensorMultiplyAdds) tensor_multiply_adds += count;
  }

  std::atomic<std::uint64_t> tensor_multiply_adds = 0;

 private:
  BoundsCheck bounds_;
  MisuseCheck misuses_;
  const BlockSet& explained_;
};

// Batches supplies one core with clusters. The cores take batches of clusters from a common
// counter, in order.
class Batches : public ptx::BlockSource {
 public:
  Batches(std::atomic<std::uint64_t>& untaken, std::uint64_t clusters, int workers,
          LaunchProgress* progress)
      : untaken_(untaken),
        clusters_(clusters),
        batch_(std::clamp<std::uint64_t>(clusters / 64 / workers, 1, 64)),
        progress_(progress) {}

  std::optional<std::uint64_t> next_cluster() override {
    if (next_ == end_) {
      next_ = untaken_.fetch_add(batch_);
      end_ = next_ + batch_;
      if (progress_ && next_ > 0 && next_ < clusters_) progress_->reached(next_);
    }
    return next_ < clusters_ ? std::optional(next_++) : std::nullopt;
  }

 private:
  std::atomic<std::uint64_t>& untaken_;
  const std::uint64_t clusters_, batch_;
  std::uint64_t next_ = 0, end_ = 0;
  LaunchProgress* progress_;
};

int count_workers(const Launch& launch, const ptx::Program& program) {
  constexpr std::uint64_t kThreadsWorthSharing = 512;  // A smaller launch runs on one core.
  static const int cores = cpu_threads();
  const std::uint64_t blocks = blocks_in(launch.shape);
  if (program.depends_on_order || blocks * threads_in(launch.shape) < kThreadsWorthSharing)
    return 1;
  return static_cast<int>(std::min<std::uint64_t>(clusters_in(launch.shape), cores));
}

void include(ptx::GridResult& all, const ptx::GridResult& part) {
  all.instructions += part.instructions;
  all.has_printed = all.has_printed || part.has_printed;
  all.children.insert(all.children.end(), part.children.begin(), part.children.end());
  if (part.failure &&
      (!all.failure || part.failure->who.block.number < all.failure->who.block.number))
    all.failure = part.failure;
}

}  // namespace

ptx::GridResult run_for_results(const Launch& launch, const Phrases& say,
                                const BlockSet& explained) {
  const Kernel& kernel = *launch.kernel;
  Interpretation run(launch, *kernel.module().program(ptx::Form::kOptimised, kernel.symbol()));
  CheapChecks checks(say, explained);
  run.settings.observers = {&checks};
  StoredPadding::instance().start_noting_arrays();

  const std::uint64_t clusters = clusters_in(launch.shape);
  const int workers = count_workers(launch, run.settings.program);
  LaunchProgress progress(kernel.name(), "running", clusters);
  std::atomic<std::uint64_t> untaken = 0;
  std::vector<ptx::GridResult> parts(workers);
  std::vector<std::exception_ptr> errors(workers);  // An exception must not leave a parallel loop.
#pragma omp parallel for num_threads(workers) schedule(static, 1) if (workers > 1)
  for (int worker = 0; worker < workers; ++worker) {
    const bool was_in_runtime = std::exchange(is_in_runtime, true);
    try {
      Batches batches(untaken, clusters, workers, worker == 0 ? &progress : nullptr);
      parts[worker] = ptx::run_blocks(run.settings, batches);
    } catch (...) {
      errors[worker] = std::current_exception();
    }
    if (parts[worker].failure || errors[worker]) untaken = clusters;
    is_in_runtime = was_in_runtime;
  }

  ptx::GridResult all;
  for (int worker = 0; worker < workers; ++worker) {
    if (errors[worker]) std::rethrow_exception(errors[worker]);
    include(all, parts[worker]);
  }
  if (Listener* listener = current_listener())
    listener->on_run(all.instructions, checks.tensor_multiply_adds);
  return all;
}

}  // namespace course::sim
