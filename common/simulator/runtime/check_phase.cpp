// This file makes the checks for one launch, runs the debug PTX with them as observers, and
// collects what they found. A new check is added to the list in check_program().

#include "common/simulator/runtime/check_phase.hpp"

#include "common/simulator/checks/async_hazards.hpp"
#include "common/simulator/checks/barriers.hpp"
#include "common/simulator/checks/bounds.hpp"
#include "common/simulator/checks/dependent_launch.hpp"
#include "common/simulator/checks/extern_shared.hpp"
#include "common/simulator/checks/failures.hpp"
#include "common/simulator/checks/non_finite_values.hpp"
#include "common/simulator/checks/pitch.hpp"
#include "common/simulator/checks/races.hpp"
#include "common/simulator/checks/remote_accesses.hpp"
#include "common/simulator/checks/restrict_pointers.hpp"
#include "common/simulator/checks/swizzles.hpp"
#include "common/simulator/checks/unset_values.hpp"
#include "common/simulator/estimate/access_counter.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/ptx/atomic_results.hpp"
#include "common/simulator/ptx/swizzling.hpp"
#include "common/simulator/runtime/sampling.hpp"
#include "common/simulator/runtime/unit_counter.hpp"

namespace course::sim {
namespace {

// Totals fills in the few fields of a CheckResult that no check provides.
class Totals : public Observer {
 public:
  explicit Totals(CheckResult& result) : result_(result) {}

  void on_counted_work(CountedWork kind, std::uint64_t count) override {
    if (kind == CountedWork::kFullDp4as) result_.full_dp4as += count;
    if (kind == CountedWork::kTensorMultiplyAdds) result_.tensor_multiply_adds += count;
  }
  void on_access(const WarpAt& /*who*/, const Access& access) override {
    result_.may_synchronise |= access.ordering != Ordering::kWeak &&
                               access.action != Action::kAtomic &&
                               access.region->kind != MemoryKind::kShared;
  }
  void on_invalid_access(const WarpAt& /*who*/, const InvalidAccess& /*invalid*/) override {
    result_.has_invalid_use = true;
  }
  void on_misuse(const WarpAt& /*who*/, const Misuse& /*misuse*/) override {
    result_.has_invalid_use = true;
  }

