#include "common/simulator/ptx/block.hpp"

#include <algorithm>

#include "common/simulator/ptx/async_state.hpp"
#include "common/simulator/ptx/cluster.hpp"

namespace course::sim::ptx {

Block::Block(const RunSettings& settings, Cluster& cluster, unsigned slot, unsigned rank)
    : settings(settings),
      program(settings.program),
      cluster(cluster),
      id{0, slot, rank},
      memory(program.variables, threads_in(settings.shape), is_checked()),
      async(std::make_unique<AsyncState>()),
      free_frames_(program.function_count()) {
  const unsigned warps = (threads_in(settings.shape) + kLanes - 1) / kLanes;
  warps_.reserve(warps);
  for (unsigned number = 0; number < warps; ++number) warps_.emplace_back(*this, number);
}

Block::~Block() = default;

void Block::start(std::uint64_t number) {
  id.number = number;
  instructions = accesses = trips_ = clock_ = 0;
  has_used_global_memory = has_passed_barrier_ = false;
  for (Barrier& barrier : barriers_) barrier.arrived_warps = 0;
  if (program.has_mbarriers || program.has_async_operations || program.has_setmaxnreg) {
    *async = {};
    async->warps.resize(warps_.size());
  }
  memory.start_block();
  stored_taints.clear();
  for (WarpRunner& runner : warps_) runner.start();
  live_warps_ = static_cast<unsigned>(warps_.size());
  tell(&Observer::on_block_start, id);
}

Block::Status Block::run_round() {
  using Stop = WarpRunner::Stop;
  Status best = Status::kStopped;
  async->waits.clear();
  for (WarpRunner& runner : warps_) {
    if (!runner.alive() || runner.is_at_barrier) continue;
    const Stop stop = runner.run();
    best = std::min(best, stop == Stop::kPolling   ? Status::kPolling
                          : stop == Stop::kWaiting ? Status::kWaiting
                                                   : Status::kRunning);
    if (stop == Stop::kFinished) on_warp_finished(runner.warp);
    if (stop == Stop::kAtBarrier) arrive(runner);
  }
  release_barriers();
  if (live_warps_ > 0) return best;

  for (const AsyncState::OfWarp& warp : async->warps) {
    for (const AsyncState::BulkStore& store : warp.bulk_stores) store.complete();
  }
  cluster.note_progress();
  tell(&Observer::on_block_end, id);
  return Status::kFinished;
}

// To the cluster's barrier, a warp that has finished is one that has arrived.
void Block::on_warp_finished(const Warp& warp) {
  --live_warps_;
  if (blocks_in_cluster(settings.shape) > 1)
    tell(&Observer::on_arrive, WarpAt{id, warp.number, kAllLanes, 0}, cluster_barrier(),
         MemoryOrder::kAcquireRelease);
}

Frame& Block::take_frame(const Function& function, Frame* caller, const Instruction* call) {
  std::vector<Frame*>& free = free_frames_[function.number];
  if (free.empty()) free.push_back(&frames_.emplace_back(function));
  Frame& frame = *free.back();
  free.pop_back();
  frame.caller = caller;
  frame.call = call;
  frame.depth = caller ? caller->depth + 1 : 0;
  frame.stack_start = caller ? caller->stack_start + caller->function.local_bytes : 0;

  // Recursion has endless chains of calls, so it uses the codes of the outermost.
  Code called_from = caller ? caller->code_of(call) : 0;
  for (const Frame* outer = caller; outer; outer = outer->caller) {
    if (&outer->function != &function) continue;
    called_from = outer->called_from;
    break;
  }
  if (frame.first_code && frame.called_from == called_from) return frame;
  Code& known = first_codes_[std::uint64_t{called_from} << 32 | function.number];
  if (!known) known = program.first_code(function, called_from);
  frame.first_code = known;
  frame.called_from = called_from;
  return frame;
}

void Block::give_back(Frame& frame) {
  if (!frame.taints.empty()) frame.taints.clear();
  free_frames_[frame.function.number].push_back(&frame);
}

void Block::give_up(const Warp& warp) const {
  throw Failure{
      .kind = Failure::Kind::kEndlessLoop, .who = warp.here(warp.active), .trips = trips_};
}

// There are no cycles to count. Each look moves the clock far on, so that a wait for it ends soon.
std::uint64_t Block::read_clock() {
  constexpr std::uint64_t kCyclesBetweenLooks = 10'000;
  return clock_ += kCyclesBetweenLooks;
}

}  // namespace course::sim::ptx
