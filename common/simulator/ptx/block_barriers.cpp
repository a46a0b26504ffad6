// This is the part of the Block in which warps wait for one another: at __syncthreads(), at a named
// barrier, or at the cluster's barrier.

#include <algorithm>

#include "common/simulator/ptx/async_state.hpp"
#include "common/simulator/ptx/cluster.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {
namespace {

const BarrierUse& barrier_use(const Instruction& instruction) {
  return *static_cast<const BarrierUse*>(instruction.detail);
}

BarrierUse::Kind barrier_kind(const Warp& warp) { return barrier_use(*warp.instruction).kind; }

bool is_at_cluster_barrier(const Warp& warp) {
  return barrier_kind(warp) >= BarrierUse::Kind::kClusterArrive;
}

std::uint32_t barrier_operand(const Warp& warp, int input) {
  return warp.read<std::uint32_t>(warp.instruction->in(input))[first_lane(warp.active)];
}

bool is_syncthreads(const Warp& warp) {
  return !is_at_cluster_barrier(warp) && barrier_operand(warp, 1) == 0;
}

}  // namespace

// Lanes that are at different calls of __syncthreads() are left to the check of the whole block.
void Block::check_lanes_agree(WarpRunner& runner) {
  const Warp& warp = runner.warp;
  const WarpRunner::Path& first = runner.paths().front();
  const Code first_code = first.frame->code_of(first.next);
  bool are_all_syncthreads = true;
  runner.for_each_path([&] {
    are_all_syncthreads = are_all_syncthreads && is_syncthreads(warp);
    const BarrierUse& use = barrier_use(*warp.instruction);
    if (are_all_syncthreads || !use.is_aligned) return;
    if (warp.here(warp.active).code != first_code) {
      warp.announce(
          {.kind = Misuse::Kind::kLanesDisagree, .cause = "this barrier", .other = first_code},
          warp.active);
    } else if (!is_at_cluster_barrier(warp)) {
      const Values<std::uint32_t> numbers = warp.read<std::uint32_t>(warp.instruction->in(0));
      const std::uint32_t number = barrier_operand(warp, 0);
      const Mask others = warp.active & lanes_where([&](int l) { return numbers[l] != number; });
      if (others)
        warp.announce({.kind = Misuse::Kind::kLanesDisagree, .cause = "the barrier's number"},
                      others);
    }
  });
}

// All of the warp's lanes are at a barrier, or have finished.
void Block::arrive(WarpRunner& runner) {
  const Warp& warp = runner.warp;
  runner.for_each_path([&] {
    for (const Operand& input : warp.instruction->inputs()) announce_use(warp, input, Use::kBranch);
  });
  // The optimiser may copy a barrier, so only the debug PTX shows lanes that disagree.
  if (program.form == Form::kDebug) check_lanes_agree(runner);
  if (is_at_cluster_barrier(warp)) return use_cluster_barrier(runner);

  const std::uint32_t number = barrier_operand(warp, 0) % barriers_.size();
  Barrier& barrier = barriers_.at(number);
  barrier.expected_threads = barrier_operand(warp, 1);
  ++barrier.arrived_warps;
  if (barrier.expected_threads > 0) {
    tell(&Observer::on_arrive, warp.here(runner.alive()),
         BarrierId{id.slot, BarrierId::Kind::kNamed, number}, MemoryOrder::kAcquireRelease);
  }
  if (barrier_kind(warp) == BarrierUse::Kind::kArrive) {
    runner.pass_barrier();
  } else {
    runner.is_at_barrier = true;
    barrier.waiting.push_back(&runner);
  }
  if (barrier.expected_threads > 0 && barrier.arrived_warps * kLanes >= barrier.expected_threads)
    release(number);
}

// As on a GPU, __syncthreads() does not wait for threads that have finished.
void Block::release_barriers() {
  for (std::size_t number = 0; number < barriers_.size(); ++number) {
    const Barrier& barrier = barriers_.at(number);
    if (!barrier.waiting.empty() && barrier.waiting.size() == live_warps_ &&
        (barrier.expected_threads == 0 || barrier.expected_threads >= threads_in(settings.shape)))
      release(number);
  }
}