 private:
  CheckResult& result_;
};

// Some questions about a kernel can be answered only from its optimised PTX.
bool ask_optimised_ptx(const Kernel& kernel,
                       bool (*question)(const ptx::Unit&, const ptx::FunctionText&)) {
  const auto optimised = kernel.module().find_function(ptx::Form::kOptimised, kernel.symbol());
  return question(optimised.file->unit(ptx::Form::kOptimised), *optimised.text);
}

CheckResult check_program(const Launch& launch, ptx::Program& program, const Phrases& say,
                          const CheckPlan& plan) {
  CheckResult result;
  Interpretation run(launch, program);
  UndoLog undo_log;
  BoundsCheck bounds(say);
  const bool has_clusters = blocks_in_cluster(launch.shape) > 1;
  RaceCheck races(say, {.orders_some_threads = program.has_mbarriers ||
                                               program.has_named_barriers || program.has_fences ||
                                               program.has_async_operations || has_clusters,
                        .has_relaxed_barriers = program.has_relaxed_barriers,
                        .may_observe_atomics = [&] {
                          return ask_optimised_ptx(*launch.kernel, ptx::may_observe_atomics);
                        }});
  DependentLaunchCheck dependent_launch(say, races, launch.overlapped);
  SwizzleCheck swizzles(say, races,
                        [&] { return ask_optimised_ptx(*launch.kernel, ptx::swizzles_by_index); });
  AsyncCheck async_hazards(say, races);
  RemoteAccessCheck remote_accesses(say, races);
  UnsetValueCheck unset_values(say);
  BarrierCheck barriers(say);
  MisuseCheck misuses(say);
  NonFiniteCheck non_finite(say);
  RestrictCheck restrict_pointers(say);
  ExternSharedCheck extern_shared(say);
  PitchCheck pitches(say);
  AccessCounter counter(say.arrays, threads_in(launch.shape), plan.counts_lines);
  Totals totals(result);
  UnitCounter units(result.unit_work);
  HostSignalWatch host_signals(program.has_system_scope, program.has_fences);
  // Every launch gets the observers in this list. The others are added below, only if the kernel
  // can have their kind of bug.
  run.settings.undo_log = &undo_log;
  run.settings.spoiling_stores = &result.spoiling_stores;
  run.settings.arrays = say.arrays;
  run.settings.observers = {
      &bounds,  &races,   &unset_values, &misuses, &non_finite,  &restrict_pointers,
      &pitches, &counter, &totals,       &units,   &host_signals};
  run.settings.followed_pointers = restrict_pointers.suspects();
  if (std::ranges::count(program.variables.shared, true, &Region::is_dynamic) > 1)
    run.settings.observers.push_back(&extern_shared);
  if (program.has_async_operations)
    run.settings.observers.insert(run.settings.observers.end(), {&async_hazards, &swizzles});
  if (program.has_griddepcontrol || !launch.overlapped.empty())
    run.settings.observers.push_back(&dependent_launch);
  if (has_clusters) run.settings.observers.push_back(&remote_accesses);
  if (program.launches_children) {
    result.parent_accesses = std::make_shared<ParentAccesses>(*run.settings.device_runtime);
    run.settings.observers.push_back(result.parent_accesses.get());
  }
  // The optimiser may copy a barrier, or move a return, so only the debug PTX shows who skips one.
  if (program.form == ptx::Form::kDebug) run.settings.observers.push_back(&barriers);

  StoredPadding::instance().start_following();
  const CheckedSample sample = check_sample(run.settings, launch.kernel->name(), plan.budget, [&] {
    return races.shadow_bytes() + undo_log.bytes();
  });
  const bool was_traced_whole = sample.finished.size() == blocks_in(launch.shape);
  StoredPadding::instance().stop_following(was_traced_whole, program.has_fences);
  result.spoiling_stores.drop_mended();
  // After a fence, a block that was not traced may have mended them too.
  if (!was_traced_whole && program.has_fences) result.spoiling_stores = {};
  result.checked = sample.finished;
  result.failure = sample.run.failure;
  result.instructions = sample.run.instructions;
  result.has_printed = sample.run.has_printed;

  races.finish();
  extern_shared.finish();
  pitches.finish();
  result.footprints = races.footprints();
  result.host_signals = host_signals.finish(result.footprints, was_traced_whole);
  result.may_synchronise |= program.has_fences;
  result.dependents_start = dependent_launch.dependents_start();
  counter.finish(result.counters);
  result.counters.lines = counter.lines();
  result.counters.outputs = races.outputs();
  undo_log.undo();
  if (result.parent_accesses) result.parent_accesses->finish();
  unset_values.report(launch.kernel->name(),
                      [&](Code read) { return races.is_in_race(read) || pitches.explains(read); });
  return result;
}

}  // namespace

// Some inline PTX compiles only with optimisation. Such a kernel has no debug PTX, so its optimised
// PTX is checked.
CheckResult check_for_bugs(const Launch& launch, const Phrases& say, const CheckPlan& plan) {
  const Kernel& kernel = *launch.kernel;
  ptx::Program* program = kernel.module().program(ptx::Form::kDebug, kernel.symbol());
  if (!program) program = kernel.module().program(ptx::Form::kOptimised, kernel.symbol());
  CheckResult result = check_program(launch, *program, say, plan);
  // What the kernel has allocated is gone again, and a later array may get the same address.
  std::erase_if(result.footprints, [](const Footprint& footprint) {
    return !GlobalMemory::instance().find(footprint.ranges.front().start);
  });
  return result;
}

}  // namespace course::sim
