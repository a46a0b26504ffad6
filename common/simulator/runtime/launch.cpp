// This file takes a launch through its phases. The Recording's mode decides which of them run.
//
//   1. The cost phase replays the machine code, for counters and an estimate.
//   2. The check phase runs the debug PTX, and looks for bugs.
//   3. The run phase runs the optimised PTX. Only this phase leaves anything in memory.
//
// If the user asks to look inside a block, an InspectPhase comes between the last two.

#include "common/simulator/runtime/launch.hpp"

#include "common/simulator/checks/failures.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/check_phase.hpp"
#include "common/simulator/runtime/cost_phase.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/inspect_phase.hpp"
#include "common/simulator/runtime/progress.hpp"
#include "common/simulator/runtime/run_phase.hpp"
#include "common/simulator/runtime/sampling.hpp"
#include "common/simulator/runtime/watch_phase.hpp"

namespace course::sim {
namespace {

constexpr char kRunSmaller[] = "run it at a small size, without --estimate, to learn more.";

// Spending records how much of their budgets the launches of one recording have used.
struct Spending {
  std::uint64_t recording = 0;
  SamplingBudget on_checks = SamplingBudget();
  double on_estimated_results = 0;
  std::map<const Kernel*, int> checks_without_results = {};
};

Spending& spending_of(const Recording& recording) {
  static auto& spending = *new Spending;
  if (spending.recording != recording.number())
    spending = {recording.number(), SamplingBudget(recording.options.trace_budget)};
  return spending;
}

cudaError_t error_of(const Failure& failure) {
  switch (failure.kind) {
    case Failure::Kind::kInvalidAccess:
    case Failure::Kind::kStackOverflow:
      return cudaErrorIllegalAddress;
    case Failure::Kind::kMisalignedAddress:
      return cudaErrorMisalignedAddress;
    case Failure::Kind::kIllegalInstruction:
      return cudaErrorIllegalInstruction;
    case Failure::Kind::kAssertion:
      return cudaErrorAssert;
    case Failure::Kind::kEndlessLoop:
      return cudaErrorLaunchTimeout;
    case Failure::Kind::kUnsupported:
      return cudaErrorNotSupported;
    default:
      return cudaErrorLaunchFailure;
  }
}

SourceLine declaration_of(const Kernel& kernel) {
  static auto& known = *new std::map<const Kernel*, SourceLine>;
  const auto [entry, is_new] = known.try_emplace(&kernel);
  if (is_new) entry->second = kernel.file().debug_info().function(kernel.symbol()).declared_at;
  return entry->second;
}

// A Phases object lives for one launch. It has a member function for each mode and for each phase.
class Phases {
 public:
  explicit Phases(const Launch& launch)
      : launch_(launch),
        arrays_(pointer_arguments(launch)),
        say_(launch.shape, arrays_, declaration_of(*launch.kernel)) {}

  LaunchResult run_unrecorded() {
    run({});
    return result_;
  }

  LaunchResult run_recorded(Recording& recording) {
    if (recording.options.inspection.is_wanted()) inspection_.emplace(launch_, say_, recording);
    const LaunchCounters counters = in_mode_of(recording);
    recording.report.launches.push_back(counters);
    if (recording.options.after_launch) recording.options.after_launch(counters);
    return result_;
  }

 private:
  // This function runs the phases of the recording's mode, and returns the launch's counters.
  LaunchCounters in_mode_of(Recording& recording) {
    switch (recording.options.mode) {
      case Recording::kRehearse:
        return describe_launch(launch_, *recording.options.gpu);
      case Recording::kReplay:
        GlobalMemory::instance().take_all_as_set();
        return run_machine_code(launch_, arrays_, recording);
      case Recording::kOnlyEstimate:
        return only_estimate(recording);
      case Recording::kEstimate:
        return estimate(recording);
      case Recording::kProfile:
        return profile(recording);
      default:
        LaunchCounters counters = recording.options.also_estimates
                                      ? estimate_launch(launch_, arrays_, recording).counters
                                      : describe_launch(launch_, *recording.options.gpu);
        CheckPlan plan;
        if (recording.options.mode == Recording::kSpotCheck)
          plan.budget = spending_of(recording).on_checks.for_launch(*launch_.kernel);
        check_and_run(recording, plan, counters);
        return counters;
    }
  }