void Block::release(std::size_t number) {
  Barrier& barrier = barriers_.at(number);
  if (is_checked() && barrier.expected_threads == 0) {
    waiting_.clear();
    for (WarpRunner* runner : barrier.waiting)
      runner->for_each_path([&] { waiting_.push_back(runner->warp.here(runner->warp.active)); });
    tell(&Observer::on_block_barrier, waiting_);
  } else if (is_checked()) {
    const BarrierId named{id.slot, BarrierId::Kind::kNamed, static_cast<std::uint32_t>(number)};
    tell(&Observer::on_phase_complete, named);
    for (const WarpRunner* runner : barrier.waiting)
      tell(&Observer::on_pass, runner->warp.here(runner->alive()), named,
           MemoryOrder::kAcquireRelease);
  }
  if (!barrier.waiting.empty() && barrier_kind(barrier.waiting[0]->warp) != BarrierUse::Kind::kSync)
    give_votes(barrier);
  for (WarpRunner* runner : barrier.waiting) runner->pass_barrier();
  barrier.waiting.clear();
  barrier.arrived_warps = 0;
  has_passed_barrier_ = true;
}

// This is for __syncthreads_count(), __syncthreads_and() and __syncthreads_or().
void Block::give_votes(const Barrier& barrier) {
  using Kind = BarrierUse::Kind;
  std::uint32_t voters = 0, votes = 0;
  const auto for_each_voter = [&](auto visit) {
    for (WarpRunner* runner : barrier.waiting) {
      runner->for_each_path([&] {
        if (runner->warp.instruction->output_count > 0) visit(runner->warp);
      });
    }
  };
  for_each_voter([&](const Warp& warp) {
    voters += std::popcount(warp.active);
    votes += std::popcount(warp.active & warp.read<bool>(warp.instruction->in(2)).mask);
  });
  for_each_voter([&](Warp& warp) {
    const Operand& result = warp.instruction->out(0);
    set_taint(warp, result, {});
    if (barrier_kind(warp) == Kind::kCount) return warp.write(result, [&](int) { return votes; });
    const bool holds = barrier_kind(warp) == Kind::kAll ? votes == voters : votes > 0;
    warp.write_predicate(result, holds ? kAllLanes : 0);
  });
}

void Block::use_cluster_barrier(WarpRunner& runner) {
  cluster.uses_barrier = true;
  if (barrier_kind(runner.warp) == BarrierUse::Kind::kClusterWait) {
    ++runner.cluster_waits;
    runner.is_at_barrier = true;
    return;
  }
  ++runner.cluster_arrivals;
  tell(&Observer::on_arrive, runner.warp.here(runner.alive()), cluster_barrier(),
       barrier_use(*runner.warp.instruction).order);
  runner.pass_barrier();
}

std::uint64_t Block::cluster_arrivals() const {
  std::uint64_t fewest = UINT64_MAX;
  for (const WarpRunner& runner : warps_) {
    if (runner.alive()) fewest = std::min(fewest, runner.cluster_arrivals);
  }
  return fewest;
}

void Block::pass_cluster_barrier(std::uint64_t completed_phases) {
  for (WarpRunner& runner : warps_) {
    if (!runner.is_at_barrier || !is_at_cluster_barrier(runner.warp) ||
        runner.cluster_waits > completed_phases)
      continue;
    tell(&Observer::on_pass, runner.warp.here(runner.alive()), cluster_barrier(),
         MemoryOrder::kAcquireRelease);
    runner.pass_barrier();
    has_passed_barrier_ = true;
    cluster.note_progress();
  }
}

void Block::describe_waits(Deadlock& deadlock) {
  deadlock.waits.insert(deadlock.waits.end(), async->waits.begin(), async->waits.end());
  for (const WarpRunner& runner : warps_) {
    if (!runner.is_at_barrier) continue;
    const Warp& warp = runner.warp;
    Wait& wait =
        deadlock.waits.emplace_back(Wait{Wait::Kind::kClusterBarrier, warp.here(warp.active)});
    if (is_at_cluster_barrier(warp)) continue;
    const Barrier& barrier = barriers_.at(barrier_operand(warp, 0) % barriers_.size());
    wait.kind = is_syncthreads(warp) ? Wait::Kind::kBlockBarrier : Wait::Kind::kNamedBarrier;
    wait.has = std::int64_t{kLanes} * barrier.arrived_warps;
    wait.needs = barrier.expected_threads;
  }
}

}  // namespace course::sim::ptx
