#pragma once

// The interpreter knows nothing of bugs. It announces what each warp does, and each check is an
// Observer that listens to what concerns it.

#include <span>
#include <string>

#include "common/simulator/memory/access.hpp"
#include "common/simulator/memory/taint.hpp"

namespace course::sim {

// These are in asynchronous.hpp.
struct AsyncOperation;
struct Deadlock;
struct MbarrierState;

// This is a barrier of the block that has this slot.
struct BarrierId {
  enum class Kind : std::uint8_t { kNamed, kMbarrier, kCluster, kWarpgroup };

  unsigned slot;
  Kind kind;
  std::uint32_t number;  // For an mbarrier, this is its offset in shared memory.

  auto operator<=>(const BarrierId&) const = default;
};

// An arrival at a barrier usually releases the thread's earlier accesses, and a wait acquires them.
// A relaxed arrival or wait only counts, and orders no memory.
enum class MemoryOrder : std::uint8_t { kAcquireRelease, kRelaxed };

// These are the operations that a thread commits in groups, and then waits for.
enum class Queue : std::uint8_t { kCopies, kBulkCopies, kWgmmas };

struct GroupWait {
  Queue queue;
  unsigned left_pending;        // It waits for all but the latest so many groups.
  bool is_for_sources = false;  // Then it waits only until they have been read.
};

enum class Use : std::uint8_t { kStored, kAddress, kBranch, kOperand, kAtomic };

// An access like tile[y][x], by one lane, in which x is beyond the row.
struct RowOverrun {
  const Access& access;
  std::size_t row_bytes, step_bytes;  // These say how far y and x each move the address.
  std::int64_t index;                 // This is x.
};

// This is something wrong that a kernel survives.
struct Misuse {
  enum class Kind : std::uint8_t {
    kLaneNotInMask,
    kDivisionByZero,
    kPrintfFormat,
    kBadFragment,  // WMMA is given a matrix that it cannot load or store.
    // They differ in an .aligned instruction. `other` is where the other lanes are, if known.
    kLanesDisagree,
    kNoWgmmaFence,
    kAccumulatorInUse,  // `other` is the wgmma, as it is for the next.
    kOperandInUse,
    kUncountedBytes,  // A copy is still under way when the phase of its `mbarrier` completes.
  };

  Kind kind;
  Mask mask = 0;  // Only kLaneNotInMask has one.
  std::string cause = {};
  Code other = 0;
  const MbarrierState* mbarrier = nullptr;
};

// This is something that ends a launch.
struct Failure {
  enum class Kind : std::uint8_t {
    kInvalidAccess,  // It has been announced already.
    kTrap,
    kAssertion,
    kStackOverflow,
    kCrash,  // `cause` says what the thread does, as it does for the next two.
    kMisalignedAddress,
    kIllegalInstruction,
    kEndlessLoop,
    kWarpDeadlock,     // `mask` has the lanes that are waited for.
    kWarpApart,        // This is the same, at an .aligned instruction.
    kBarrierDeadlock,  // `deadlock` says what each warp waits for.
    kUnsupported,      // `cause` names what the simulator lacks.
  };

  Kind kind;
  WarpAt who;
  std::string cause = {}, hint = {};
  Mask mask = 0;
  std::uint64_t trips = 0;
  std::shared_ptr<const Deadlock> deadlock = {};
  Code other = 0;  // For kWarpApart, some of the other lanes are here.
};

enum class CountedWork : std::uint8_t { kTensorMultiplyAdds, kFullDp4as, kLdmatrixBytes };

class Observer {
 public:
  Observer() = default;
  virtual ~Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  virtual void on_block_start(const BlockId& /*block*/) {}
  virtual void on_block_end(const BlockId& /*block*/) {}

  // An access to memory is announced just before it happens.
  virtual void on_access(const WarpAt& /*who*/, const Access& /*access*/) {}
  virtual void on_invalid_access(const WarpAt& /*who*/, const InvalidAccess& /*invalid*/) {}
  virtual void on_row_overrun(const WarpAt& /*who*/, const RowOverrun& /*overrun*/) {}
  virtual void on_copy_arrived(const WarpAt& /*who*/, const Access& /*copy*/) {}
  virtual void on_unset_use(const WarpAt& /*who*/, const UnsetValue& /*value*/, Use /*use*/) {}
  virtual void on_non_finite_store(const WarpAt& /*who*/, const NonFiniteValue& /*value*/) {}
  virtual void on_access_through(const WarpAt& /*who*/, const Access& /*access*/,
                                 const KernelPointer& /*pointer*/) {}

  // These events synchronise threads. At __syncthreads(), `waiting` has every thread that has not
  // finished.
  virtual void on_block_barrier(std::span<const WarpAt> /*waiting*/) {}
  virtual void on_warp_barrier(const WarpAt& /*who*/) {}
  virtual void on_fence(const WarpAt& /*who*/, bool /*is_device_wide*/) {}
  virtual void on_return(const WarpAt& /*who*/) {}

  // These are for any other barrier. When a phase completes, whoever then passes the barrier is
  // ordered after all who arrived in that phase.
  virtual void on_arrive(const WarpAt& /*who*/, const BarrierId& /*barrier*/,
                         MemoryOrder /*order*/) {}
  virtual void on_phase_complete(const BarrierId& /*barrier*/) {}
  virtual void on_pass(const WarpAt& /*who*/, const BarrierId& /*barrier*/, MemoryOrder /*order*/) {
  }
  virtual void on_mbarrier_init(const BarrierId& /*barrier*/, const MbarrierState& /*state*/) {}
  virtual void on_mbarrier_init_fence(const WarpAt& /*who*/) {}

  // These are griddepcontrol.wait and griddepcontrol.launch_dependents.
  virtual void on_grid_dependency_wait(const WarpAt& /*who*/) {}
  virtual void on_launch_dependents(const WarpAt& /*who*/) {}

  // All lanes have run a shuffle, an mma or the like. Only kernels with mbarriers announce it.
  virtual void on_lanes_converged(const WarpAt& /*who*/) {}

  // These are for asynchronous operations. A cp.async starts as an access, of the kind
  // Action::kCopy.
  virtual void on_async_start(const WarpAt& /*who*/, const AsyncOperation& /*operation*/) {}
  virtual void on_commit(const WarpAt& /*who*/, Queue /*queue*/) {}
  virtual void on_group_wait(const WarpAt& /*who*/, const GroupWait& /*wait*/) {}
  virtual void on_proxy_fence(const WarpAt& /*who*/, bool /*for_shared*/, bool /*for_global*/) {}

  virtual void on_misuse(const WarpAt& /*who*/, const Misuse& /*misuse*/) {}
  virtual void on_counted_work(CountedWork /*kind*/, std::uint64_t /*count*/) {}
};

}  // namespace course::sim
