#pragma once

// This file tells which accesses of a launch are ordered by happens-before, and which could come
// either way round.

#include <array>
#include <bitset>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// This is one thread's access. All zeros means that there was none.
struct AccessRecord {
  std::uint32_t block;  // Blocks are counted from 1 here.
  std::uint32_t time;
  Code code;
  std::uint16_t thread : 10, rank : 4;  // The second is its block's, in the cluster.
  bool is_fenced : 1;                   // This tells whether the thread had passed a fence.
  // Even a relaxed arrival orders it. That holds for an event that touches no memory, such as a
  // wait.
  bool needs_no_release : 1;
  Action action;
  Ordering ordering;

  unsigned warp() const { return thread / kLanes; }
  ThreadAt thread_at() const { return {block - 1, thread, code, action}; }
};

// These lanes of one warp have accessed a word with one instruction, between the same barriers.
struct WarpAccess {
  AccessRecord record;  // It may be that of any one of the lanes.
  Mask lanes;

  static WarpAccess of(const AccessRecord& one) { return {one, kLaneBit[one.thread % kLanes]}; }
  AccessRecord of_lane(int lane) const {
    AccessRecord own = record;
    own.thread = record.warp() * kLanes + lane;
    return own;
  }
};

// For each thread of a cluster, a vector clock has the time before which its accesses are known to
// be done. Threads that have passed the same barriers share one. Null stands for all zeros.
//
// In a kernel with relaxed arrivals, it has two halves. The first says how far each thread has run,
// and the second how much of that it has released.
using VectorClock = std::shared_ptr<const std::vector<std::uint32_t>>;

// A fence *publishes* what its thread has done, or has seen done. But another cluster can learn of
// that only from a *signal*, which is any later store or atomic in global memory.
struct Publication {
  std::uint32_t time, block_barrier_at, warp_barrier_at;
  unsigned rank, warp;
  Mask lanes;
  VectorClock known;
  unsigned threads_in_block;
  bool is_device_wide = false;
  std::optional<std::uint32_t> signalled_at = {};

  // The access must be one of the same cluster.
  bool covers(const AccessRecord& record) const;
  Mask lanes_covered(const WarpAccess& access) const;
};

// A PublishedAccess says from which time on other clusters can acquire one lane's access.
struct PublishedAccess {
  // The access lacks a fence or a signal. If its cluster has finished, that will not change.
  static constexpr std::uint32_t kNotYet = UINT32_MAX - 1, kNever = UINT32_MAX;

  int lane;
  std::uint32_t time;
};

// This is a set of blocks that has a fixed size. Blocks that are far apart share a bit, so the set
// may seem to have too many blocks. That can hide a race, but it cannot invent one.
class BlockFilter {
 public:
  void add(std::uint32_t block) { bits_.set(block % bits_.size()); }
  void add(const BlockFilter& others) { bits_ |= others.bits_; }
  bool may_have(std::uint32_t block) const { return bits_.test(block % bits_.size()); }

 private:
  std::bitset<1024> bits_;
};

// This is what the blocks of a launch have in common.
struct LaunchClock {
  unsigned threads_in_block = 1024;  // It is rounded up to whole warps.
  bool has_relaxed_barriers = false;
  std::uint32_t now = 1;
  // These three hold blocks as AccessRecord::block counts them.
  std::unordered_map<std::uint32_t, std::vector<Publication>> publications = {};
  std::unordered_set<std::uint32_t> running = {};  // A block leaves when another takes its slot.
  // For each block, this has the blocks whose flags its cluster has seen, directly or through a
  // chain of flags. After a fence, it has the cluster's own blocks too.
  std::unordered_map<std::uint32_t, BlockFilter> flags_seen = {};

  // Neighbouring words ask about the same accesses, so this caches Clock::last_published().
  struct Answer {
    WarpAccess access;
    PublishedAccess published;
  };
  std::array<Answer, 251> answers = {};
};

// This is what those who have arrived at a barrier hand on to those who pass it.
struct BarrierClock {
  std::vector<std::uint32_t> arrived;
  VectorClock completed;
  std::uint32_t acquired_at = 0;

  void complete_phase() { completed = std::make_shared<const std::vector<std::uint32_t>>(arrived); }
};

// This is one block's view of time. Time moves only at barriers and fences. Two threads' accesses
// with neither between them could happen in either order on a GPU, whichever order they happened to
// have here. So a race is found on the first run, without luck.
//
// Locks and flags order accesses too. A thread *acquires* when it looks, by an atomic or a volatile
// read, at a word that was changed after a fence. It is then after all that has been published so
// far by its own cluster, and by the blocks whose flags that cluster has seen.
class Clock {
 public:
  explicit Clock(LaunchClock& launch) : launch_(launch) {}

  // `cluster` has the number of each of its blocks.
  void start_block(std::span<const std::uint64_t> cluster, unsigned rank);
  void pass_block_barrier();
  void pass_warp_barrier(unsigned warp, Mask lanes = kAllLanes);
  void fence(unsigned warp, Mask lanes, bool is_device_wide);
  void signal();
  void acquire(unsigned thread);
  // This block looks at a word of global memory, which that access has changed.
  void see_flag(const AccessRecord& raised) {
    if (!launch_.flags_seen.empty() && raised.block && !in_this_cluster(raised))
      learn_flags_of(raised.block);
  }
  // This block updates such a word too, but the word's cell goes on naming only that access.
  void join_flag(const AccessRecord& raised);

