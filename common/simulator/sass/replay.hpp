#pragma once

// This file declares the replay, which runs a launch's blocks from the machine code, 32 lanes at a
// time. The simulator finds bugs in the PTX, which says what a kernel means. It takes counters and
// times from the machine code, which says what the GPU would really do.

#include "common/simulator/sass/address_spaces.hpp"
#include "common/simulator/sass/data_flow.hpp"

namespace course::sim::sass {

// Any member may throw CannotReplay.
class Replay {
 public:
  explicit Replay(const KernelLaunch& launch);

  // From now on, the replay reports to these listeners, and logs its stores so that it can undo
  // them. Either listener may be null.
  void start_measuring(Counter* counter, TimingModel* timing);
  void stop_measuring();        // This reports the counts of instructions, and undoes the stores.
  void discard_measurements();  // This undoes the stores, and reports nothing.

  // The blocks of a cluster run together. In a launch without clusters, each block is a cluster.
  // The result is false if the cluster was stopped because it had used `most_effort`.
  bool run_cluster(std::uint64_t number, std::uint64_t most_effort);

  // If this is set, a block that seems to wait for another block throws WaitsForOtherBlock.
  void give_up_waiting(bool gives_up) { spaces_.gives_up_waiting = gives_up; }

  // A ticket is the result of an atomic. If a block chooses its work by tickets, that work depends
  // on how many blocks ran before it.
  bool has_taken_many_tickets() const { return spaces_.has_taken_many_tickets; }
  bool has_taken_ticket() const { return spaces_.has_taken_ticket && depends_on_data(); }
  Range array_range(std::uint64_t number) const { return spaces_.array_range(number); }

  const KernelLaunch& launch() const { return launch_; }
  std::uint64_t effort() const { return spaces_.effort; }
  bool has_read_global() const { return spaces_.has_read_global; }
  // This is true if no result was skipped.
  bool is_exact() const { return data_flow_.is_exact() && !spaces_.has_left_out_results; }
  std::string array_name(std::uint64_t number) const { return spaces_.array_name(number); }

  // At this instruction, a value from the program's arrays first decided an address or a branch.
  std::optional<InstructionIndex> depends_on_data() const { return data_flow_.first_decision(); }

 private:
  struct Count {
    std::uint64_t runs = 0, lanes = 0;
    double waited_for = 0;  // Warps waited this many cycles for the instruction's result.
  };

  // The replay may need an instruction's result, only its memory request, or nothing of it.
  enum class Needed : std::uint8_t { kResult, kOnlyRequest, kNothing };

  // These four functions are in scheduler.cpp.
  void start_cluster(std::uint64_t number);
  bool run_each_warp();
  bool run_earliest_warp();
  bool end_sleep();

  void take_turn(Warp& warp);
  bool wait_for_operands(Warp& warp, const Instruction& instruction);
  void run_control_flow(Warp& warp, Execution& x);
  void skip_system_call(const Execution& x);
  void report_work(InstructionIndex index, const Count& count, TimingModel& timing) const;

  const KernelLaunch& launch_;
  AddressSpaces spaces_;
  std::vector<Instruction> program_;
  DataFlow data_flow_{program_};
  std::vector<Needed> needed_;  // The index of both vectors is the instruction's.
  std::vector<Count> counts_;
  // This is true if the kernel uses wgmma, TMA, Hopper's mbarriers or a cluster's barrier.
  bool has_queues_;
  int time_outs_ = 0;  // This many waits have timed out since a barrier's phase last ended.
  std::uint64_t phases_at_time_out_ = 0;
};

}  // namespace course::sim::sass
