// This file predicts what a large size will cost the simulator, and runs the largest sizes that are
// affordable.
//
// A run's cost is the number of instructions that the simulator interprets. The cost is never a
// measured time, so an answer is checked at the same sizes on every machine.

#include "common/grader/large_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/grader/encoding.hpp"
#include "common/grader/examination.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/sizes.hpp"
#include "common/source/includes.hpp"
#include "common/support/files.hpp"

namespace course {
namespace {

// The largest run for a pass may cost this much. One core interprets about 40 million instructions
// in a second.
constexpr double kCostLimitForPass = 2e8;
// Each byte of an operand costs this much, because it is filled, copied and compared.
constexpr double kCostOfByte = 0.1;
// Each multiply-add on a tensor core costs this much.
constexpr double kCostOfTensorMultiplyAdd = 0.05;

// This class predicts the cost of a size from the sizes that have already run.
class CostModel {
 public:
  explicit CostModel(const Problem& problem) : problem_(problem) {}

  // learn() fits cost = constant * work^power to this run and the largest run before it. The power
  // may be up to 2, because the cost can grow faster than the work that the problem states. That
  // happens to a matrix product whose problem counts only bytes.
  void learn(const Shape& shape, const SimulatedWork& run) {
    const double work = problem_.work(shape);
    const double cost = static_cast<double>(run.instructions) +
                        kCostOfTensorMultiplyAdd * static_cast<double>(run.tensor_multiply_adds);
    if (work <= work_) return;
    if (cost_ > 0) power_ = std::clamp(std::log(cost / cost_) / std::log(work / work_), 1.0, 2.0);
    work_ = work;
    cost_ = cost;
  }

  double cost_of(const Shape& shape) const {
    const double growth = work_ > 0 ? problem_.work(shape) / work_ : 0;
    return cost_ * std::pow(growth, growth > 1 ? power_ : 1) +
           kCostOfByte * problem_.extents(shape).bytes();
  }

  // largest_within() returns the largest size whose cost is within the limit, or the smallest size
  // if none is. `rising` has the sizes from the smallest to the largest.
  const Shape& largest_within(double cost_limit, const std::vector<Shape>& rising) const {
    const auto fits = [&](const Shape& shape) { return cost_of(shape) <= cost_limit; };
    return *std::find_if(rising.rbegin(), rising.rend() - 1, fits);
  }

 private:
  const Problem& problem_;
  double work_ = 0, cost_ = 0, power_ = 1;
};

// This class runs all of the answer's functions, at one size after another.
class LargeRuns {
 public:
  LargeRuns(const Task& task, const Plugin& answer)
      : task_(task),
        problem_(*task.kind.problems.front()),
        examination_(task, load_fresh_copy(answer, task.state)) {}

  // check() returns the total work of the functions, or nothing if one of them has failed.
  // `is_last` says that no other size follows, so nothing will need the results of this one.
  std::optional<SimulatedWork> check(const Shape& shape, double expected_cost, bool is_last) {
    SimulatedWork total;
    for (const Step& step : examination_.steps()) {
      RunPlan plan = plan_for(expected_cost);
      plan.is_last = is_last && &step == &examination_.steps().back();
      if (is_last)
        plan.on_launch_progress = [&](double share) { show_progress(share, expected_cost); };
      if (examination_.check({problem_, shape, step}, plan).failed()) return std::nullopt;
      total.instructions += examination_.work_of_latest_run().instructions;
      total.tensor_multiply_adds += examination_.work_of_latest_run().tensor_multiply_adds;
    }
    return total;
  }

 private:
  // The limits only serve to end an endless loop, so they are far above what is expected. The loop
  // limit allows 32 iterations, one for each lane, per expected instruction. The time limit assumes
  // a very slow machine, and adds 30 seconds.
  static RunPlan plan_for(double expected_cost) {
    constexpr double kLeastIterations = 2e7, kIterationsPerInstruction = 32,
                     kInstructionsPerSecond = 2e6;
    // The simulator traces this share of the run, within these bounds, to find races and unset
    // values.
    constexpr double kLeastTraced = 2e6, kMostTraced = 1e7, kShareTraced = 1.0 / 16;
    const double traced = std::clamp(kShareTraced * expected_cost, kLeastTraced, kMostTraced);
    const double iterations = kLeastIterations + kIterationsPerInstruction * expected_cost;
    return {.options = {.simulation = {.loop_limit = static_cast<std::uint64_t>(iterations),
                                       .mode = sim::Recording::kSpotCheck,
                                       .trace_budget = static_cast<std::uint64_t>(traced)},
                        .coverage = Coverage::kEveryEntry},
            .seconds = static_cast<int>(30 + expected_cost / kInstructionsPerSecond)};
  }