  // If the machine code cannot be replayed, the counters are those of the PTX.
  LaunchCounters profile(Recording& recording) {
    LaunchCounters counters = count_launch(launch_, arrays_, recording);
    const bool is_replayed = counters.not_replayed.empty();
    const CheckPlan plan{.counts_lines = !is_replayed || recording.options.counts_debug_ptx};
    const CheckResult checked = check_and_run(recording, plan, counters);
    if (!is_replayed) counters.lines = checked.counters.lines;
    if (is_replayed && recording.options.counts_debug_ptx)
      counters.as_written = checked.counters.lines;
    return counters;
  }

  LaunchCounters only_estimate(const Recording& recording) {
    const LaunchCounters counters = estimate_launch(launch_, arrays_, recording).counters;
    if (recording.report.launches.size() < recording.options.launches_to_run) run({});
    return counters;
  }

  // In this mode, only a cheap launch is run for its results. Results are worth some work, because
  // later launches may take their addresses from them. That is most true of a kernel that reads
  // nothing, and so is generating the data. Once a launch has been skipped, the report is partial.
  LaunchCounters estimate(Recording& recording) {
    // A launch is run if it has at most this many instructions. A kernel that generates data gets
    // the second limit, and all launches together get the third.
    constexpr double kRunLimit = 3e7, kRunLimitForNewData = 2e8, kRunLimitForProgram = 4e8;
    // If a kernel's launches are not run, only this many of them are checked.
    constexpr int kChecksWithoutResults = 4;
    constexpr std::uint64_t kMostForChecks = 4'000'000;  // One launch's checks get this budget.
    // First comes the estimate, which also tells how much work the launch is.
    EstimatedLaunch cost = estimate_launch(launch_, arrays_, recording);
    result_.flows = cost.flows;
    Spending& spending = spending_of(recording);
    const std::uint64_t budget =
        std::min(kMostForChecks, spending.on_checks.for_launch(*launch_.kernel));
    bool& is_partial = recording.report.is_partial;

    const bool is_long = cost.counters.estimate && cost.counters.estimate->is_lower_bound;
    // One instruction of a tensor core is as slow to simulate as many ordinary multiply-adds.
    const double flops = cost.counters.estimate ? cost.counters.estimate->flops : 0;
    const double work = std::max<double>(cost.instructions, flops / (2 * kLanes));
    const bool is_cheap = work <= (cost.reads_global ? kRunLimit : kRunLimitForNewData) &&
                          spending.on_estimated_results + work <= kRunLimitForProgram;
    if (cost.counters.estimate && !is_long && is_cheap && (!is_partial || !cost.reads_global)) {
      spending.on_estimated_results += work;
      check_and_run(recording, {budget}, cost.counters);
      return cost.counters;
    }
    // After a skipped launch the data is meaningless. A finding that depends on that data would be
    // meaningless too.
    const bool is_trusted = !is_partial || !cost.depends_on_data;
    cost.counters.traced_blocks = 0;
    if (!cost.counters.estimate && !is_partial) {
      if (run_if_checked_whole(recording, budget, cost.counters)) return cost.counters;
    } else if (is_trusted &&
               spending.checks_without_results[launch_.kernel]++ < kChecksWithoutResults) {
      check(recording, {budget}, cost.counters);
    }
    if (inspection_) inspection_->before_results();
    if (cost.out_of_bounds_at && !has_found_errors()) report_out_of_bounds(*cost.out_of_bounds_at);
    if (is_long && !is_partial) report_unfinished_block();
    GlobalMemory::instance().take_all_as_set();
    is_partial = true;
    return cost.counters;
  }

  // Without an estimate, only the checks can tell whether a launch is small enough to run.
  bool run_if_checked_whole(Recording& recording, std::uint64_t budget, LaunchCounters& counters) {
    const CheckResult checked =
        check(recording, {.budget = budget, .counts_lines = true}, counters);
    if (checked.checked.size() < blocks_in(launch_.shape)) return false;
    counters.lines = checked.counters.lines;
    run_after(checked, recording);
    return true;
  }

