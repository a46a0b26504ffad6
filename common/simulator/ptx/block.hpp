#pragma once

// A Block is one thread block that is under way, with its warps, its memory and its barriers.

#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/memory/arrays.hpp"
#include "common/simulator/memory/block_memory.hpp"
#include "common/simulator/memory/launch_shape.hpp"
#include "common/simulator/memory/undo_log.hpp"
#include "common/simulator/ptx/stored_taints.hpp"
#include "common/simulator/ptx/warp_runner.hpp"

namespace course::sim::ptx {

class Cluster;
class DeviceRuntime;
struct AsyncState;

// This is what all the blocks of one run share.
struct RunSettings {
  Program& program;
  const LaunchShape& shape;
  const Gpu& gpu;
  std::vector<Observer*> observers = {};

  // With this, observers hear of every access and taints are followed, which is several times
  // slower. The stores will be undone, and nothing is printed.
  UndoLog* undo_log = nullptr;

  // If this is not null, an unset value that may be copied stays unset in global memory.
  SpoilingStores* spoiling_stores = nullptr;

  // Their types tell an unset value from a gap in a struct.
  Arrays arrays = Arrays(std::vector<PointerArgument>());

  // These are pointers to taint, by their offsets among the parameters. Their uses are announced.
  std::vector<std::size_t> followed_pointers = {};

  DeviceRuntime* device_runtime = nullptr;
  std::size_t static_shared_bytes = 0;  // The machine code has this many.
  Address grid_barrier = 0;             // Only a cooperative launch has one.
  int registers = 0;  // A thread starts with this many. It is 0 if setmaxnreg has no effect.
  std::uint64_t loop_limit = UINT64_MAX, access_limit = UINT64_MAX;
};

// This is what a barrier instruction has as its detail. The inputs of one within a block are the
// barrier's number, how many threads it waits for (0 for all), and for a reduction a predicate.
struct BarrierUse {
  enum class Kind : std::uint8_t {
    kSync,
    kArrive,
    kCount,
    kAll,
    kAny,
    kClusterArrive,
    kClusterWait,
  };

  Kind kind;
  bool is_aligned;  // Then all lanes of a warp must run this very instruction.
  MemoryOrder order = MemoryOrder::kAcquireRelease;
};

class Block {
 public:
  // These go from the best to the worst. A block *polls* memory that another cluster may change. It
  // *waits* for what only its own cluster can do. It is *stopped* if all of its warps are at
  // barriers.
  enum class Status : std::uint8_t { kRunning, kPolling, kWaiting, kStopped, kFinished };

  Block(const RunSettings& settings, Cluster& cluster, unsigned slot, unsigned rank);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void start(std::uint64_t number);
  Status run_round();  // This gives each warp a turn. It throws Failure.
  void describe_waits(Deadlock& deadlock);

  // These are for the cluster's barrier. This gives the fewest of any warp that has not finished.
  std::uint64_t cluster_arrivals() const;
  void pass_cluster_barrier(std::uint64_t completed_phases);

  const RunSettings& settings;
  Program& program;
  Cluster& cluster;
  BlockId id;
  BlockMemory memory;
  StoredTaints stored_taints;
  const std::unique_ptr<AsyncState> async;

  // These cover the time since it started.
  std::uint64_t instructions = 0, accesses = 0;
  bool has_used_global_memory = false, has_printed = false;

  // The rest is for its warps.

  bool is_checked() const { return settings.undo_log != nullptr; }
  bool follows_taints() const { return is_checked(); }
  bool has_passed_barrier() const { return has_passed_barrier_; }
  WarpRunner& state_of(const Warp& warp) { return warps_[warp.number]; }
  BarrierId cluster_barrier() const { return {id.slot_of(0), BarrierId::Kind::kCluster, 0}; }

  template <class... Parameters, class... Arguments>
  void tell(void (Observer::*event)(Parameters...), const Arguments&... arguments) const {
    for (Observer* observer : settings.observers) (observer->*event)(arguments...);
  }

  Frame& take_frame(const Function& function, Frame* caller, const Instruction* call);
  void give_back(Frame& frame);

  // Lanes call this when they go round a loop.
  void count_trips(const Warp& warp) {
    trips_ += std::popcount(warp.active);
    if (trips_ > settings.loop_limit || accesses > settings.access_limit) give_up(warp);
  }

  std::uint64_t read_clock();

 private:
  struct Barrier {
    std::vector<WarpRunner*> waiting;
    unsigned arrived_warps = 0, expected_threads = 0;
  };

  [[noreturn]] void give_up(const Warp& warp) const;
  void on_warp_finished(const Warp& warp);
  void check_lanes_agree(WarpRunner& runner);
  void arrive(WarpRunner& runner);
  void use_cluster_barrier(WarpRunner& runner);
  void release_barriers();
  void release(std::size_t number);
  void give_votes(const Barrier& barrier);

  std::vector<WarpRunner> warps_;
  unsigned live_warps_ = 0;
  std::array<Barrier, 16> barriers_;
  bool has_passed_barrier_ = false;
  std::uint64_t trips_ = 0, clock_ = 0;

  std::deque<Frame> frames_;
  std::vector<std::vector<Frame*>> free_frames_;         // Each function has a list.
  std::unordered_map<std::uint64_t, Code> first_codes_;  // This caches Program::first_code().
  std::vector<WarpAt> waiting_;
};

}  // namespace course::sim::ptx
