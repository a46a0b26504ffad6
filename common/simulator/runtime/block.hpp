#pragma once

// The scheduler. A worker runs one block after another. Within a block, each lane of a warp runs
// until it finishes or has to wait; then the next warp has its turn.

#include <array>
#include <climits>
#include <sim/launch.hpp>
#include <vector>

#include "common/simulator/runtime/fiber.hpp"
#include "common/simulator/trace/tracer.hpp"

namespace course::sim {

// An asynchronous copy that has been started and not yet waited for.
struct PendingCopy {
  void* to;
  const void* from;
  std::size_t bytes;
  std::size_t zero_fill;
  std::size_t batch;
};

struct Thread {
  enum class State { kReady, kPaused, kAtWarpMeeting, kAtBarrier, kFinished };

  uint3 index{};
  State state = State::kReady;
  Fiber* fiber = nullptr;
  Code waits_at = 0;
  unsigned mask = 0;        // The lanes that it waits for, and afterwards those that it met.
  std::uint64_t value = 0;  // What it brings to a meeting.
  std::size_t batches = 0;
  std::vector<PendingCopy> copies;
};

class Block {
 public:
  enum class Meeting {
    kExchange,     // Shuffles and votes: they pass values, and do not order memory.
    kSynchronise,  // __syncwarp
    kWhoIsHere,    // __activemask: waits for nobody.
  };
  struct Met {
    unsigned lanes;
    const std::array<std::uint64_t, kLanes>& values;
  };

  Block(const LaunchShape& shape, const KernelCall& call, Tracer* tracer);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  static constexpr cudaError_t kCutShort = cudaErrorNotReady;  // No fault of the kernel's.

  // After an error, no other block can be run. Threads from `threads` on stay out of it.
  cudaError_t run(std::uint64_t number, unsigned threads = UINT_MAX);

  // The rest is for the running thread to call.
  static Block* running() { return running_; }
  Thread& thread() { return threads_[current_]; }
  int lane() const { return static_cast<int>(current_ % kLanes); }
  Culprit culprit(Code code) const { return {number_, current_, code}; }
  Tracer* tracer() const { return tracer_; }

  [[gnu::always_inline]] int meet_block(bool predicate, Code code) {
    thread().value = predicate;
    wait(Thread::State::kAtBarrier, code);
    return votes_;
  }
  [[gnu::always_inline]] Met meet_warp(Meeting meeting, unsigned mask, std::uint64_t value,
                                       Code code) {
    if (meeting != Meeting::kWhoIsHere && !(mask >> lane() & 1)) report_wrong_mask(mask, code);
    meetings_[current_] = meeting;
    thread().mask = mask;
    thread().value = value;
    wait(Thread::State::kAtWarpMeeting, code);
    return {thread().mask, met_values_};
  }
  void pause() { wait(Thread::State::kPaused, 0); }
  [[noreturn]] void stop(cudaError_t error);
  [[noreturn]] void crash(Code code, const char* deed);  // Reports what the thread did, and stops.

  bool has_printed = false, has_read_clock = false;
  bool is_quiet = false;  // If so, a crash ends it with no finding.
  volatile bool is_in_thread = false;
  int seconds = 0;  // For which the present block has run, if a Watchdog counts them.

  // The tracer, while the kernel's own code runs, and null while the simulator's does.
  static inline constinit Tracer* listener = nullptr;

  // The simulator may call a library template whose traced copy the linker preferred to ours. The
  // tracer must not hear about that.
  struct Deafness {
    Tracer* const tracer = listener;
    Deafness() {
      if (tracer) listener = nullptr;
    }
    ~Deafness() {
      if (tracer) listener = tracer;
    }
  };

 private:
  static void fiber_body();
  bool pass_fiber_on();
  [[gnu::always_inline]] void wait(Thread::State state, Code code) {
    if (tracer_ && tracer_->checks().has_doubts()) {
      const Deafness deaf;
      tracer_->checks().settle_doubts();
    }
    thread().state = state;
    thread().waits_at = code;
    thread().fiber->suspend();
  }
  [[gnu::always_inline]] inline void resume(unsigned thread);
  void report_wrong_mask(unsigned mask, Code code) const;
  bool run_warp(unsigned warp);
  bool release_meetings(unsigned warp);
  bool release_barrier();

  static inline constinit thread_local Block* running_ = nullptr;
  const LaunchShape& shape_;
  const KernelCall& call_;
  Tracer* tracer_;
  std::vector<Thread> threads_;
  std::vector<Meeting> meetings_;
  std::vector<Code> barriers_;
  std::array<std::uint64_t, kLanes> met_values_{};
  unsigned current_ = 0;
  unsigned number_ = 0;
  int votes_ = 0;
  cudaError_t error_ = cudaSuccess;
};

}  // namespace course::sim
