#pragma once

// A WarpRunner runs one warp. Its lanes go in step until they disagree at a branch. Then each group
// is a path of its own, and the path that is furthest behind runs, until it has caught up with
// another.

#include <functional>

#include "common/simulator/ptx/frame.hpp"
#include "common/simulator/ptx/warp.hpp"

namespace course::sim::ptx {

// An asynchronous copy into shared memory. Its bytes arrive as late as the program allows.
struct PendingCopy {
  Access to;
  Code code;
  Lanes<std::array<std::byte, 16>> bytes;
  Lanes<std::uint32_t> group;  // Each lane had committed this many groups before.
  std::uint64_t number;        // The warp had started this many copies before.
};

// This is what a call instruction has as its detail.
struct CallSite {
  const Function* callee;  // It is null if the last input is a pointer to it.
};

class WarpRunner {
 public:
  struct Path {
    enum class State : std::uint8_t { kReady, kYielded, kAtWarpSync, kAtBarrier };

    const Instruction* next;
    Frame* frame;
    Mask lanes;
    State state = State::kReady;
  };

  enum class Stop : std::uint8_t { kFinished, kAtBarrier, kPolling, kWaiting, kEndOfTurn };

  WarpRunner(Block& block, unsigned number);

  void start();  // Call this for a new block.
  Stop run();    // It goes as far as it can alone, or for one turn.

  Mask alive() const { return alive_; }
  const std::vector<Path>& paths() const { return paths_; }

  // This calls visit() for each path, with the warp set to its lanes and its next instruction.
  void for_each_path(const std::function<void()>& visit);
  void pass_barrier();

  Warp warp;
  bool is_at_barrier = false;
  // These count its visits to the cluster's barrier.
  std::uint64_t cluster_arrivals = 0, cluster_waits = 0;

  std::vector<PendingCopy> copies;
  Lanes<std::uint32_t> committed_groups{};
  std::uint64_t copies_started = 0;

  // These are unset values that were stored in local memory, by their places in the stack.
  std::unordered_map<std::size_t, std::shared_ptr<const Taint>> unset_in_stack;

 private:
  using State = Path::State;

  void set_special_registers(bool only_those_of_block);
  void enter(Frame& frame);
  void add_path(const Path& path);
  std::optional<Path> take_ready_path();
  const Instruction* next_path_ahead(const Path& path) const;

  void run_path(Path path);
  bool steer(Path& path, Mask lanes);
  bool branch(Path& path, Mask lanes);
  bool pause(const Path& path);
  bool branch_by_index(Path& path, Mask lanes);
  void pass_values(std::span<const Operand> sources, Frame& to, std::span<const Operand> targets);
  Frame* call_under_way(const Path& path, const Function& callee) const;
  bool call(Path& path, Mask lanes);
  bool return_from_call(Path& path, Mask lanes);
  void finish(Frame* frame, Mask lanes);
  bool wait(Path& path, Mask lanes, State state);

  Mask awaited_by(const Instruction& instruction, Mask lanes) const;
  void offer();
  bool run_warp_sync(Mask met);
  bool release_warp_sync();

  std::vector<Path> paths_;  // These are all but the one that is running.
  Mask alive_ = 0;
  std::vector<RegisterPiece> special_registers_;
  int trips_in_turn_ = 0, polls_in_turn_ = 0;
  // This tells whether some lanes have ended this turn without having to wait.
  bool is_busy_ = false;
};

}  // namespace course::sim::ptx
