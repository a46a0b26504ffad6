#include "common/simulator/runtime/block.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "common/simulator/diagnosis/findings.hpp"

namespace course::sim {

// The storage behind threadIdx, blockIdx, blockDim and gridDim.
__thread uint3 thread_index asm("course_sim_thread_index");
__thread uint3 block_index asm("course_sim_block_index");
__thread uint3 block_size asm("course_sim_block_size");
__thread uint3 grid_size asm("course_sim_grid_size");

using State = Thread::State;

Range built_in_variables() {
  const auto [first, last] = std::minmax({&thread_index, &block_index, &block_size, &grid_size});
  return {reinterpret_cast<Address>(first),
          reinterpret_cast<Address>(last + 1) - reinterpret_cast<Address>(first)};
}

Block::Block(const LaunchShape& shape, const KernelCall& call, Tracer* tracer)
    : shape_(shape),
      call_(call),
      tracer_(tracer),
      threads_(std::size_t{shape.block.x} * shape.block.y * shape.block.z),
      meetings_(threads_.size()),
      barriers_(threads_.size()) {
  block_size = shape.block;
  grid_size = shape.grid;
  const dim3 size = shape.block;
  for (unsigned i = 0; i < threads_.size(); ++i) {
    threads_[i].index = {i % size.x, i / size.x % size.y, i / size.x / size.y};
  }
  running_ = this;
}

Block::~Block() {
  running_ = nullptr;
  if (error_) FiberPool::abandon_all();
}

cudaError_t Block::run(std::uint64_t number, unsigned threads) {
  block_index = block_at(shape_, number);
  number_ = static_cast<unsigned>(number);
  seconds = 0;
  for (unsigned i = 0; Thread & thread : threads_) {
    thread.state = i++ < threads ? State::kReady : State::kFinished;
    thread.copies.clear();
  }
  if (tracer_) tracer_->start_block(number_);

  bool more = true;
  while (more && !error_) {
    bool some_paused = false;
    for (unsigned warp = 0; warp * kLanes < threads_.size() && !error_; ++warp) {
      some_paused |= run_warp(warp);
    }
    more = some_paused || (!error_ && release_barrier());
  }
  if (tracer_ && !error_) tracer_->finish_block();
  return error_;
}

// Runs a warp as far as it can go alone. Returns true if some lane only paused.
bool Block::run_warp(unsigned warp) {
  const unsigned first = warp * kLanes, last = std::min<unsigned>(first + kLanes, threads_.size());
  do {
    for (unsigned thread = first; thread < last; ++thread) {
      if (threads_[thread].state == State::kReady) resume(thread);
      if (error_) return false;
    }
  } while (release_meetings(warp));

  std::uint32_t paused = 0;
  for (unsigned thread = first; thread < last; ++thread) {
    if (threads_[thread].state != State::kPaused) continue;
    threads_[thread].state = State::kReady;
    paused |= 1U << (thread - first);
  }
  if (tracer_) tracer_->warp_rests(warp, paused);
  return paused != 0;
}

inline void Block::resume(unsigned thread) {
  current_ = thread;
  Thread& self = threads_[thread];
  thread_index = self.index;
  if (!self.fiber) self.fiber = FiberPool::take(fiber_body);
  if (tracer_) {
    tracer_->switch_to(thread);
    listener = tracer_;
  }
  is_in_thread = true;
  self.fiber->resume();
  is_in_thread = false;
  if (tracer_) listener = nullptr;
  Thread& last = threads_[current_];
  if (last.state == State::kFinished) FiberPool::give_back(std::exchange(last.fiber, nullptr));
}

// A fiber serves one thread after another, of whichever launch is running.
void Block::fiber_body() {
  while (true) {
    running_->call_.run(running_->call_.closure);
    if (!running_->pass_fiber_on()) running_->wait(State::kFinished, 0);
  }
}

// If the next lane is yet to start, it does so here, which spares two switches.
bool Block::pass_fiber_on() {
  const unsigned next = current_ + 1;
  if (tracer_ || next % kLanes == 0 || next == threads_.size() ||
      threads_[next].state != State::kReady || threads_[next].fiber)
    return false;
  thread().state = State::kFinished;
  threads_[next].fiber = std::exchange(thread().fiber, nullptr);
  thread_index = threads_[current_ = next].index;
  return true;
}

void Block::stop(cudaError_t error) {
  error_ = error;
  wait(State::kPaused, 0);
  std::abort();  // Nobody resumes a stopped block.
}

void Block::crash(Code code, const char* deed) {
  if (tracer_) listener = nullptr;
  flag({Fault::kCrash, code}, [&] { return explain_crash(culprit(code), deed); });
  stop(cudaErrorLaunchFailure);
}

// As on a GPU, a barrier opens when every thread that has not finished is at one.
bool Block::release_barrier() {
  bool any = false;
  votes_ = 0;
  for (current_ = 0; current_ < threads_.size(); ++current_) {
    Thread& self = thread();
    if (self.state == State::kAtWarpMeeting) {
      flag({Fault::kSkippedBarrier, self.waits_at},
           [&] { return explain_warp_deadlock(culprit(self.waits_at), self.mask); });
      error_ = cudaErrorLaunchFailure;
      return false;
    }
    barriers_[current_] = self.waits_at;
    if (self.state != State::kAtBarrier) continue;
    self.state = State::kReady;
    votes_ += static_cast<int>(self.value);
    any = true;
  }
  if (any && tracer_) tracer_->block_meets(barriers_);
  return any;
}

void Block::report_wrong_mask(unsigned mask, Code code) const {
  const Deafness deaf;
  flag({Fault::kBadShuffle, code}, [&] { return explain_wrong_mask(culprit(code), mask); });
}

// Releases each group of lanes that is complete. Returns true if there was one.
bool Block::release_meetings(unsigned warp) {
  const unsigned first = warp * kLanes, count = std::min<unsigned>(kLanes, threads_.size() - first);
  const auto lanes_where = [&](auto predicate) {
    unsigned lanes = 0;
    for (unsigned i = 0; i < count; ++i) lanes |= unsigned{predicate(first + i)} << i;
    return lanes;
  };

  bool released = false;
  for (unsigned leader = first; leader < first + count; ++leader) {
    if (threads_[leader].state != State::kAtWarpMeeting) continue;
    const Meeting meeting = meetings_[leader];
    const unsigned mask = threads_[leader].mask;
    const unsigned here = lanes_where([&](unsigned t) {
      return threads_[t].state == State::kAtWarpMeeting && threads_[t].mask == mask &&
             meetings_[t] == meeting &&
             (meeting != Meeting::kWhoIsHere || threads_[t].waits_at == threads_[leader].waits_at);
    });
    const unsigned alive =
        lanes_where([&](unsigned t) { return threads_[t].state != State::kFinished; });
    if (mask & alive & ~here) continue;

    for (unsigned lane = 0; lane < count; ++lane) {
      if (!(here >> lane & 1)) continue;
      Thread& member = threads_[first + lane];
      met_values_[lane] = member.value;
      member.mask = here;
      member.state = State::kReady;
    }
    if (meeting == Meeting::kSynchronise && tracer_) tracer_->warp_meets(warp);
    released = true;
  }
  return released;
}

}  // namespace course::sim