  void report_out_of_bounds(const SourceLine& where) const {
    flag({Fault::kOutOfBounds, launch_.code}, [&] {
      return Finding{Fault::kOutOfBounds,
                     "out-of-bounds access",
                     {{where, "a thread touches global memory outside its array"}},
                     kRunSmaller};
    });
  }

  void report_unfinished_block() const {
    flag({Fault::kDubious, launch_.code}, [&] {
      return Finding{Fault::kDubious,
                     "a block did not end",
                     {note_at(launch_.code, "it may be in an endless loop, or only very long")},
                     kRunSmaller};
    });
  }

  CheckResult check_and_run(Recording& recording, const CheckPlan& plan, LaunchCounters& counters) {
    announce_watched_writes(launch_, say_, plan.budget.has_value());
    CheckResult checked = check(recording, plan, counters);
    run_after(checked, recording);
    return checked;
  }

  // After a failure the results are lost anyway. But what the kernel printed may help to find the
  // bug, so it is run for that.
  void run_after(const CheckResult& checked, const Recording& recording) {
    std::uint64_t instructions = 0;
    if (!checked.failure) {
      instructions = run(checked.has_invalid_use ? checked.checked : BlockSet{});
      checked.spoiling_stores.redo();
      if (inspection_) inspection_->after_results();
    } else if (checked.has_printed && checked.failure->kind != Failure::Kind::kEndlessLoop) {
      run_for_results(launch_, say_, {blocks_in(launch_.shape)});
    }
    spending_of(recording).on_checks.spend(*launch_.kernel, checked.instructions, instructions);
  }

  // This function is the check phase. The counts from it are kept only if it has checked every
  // block.
  CheckResult check(Recording& recording, const CheckPlan& plan, LaunchCounters& counters) {
    CheckResult checked = check_for_bugs(launch_, say_, plan);
    result_.footprints = std::move(checked.footprints);
    result_.host_signals = std::move(checked.host_signals);
    result_.may_synchronise = checked.may_synchronise;
    result_.parent_accesses = checked.parent_accesses;
    result_.dependents_start = std::move(checked.dependents_start);
    if (checked.failure) fail_with(*checked.failure);
    if (inspection_) inspection_->before_results();
    recording.report.tensor_multiply_adds += checked.tensor_multiply_adds;
    recording.report.full_dp4as += checked.full_dp4as;
    recording.report.unit_work += checked.unit_work;
    counters.traced_blocks = checked.checked.size();
    if (checked.checked.size() < blocks_in(launch_.shape)) return checked;
    counters.traced_blocks.reset();
    counters.outputs = checked.counters.outputs;
    counters.accesses = checked.counters.accesses;
    counters.most_accesses = checked.counters.most_accesses;
    counters.shared_reads = checked.counters.shared_reads;
    counters.shared_reads_beside_copies = checked.counters.shared_reads_beside_copies;
    return checked;
  }

  // This function is the run phase. It returns the number of instructions that were run.
  std::uint64_t run(const BlockSet& explained) {
    const ptx::GridResult results = run_for_results(launch_, say_, explained);
    result_.has_printed = results.has_printed;
    result_.children = results.children;
    if (results.failure) fail_with(*results.failure);
    return results.instructions;
  }

  void fail_with(const Failure& failure) {
    report_failure(failure, say_);
    result_.error = error_of(failure);
  }

  const Launch& launch_;
  const Arrays arrays_;
  const Phrases say_;
  std::optional<InspectPhase> inspection_;
  LaunchResult result_;
};

}  // namespace

LaunchResult run_launch(const Launch& launch) {
  ++LaunchProgress::launches;
  try {
    Phases phases(launch);
    Recording* recording = Recording::current();
    return recording ? phases.run_recorded(*recording) : phases.run_unrecorded();
  } catch (const ptx::Unsupported& lack) {
    return {refuse_unsupported(lack.what(), launch.code)};
  }
}

}  // namespace course::sim
