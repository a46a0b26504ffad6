#pragma once

// Runs a launch's blocks from the machine code, a warp's 32 lanes at a time. The PTX says what a
// kernel means, and is where bugs are found. The machine code says what the GPU would really do.

#include "common/simulator/sass/address_spaces.hpp"
#include "common/simulator/sass/data_flow.hpp"

namespace course::sim::sass {

// Anything here may throw CannotReplay.
class Replay {
 public:
  explicit Replay(const KernelLaunch& launch);

  // From now on, blocks are announced to these, and what they store does not outlast the replay.
  // Either may be null.
  void watch(Counter* counter, TimingModel* timing);
  void stop_watching();          // Hands in the counts of instructions, and undoes the stores.
  void forget_watched_blocks();  // The same, but hands in nothing.

  // The blocks of a cluster run together. In a launch without clusters, each block is one.
  // Returns false if the cluster was cut short, at this effort.
  bool run_cluster(std::uint64_t number, std::uint64_t most_effort);

  // Whether a block that seems to wait for another throws WaitsForOtherBlock.
  void give_up_waiting(bool gives_up) { spaces_.gives_up_waiting = gives_up; }

  // Whether a block's work may depend on an atomic's result, and so on how many blocks ran before.
  bool has_taken_many_tickets() const { return spaces_.has_taken_many_tickets; }
  bool has_taken_ticket() const { return spaces_.has_taken_ticket && depends_on_data(); }
  Range array_range(std::uint64_t number) const { return spaces_.array_range(number); }

  const KernelLaunch& launch() const { return launch_; }
  std::uint64_t effort() const { return spaces_.effort; }
  bool has_read_global() const { return spaces_.has_read_global; }
  bool is_exact() const {
    return data_flow_.is_exact() && !spaces_.has_left_out_results;
  }  // Whether every result was worked out.
  std::string array_name(std::uint64_t number) const { return spaces_.array_name(number); }

  // Where a value from the program's arrays first decided an address or a branch.
  std::optional<InstructionIndex> depends_on_data() const { return data_flow_.first_decision(); }

 private:
  struct Count {
    std::uint64_t runs = 0, lanes = 0;
    double waited_for = 0;  // In cycles.
  };

  enum class Needed : std::uint8_t { kResult, kOnlyRequest, kNothing };

  // These are in scheduler.cpp.
  void start_cluster(std::uint64_t number);
  bool run_each_warp();
  bool run_earliest_warp();
  bool end_sleep();

  void take_turn(Warp& warp);
  bool wait_for_operands(Warp& warp, const Instruction& instruction);
  void steer(Warp& warp, Execution& x);
  void skip_system_call(const Execution& x);
  void hand_in_work(InstructionIndex index, const Count& count, TimingModel& timing) const;

  const KernelLaunch& launch_;
  AddressSpaces spaces_;
  std::vector<Instruction> program_;
  DataFlow data_flow_{program_};
  std::vector<Needed> needed_;  // Of each instruction.
  std::vector<Count> counts_;
  bool has_queues_;    // Whether it uses wgmma, TMA, Hopper's mbarriers or a cluster's barrier.
  int time_outs_ = 0;  // Since a phase last ended.
  std::uint64_t phases_at_time_out_ = 0;
};

}  // namespace course::sim::sass