  // show_progress() updates the progress bar. The number of launches is unknown, so the current one
  // is assumed to be the last.
  void show_progress(double share_of_launch, double expected_cost) {
    const auto spent = static_cast<double>(examination_.work_of_latest_run().instructions);
    const double earlier = std::min(1.0, spent / expected_cost);
    const auto percent = static_cast<int>(100 * (earlier + (1 - earlier) * share_of_launch));
    if (percent <= task_.state.percent_done) return;
    task_.state.percent_done = percent;
    task_.state.save();
  }

  const Task& task_;
  const Problem& problem_;
  Examination examination_;
};

// run_affordable_sizes() runs two cheap sizes first, which show what the answer costs, and which
// catch most faults early. Then it runs the shapes that have one long side, and last the largest
// affordable size.
std::optional<LargeSizes> run_affordable_sizes(const Task& task, const Plugin& answer) {
  // These limit the second cheap run, and each run with one long side.
  constexpr double kCostLimitForProbe = kCostLimitForPass / 24,
                   kCostLimitForLongSide = kCostLimitForPass / 8;
  const Problem& problem = *task.kind.problems.front();
  const Shape& timed = task.kind.sizes.timed_on_gpu;
  const SizeRange range(task.kind, timed);
  const std::vector<Shape> rising = range.rising();
  CostModel model(problem);
  LargeRuns runs(task, answer);
  std::vector<Shape> done;
  const auto passes = [&](const Shape& shape, bool is_last = false) {
    if (std::ranges::count(done, shape) > 0) return true;
    done.push_back(shape);
    const std::optional<SimulatedWork> work = runs.check(shape, model.cost_of(shape), is_last);
    if (work && std::ranges::count(rising, shape) > 0) model.learn(shape, *work);
    return work.has_value();
  };

  if (!passes(rising.front()) || !passes(model.largest_within(kCostLimitForProbe, rising)))
    return std::nullopt;
  const Shape largest = model.largest_within(kCostLimitForPass, rising);
  LargeSizes sizes{problem.name_of(largest), problem.name_of(timed)};
  for (const Shape& shape : range.with_one_long_side(largest)) {
    if (model.cost_of(shape) > kCostLimitForLongSide) continue;
    if (!passes(shape)) return std::nullopt;
    sizes.long_sides.push_back(problem.name_of(shape));
  }
  if (!passes(largest, true)) return std::nullopt;
  sizes.timed_cost = model.cost_of(timed);
  return sizes;
}

std::optional<LargeSizes> run_timed_size(const Task& task, const Plugin& answer) {
  LargeSizes sizes = task.state.results.large_sizes.value();
  if (!LargeRuns(task, answer).check(task.kind.sizes.timed_on_gpu, sizes.timed_cost, true))
    return std::nullopt;
  sizes.largest = sizes.timed;
  return sizes;
}

// inputs_of_run() returns the cache's key, which holds everything that the outcome of a run depends
// on.
std::string inputs_of_run(const Task& task, const Plugin& answer) {
  const auto built_at = last_write_time(own_folder() / "course-examiner").time_since_epoch();
  std::string inputs =
      fmt::format("{} {} {} {} {}", built_at.count(), sim::find_nvcc().string(), task.request.seed,
                  read_file(task.exercise.description), read_file(task.request.source));
  std::set<std::filesystem::path> files = answer.headers();
  if (task.exercise.has_own_kind) add_with_headers(task.exercise.kind, {}, files);
  for (const std::filesystem::path& file : files) {
    if (!sim::is_system_header(file)) inputs += read_file(file);
  }
  return inputs;
}

// check_once() calls `run`, unless its result is in the cache. The simulator is deterministic, so
// an unchanged answer need not run again. Only a run without findings is cached, because a finding
// has to be shown.
void check_once(const Task& task, const Plugin& answer, const std::string& purpose,
                std::optional<LargeSizes> (*run)(const Task&, const Plugin&)) {
  Results& results = task.state.results;
  results.has_begun_large_sizes = true;
  const std::string inputs = inputs_of_run(task, answer);
  std::optional<LargeSizes> sizes;
  bool has_run = false;
  const std::string cached_bytes = sim::cached(purpose + inputs, inputs, [&] {
    has_run = true;
    sizes = run(task, answer);
    return sizes && !results.findings ? encode(*sizes) : "";
  });
  // The cache keeps no failure, only an empty entry. Such an answer runs again, to show its fault.
  if (!has_run) sizes = cached_bytes.empty() ? run(task, answer) : decode<LargeSizes>(cached_bytes);
  if (sizes) results.large_sizes = sizes;
}

}  // namespace

void check_affordable_sizes(const Task& task, const Plugin& answer) {
  check_once(task, answer, "pass", run_affordable_sizes);
}

void check_timed_size(const Task& task, const Plugin& answer) {
  if (!task.state.results.large_sizes.value().has_timed_size())
    check_once(task, answer, "medal", run_timed_size);
}

}  // namespace course