  // After a shuffle or an mma, one lane can arrive at an mbarrier for all.
  void lanes_converge(unsigned warp);

  // These are for a named barrier, an mbarrier or the cluster's barrier, which order single lanes.
  void arrive(unsigned warp, Mask lanes, BarrierClock& barrier,
              MemoryOrder order = MemoryOrder::kAcquireRelease);
  void pass(unsigned warp, Mask lanes, const BarrierClock& barrier,
            MemoryOrder order = MemoryOrder::kAcquireRelease);

  unsigned rank() const { return rank_; }
  void tick() { ++launch_.now; }
  Publication publish(unsigned warp, Mask lanes);

  AccessRecord stamp(unsigned thread, Code code, Action action,
                     Ordering ordering = Ordering::kWeak) const {
    const bool is_fenced = has_lane(fenced_[thread / kLanes], static_cast<int>(thread % kLanes));
    return {block_, launch_.now, code,    static_cast<std::uint16_t>(thread), rank_, is_fenced,
            false,  action,      ordering};
  }

  // This tells whether all threads that can reach this block's shared memory have met since then.
  bool is_before_barrier(const AccessRecord& record) const {
    return record.time < full_barrier_at_;
  }
  // This tells whether the access is one of this cluster that __syncthreads() has not put in the
  // past.
  bool is_recent(const AccessRecord& record) const {
    return in_this_block(record) ? record.time >= block_barrier_at_ : in_this_cluster(record);
  }
  bool in_this_block(const AccessRecord& record) const { return record.block == block_; }
  bool in_this_cluster(const AccessRecord& record) const {
    return record.block == cluster_[record.rank] && record.block;
  }

  // This tells whether no barrier keeps `thread`, of this block, behind an earlier access of this
  // cluster.
  bool is_concurrent_with(unsigned thread, const AccessRecord& earlier) const {
    if (!in_this_block(earlier))
      return blocks_ > 1 && in_this_cluster(earlier) && !knows(thread, earlier);
    return earlier.time >= block_barrier_at_ && earlier.thread != thread &&
           (earlier.warp() != thread / kLanes || !has_met_in_warp(thread, earlier)) &&
           !knows(thread, earlier);
  }

  bool has_acquired(unsigned thread, const AccessRecord& earlier) const;
  bool has_acquired_since(unsigned thread, const AccessRecord& earlier) const {
    return !acquired_at_.empty() && acquired_at_[thread] >= earlier.time;
  }
  // Of the lanes' accesses, this function gives the one that is published last.
  PublishedAccess last_published(const WarpAccess& access) const;

  // This tells whether anything at all keeps it behind an earlier access of any block.
  bool is_after(unsigned thread, const AccessRecord& earlier) const {
    return (in_this_cluster(earlier) && !is_concurrent_with(thread, earlier)) ||
           has_acquired(thread, earlier);
  }
  // The earlier access may have been made by any of those lanes of its warp.
  bool is_after_any(unsigned thread, AccessRecord earlier, Mask lanes) const;
  bool is_after_start_of(unsigned thread, unsigned rank) const;

  // This tells whether the thread would be after the access, if no barrier in between were relaxed.
  bool lacks_release(unsigned thread, AccessRecord earlier) const;

 private:
  std::size_t threads_in_cluster() const { return std::size_t{blocks_} * launch_.threads_in_block; }
  bool has_met_in_warp(unsigned thread, const AccessRecord& earlier) const {
    return earlier.time < whole_warp_barrier_at_[thread / kLanes] ||
           (!lanes_met_at_.empty() &&
            earlier.time < lanes_met_at_[thread][earlier.thread % kLanes]);
  }
  bool knows(unsigned thread, const AccessRecord& earlier) const {
    if (known_.empty() || !known_[thread]) return false;
    const std::size_t half =
        launch_.has_relaxed_barriers && !earlier.needs_no_release ? threads_in_cluster() : 0;
    return earlier.time <
           (*known_[thread])[half + earlier.rank * launch_.threads_in_block + earlier.thread];
  }
  PublishedAccess find_last_published(WarpAccess access) const;
  void learn_flags_of(std::uint32_t other);
  bool has_seen_flag_of(const AccessRecord& record) const;
  void learn(unsigned warp, Mask lanes, const VectorClock& times);
  VectorClock known_to(unsigned warp, Mask lanes) const;
  void share_knowledge(unsigned warp);

  LaunchClock& launch_;
  std::array<std::uint32_t, 16> cluster_{};  // Its blocks are counted as in AccessRecord::block.
  unsigned blocks_ = 1;
  std::uint16_t rank_ = 0;
  std::uint32_t block_ = 0, block_barrier_at_ = 0, full_barrier_at_ = 0;
  // Old times do no harm to a new block.
  std::array<std::uint32_t, kLanes> warp_barrier_at_{}, whole_warp_barrier_at_{}, converged_{};
  // Each thread has a vector clock of its warp. This is empty unless a __syncwarp() had a partial
  // mask.
  std::vector<Lanes<std::uint32_t>> lanes_met_at_;
  // Each thread has one. It is empty if they have met only at __syncthreads().
  std::vector<VectorClock> known_;
  // A fence of each warp acquires what its relaxed waits have seen released.
  std::array<VectorClock, kLanes> not_yet_acquired_;

  std::array<Mask, kLanes> fenced_{};
  // Each thread has one. It is empty if no thread has acquired anything.
  std::vector<std::uint32_t> acquired_at_;
};

}  // namespace course::sim
