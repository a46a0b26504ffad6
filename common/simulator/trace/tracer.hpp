#pragma once

// Watches one launch. The compiler's hooks tell it what the running thread does, and the scheduler
// tells it whose turn it is and who waits for whom.

#include <sim/launch.hpp>
#include <vector>

#include "common/simulator/estimate/guess.hpp"
#include "common/simulator/recording.hpp"
#include "common/simulator/trace/lock_step.hpp"
#include "common/simulator/trace/races.hpp"
#include "common/simulator/trace/tally.hpp"
#include "common/simulator/trace/thread_checks.hpp"

namespace course::sim {

class Tracer {
 public:
  enum class Next { kGoOn, kPause, kStop, kCutShort };  // What the running thread should do.

  Tracer(const LaunchSite& site, const LaunchShape& shape, const KernelCall& call,
         const Recording::Options& limits);

  // From the hooks
  Next access(const Access& access) {
    ThreadChecks& own = thread().checks;
    if (own.has_doubts()) own.settle_doubts();
    if (LocalMemory::in_arena(access.address)) {
      own.check_local(access, culprit(access), clock_);
      return Next::kGoOn;
    }
    Array* array = arrays_.find(access.address);
    is_volatile_ = access.is_volatile;
    if (array || !arrays_.is_program(access.address)) return check_and_count(array, access);
    if (access.action != Action::kRead) note_write_in_program(access);
    return Next::kGoOn;
  }
  Address declare_local(const char* name, Address on_stack, const Layout& layout, bool is_set,
                        Code code) {
    return thread().checks.locals.declare(name, on_stack, layout, is_set, code, clock_.now());
  }
  ThreadChecks& checks() { return thread().checks; }
  const ThreadChecks& checks_of_lane(int lane) const {
    return threads_[index_ / kLanes * kLanes + lane].checks;
  }
  void copy_arrives(Address address, int width);
  void fence(bool device_wide) { clock_.fence(index_, device_wide); }
  void call(Code from) {
    heard_ = true;
    trail_->call(from);
  }
  void leave(Code code) { trail_->leave(code); }
  void early_return(Code code) { thread().returned_at = code; }
  Next enter(Code code) {
    const bool has_looped = trail_->enter(code, loops_);
    if (counts_steps && trail_->latest_code() == code) trail_->step(code);
    if (!has_looped) return Next::kGoOn;
    if (++trips_ > limits_.loop_limit || block_accesses_ > limits_.access_limit)
      return give_up(code);
    if (effort() > most_effort) return Next::kCutShort;
    if (trail_->length() <= kLongestTrail) return Next::kGoOn;
    has_polled_ |= std::exchange(is_volatile_, false);
    return Next::kPause;
  }

  // From the scheduler
  void start_block(unsigned number);
  void switch_to(unsigned index) {
    index_ = index;
    trail_ = &trails_[index];
    thread_ = &threads_[index];
  }
  void warp_meets(unsigned warp) { clock_.warp_meets(warp); }
  void warp_rests(unsigned warp, std::uint32_t paused_lanes);
  void block_meets(const std::vector<Code>& barrier_of_thread);  // 0 for a finished thread.
  void finish_block();

  Code latest_code() const { return trail_->latest_code(); }
  std::size_t static_shared_bytes() const { return arrays_.static_shared_bytes(); }
  std::uint64_t effort() const {
    return trips_ + block_accesses_ + 8 * threads_.size();
  }                                                   // In this block.
  bool has_heard_anything() const { return heard_; }  // Not if the kernel was compiled for speed.
  bool has_polled() const { return has_polled_; }     // Or has looped long over something volatile.
  std::vector<Address> written_in_program() const;    // For each line that does so, one address.

  // After the last block
  void finish(LaunchCounters& launch, double scale);
  std::vector<Footprint> footprints();
  Names names() const;

  bool counts_steps = false;
  Guess* guess = nullptr;                  // Is told of every request and step.
  std::uint64_t most_effort = UINT64_MAX;  // A block is cut short after so much, with no finding.

 private:
  // A lane pauses after this many events so that its trail can be walked. That bounds memory, and
  // lets a thread that spins on a flag give way to the one that will set it.
  static constexpr std::size_t kLongestTrail = 1024;

  struct Thread {
    Code returned_at = 0;
    std::uint64_t global_accesses = 0;
    int copies_under_way = 0;
    ThreadChecks checks;
  };

  Thread& thread() { return *thread_; }
  Culprit culprit(const Access& access) const {
    return {clock_.block(), index_, access.code, access.action};
  }
  Next check_and_count(Array* array, const Access& access);
  [[gnu::cold]] Next reject(const Array* array, const Access& access);
  void check_if_set(const Array& array, const Access& access);
  [[gnu::cold]] void note_write_in_program(const Access& access);
  Next give_up(Code code) const;

  Arrays arrays_;
  Clock clock_;
  Races races_{clock_};
  LoopEnds loops_;
  Tally tally_;
  std::vector<Trail> trails_;
  std::vector<Thread> threads_;
  Trail* trail_ = nullptr;
  Thread* thread_ = nullptr;
  unsigned index_ = 0;
  std::uint64_t trips_ = 0, block_accesses_ = 0, global_accesses_ = 0, most_accesses_ = 0;
  std::uint64_t shared_reads_ = 0, shared_reads_beside_copies_ = 0;
  const Recording::Options& limits_;
  std::map<Code, Address> written_in_program_;
  bool heard_ = false, is_volatile_ = false, has_polled_ = false;
};

}  // namespace course::sim
