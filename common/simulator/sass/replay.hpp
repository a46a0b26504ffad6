#pragma once

// Runs a launch's blocks from the machine code, a warp's 32 lanes at a time. The source says what a
// kernel means, and is where bugs are found; this says what the GPU would really do.

#include "common/simulator/sass/paths.hpp"
#include "common/simulator/sass/spaces.hpp"

namespace course::sim {

// Anything here may throw CannotReplay.
class Replay {
 public:
  Replay(const Listing& listing, const CompiledKernel& kernel, const LaunchSite& site,
         const LaunchShape& shape, const KernelCall& call);
  ~Replay() { spaces_.undo_stores(); }

  // From now on, blocks are counted by these, and what they store does not outlast the replay.
  void watch(Tally* tally, Meter* meter);
  void stop_watching();  // Hands in the counts, and undoes the stores.

  // Returns false if the block was cut short, at this effort.
  bool run_block(std::uint64_t index, std::uint64_t most_effort);

  std::uint64_t effort() const { return spaces_.effort; }
  bool has_read_global() const { return spaces_.has_read_global; }
  bool is_exact() const { return is_exact_; }  // Whether every result was worked out.
  bool depends_on_data() const { return depends_on_data_.has_value(); }
  Names names() const;

 private:
  struct Strand : Warp {
    Paths paths;
    std::array<Mask, 16> parted{};  // The lanes that are to meet again, at each of 16 places.
    Mask meeting = 0;
    std::array<Arrival, 6> scoreboards;
  };
  struct Count {
    std::uint64_t runs = 0, lanes = 0;
    double waited_for = 0;  // In cycles.
  };

  void take_turn(Strand& warp);
  bool wait_for_operands(Strand& warp, const Instruction& instruction);
  void steer(Strand& warp, Execution& x);
  void follow_data(Strand& warp, const Execution& x);
  bool release_barrier();

  const CompiledKernel& kernel_;
  const LaunchShape& shape_;
  Spaces spaces_;
  std::vector<Instruction> program_;
  std::vector<Count> counts_;
  std::vector<Strand> warps_;
  const Instruction* barrier_ = nullptr;
  int voters_ = 0, votes_ = 0;
  bool is_exact_ = true;
  std::optional<Code> depends_on_data_;
};

}  // namespace course::sim
