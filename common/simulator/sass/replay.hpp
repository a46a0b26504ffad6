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
  void stop_watching();  // Hands in the counts of instructions, and undoes the stores.

  // Returns false if the block was cut short, at this effort.
  bool run_block(std::uint64_t index, std::uint64_t most_effort);

  const KernelLaunch& launch() const { return launch_; }
  std::uint64_t effort() const { return spaces_.effort; }
  bool has_read_global() const { return spaces_.has_read_global; }
  bool is_exact() const {
    return data_flow_.is_exact() && !has_skipped_call_;
  }  // Whether every result was worked out.
  std::string array_name(std::uint64_t number) const { return spaces_.array_name(number); }

  // Where a value from the program's arrays first decided an address or a branch.
  std::optional<InstructionIndex> depends_on_data() const { return data_flow_.first_decision(); }

 private:
  struct Count {
    std::uint64_t runs = 0, lanes = 0;
    double waited_for = 0;  // In cycles.
  };

  void take_turn(Warp& warp);
  bool wait_for_operands(Warp& warp, const Instruction& instruction);
  void steer(Warp& warp, Execution& x);
  bool release_barrier();
  void hand_in_work(InstructionIndex index, const Count& count, TimingModel& timing) const;

  const KernelLaunch& launch_;
  AddressSpaces spaces_;
  std::vector<Instruction> program_;
  DataFlow data_flow_{program_};
  std::vector<Count> counts_;
  std::vector<Warp> warps_;
  const Instruction* barrier_ = nullptr;
  int voters_ = 0, votes_ = 0;
  bool has_skipped_call_ = false;
};

}  // namespace course::sim::sass
