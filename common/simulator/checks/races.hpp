#pragma once

#include <deque>
#include <set>

#include "common/simulator/checks/displaced_accesses.hpp"
#include "common/simulator/checks/wait_log.hpp"
#include "common/simulator/memory/footprint.hpp"

namespace course::sim {

// This says what a kernel has beside __syncthreads() and __syncwarp(). The check then needs more
// records.
struct Synchronisation {
  bool orders_some_threads = false;  // It has mbarriers, named barriers, clusters or fences.
  bool has_relaxed_barriers = false;
  // This tells whether a thread may know that it is the last to update a word. To find that out
  // takes time, so the check asks only when it needs to know.
  std::function<bool()> may_observe_atomics = [] { return true; };
};

// These are the records of one array in global memory, or of one block's shared memory.
struct AccessHistory {
  AccessHistory(std::size_t bytes, Scope scope) : cells(bytes), displaced(bytes, scope) {}

  std::size_t bytes() const { return cells.bytes() + displaced.bytes(); }

  Shadow<Cell> cells;
  DisplacedAccesses displaced;
};

// This holds each access of a launch to the rules of hazards.hpp, and reports those that break
// them.
class RaceCheck : public Observer {
 public:
  RaceCheck(const Phrases& phrases, const Synchronisation& synchronisation);

  void on_block_start(const BlockId& block) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_copy_arrived(const WarpAt& who, const Access& copy) override;
  void on_block_barrier(std::span<const WarpAt> waiting) override;
  void on_warp_barrier(const WarpAt& who) override;
  void on_fence(const WarpAt& who, bool is_device_wide) override;
  void on_arrive(const WarpAt& who, const BarrierId& barrier, MemoryOrder order) override;
  void on_phase_complete(const BarrierId& barrier) override;
  void on_pass(const WarpAt& who, const BarrierId& barrier, MemoryOrder order) override;
  void on_mbarrier_init(const BarrierId& barrier, const MbarrierState& state) override;
  void on_mbarrier_init_fence(const WarpAt& who) override;
  void on_lanes_converged(const WarpAt& who) override;
  void on_async_start(const WarpAt& who, const AsyncOperation& operation) override;
  void on_commit(const WarpAt& who, Queue queue) override;
  void on_group_wait(const WarpAt& who, const GroupWait& wait) override;

  void finish();  // Call this at the end of the launch.
  bool is_in_race(Code code) const { return racing_.contains(code); }
  std::size_t shadow_bytes() const;

  // The shadow memory also shows which bytes the blocks have touched.
  std::vector<Footprint> footprints();
  // This counts the distinct elements of global memory that were written, or gives 0 if their size
  // is unknown.
  std::uint64_t outputs() const;

  // The checks of asynchronous operations and of clusters build on its records.
  Clock& clock_of(const BlockId& block) { return blocks_[block.slot].clock; }
  // For shared memory, `slot` is that of its owner.
  AccessHistory& history_of(const Region& region, unsigned slot);
  const std::shared_ptr<WaitLog>& log_of(unsigned slot, unsigned warp, Queue queue);
  void report_copy_in_flight(unsigned slot, const AccessRecord& copy, const ThreadAt& who,
                             const std::function<Target()>& what);
  AccessRecord stamp_event(const WarpAt& who);  // It is later than all that came before.
  void note_race(Code code) { racing_.insert(code); }

  // If only a relaxed barrier lies between the two accesses, this makes the finding say so.
  void explain_relaxed_barrier(unsigned slot, const AccessRecord& earlier, unsigned thread,
                               Finding& finding) const;

 private:
  struct BlockState {
    explicit BlockState(LaunchClock& launch);

    Clock clock;
    AccessHistory shared;
    std::set<std::uint32_t> mbarriers;  // These are their offsets.
    Code relaxed_at = 0;                // Its latest relaxed arrival or wait was here.
    std::map<std::pair<BarrierId::Kind, std::uint32_t>, BarrierClock> barriers;
    // They are indexed by their warps.
    std::map<std::pair<unsigned, Queue>, std::shared_ptr<WaitLog>> logs;
  };

  struct GlobalArray {
    explicit GlobalArray(const Region& region)
        : region(region), history(region.bytes, Scope::kGrid) {}

    const Region& region;
    AccessHistory history;
    std::array<Footprint, 3> used = {{{Action::kRead}, {Action::kWrite}, {Action::kAtomic}}};
    std::size_t bytes_written = 0;
  };

  // These are two accesses that can be judged only at the end.
  struct DeferredRace {
    ThreadAt earlier, later;
    Target what;
  };

  BarrierClock& clock_of(const BarrierId& barrier) {
    return blocks_[barrier.slot].barriers[{barrier.kind, barrier.number}];
  }
  GlobalArray& array_of(const Region& region);

  template <Scope kScope>
  void check(const WarpAt& who, const Access& access, AccessHistory& history, std::size_t start,
             GlobalArray* array);
  void keep_displaced_readers(const WarpAt& who, const Access& access, AccessHistory& history,
                              std::size_t start);
  Hazard check_displaced(DisplacedAccesses& displaced, std::size_t offset, const Access& access,
                         const AccessRecord& record, const Clock& clock);
  bool may_observe_atomics();
  void excuse_read_before_atomic(const Cell& cell, const Access& access,
                                 const AccessRecord& record);
  [[gnu::cold]] void report(unsigned slot, const Access& access, const AccessRecord& record,
                            const Hazard& hazard);
  void report_race(const ThreadAt& earlier, const ThreadAt& later,
                   const std::function<Target()>& what,
                   const std::function<void(Finding&)>& amend = {});

  const Phrases& phrases_;
  const bool keeps_all_;  // If this is not set, two readers and two atomics of a word are enough.
  const std::function<bool()> find_whether_observes_atomics_;
  std::optional<bool> may_observe_atomics_;
  LaunchClock launch_clock_;
  std::deque<BlockState> blocks_;  // They are indexed by their slots.
  std::map<const Region*, GlobalArray> arrays_;

  std::map<Code, DeferredRace> reads_of_atomics_;  // They are indexed by the code of the read.
  std::map<std::pair<Code, Code>, DeferredRace> same_values_;
  std::set<Code> excused_, racing_;
  bool may_have_flags_ = false;  // The kernel has run an atomic or a fence.
};

}  // namespace course::sim
