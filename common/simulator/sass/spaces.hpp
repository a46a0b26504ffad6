#pragma once

// The memory that compiled code sees. Global memory is the simulator's own; the rest is made here,
// laid out as the compiler expects it.

#include <map>
#include <unordered_map>

#include "common/simulator/estimate/meter.hpp"
#include "common/simulator/sass/execution.hpp"
#include "common/simulator/estimate/tally.hpp"

namespace course::sim {

enum class Space { kGeneric, kGlobal, kShared, kLocal };
enum class Use { kLoad, kStore, kAtomic };

class Spaces {
 public:
  // A generic address with one of these upper halves is in shared memory, or in local memory.
  static constexpr std::uint64_t kSharedWindow = 0x100, kLocalWindow = 0x200;

  Spaces(const Listing& listing, const CompiledKernel& kernel, const LaunchSite& site,
         const LaunchShape& shape, const KernelCall& call);

  std::uint64_t constant(int bank, std::uint64_t offset) const;

  // Where each active lane's bytes are. The request is counted, and sets the instruction's delay.
  Lanes<std::uint8_t*> reach(Execution& x, Space space, Lanes<std::uint64_t> addresses, int width,
                             Use use, bool is_counted = true);

  void undo_stores();  // Those to global memory, since `keeps_undo` was set.
  std::string array_name(std::uint64_t number) const;

  Tally* tally = nullptr;
  Meter* meter = nullptr;
  bool keeps_undo = false;
  std::uint64_t effort = 0;  // Roughly in instructions: how long the replay has taken.
  bool has_read_global = false;

  // What the block's special registers and its latest barrier have to say.
  dim3 block_size;
  uint3 block_index{};
  int votes = 0;
  bool vote_holds = false;

 private:
  static constexpr std::uint64_t kLocalArray = 1 << 20, kFirstSharedArray = kLocalArray + 1;
  static constexpr std::size_t kUndoBytes = 256, kRoomForRecursion = 1024;

  void lay_out_data(const Listing& listing, const CompiledKernel& kernel);
  void pass_arguments(const CompiledKernel& kernel, const KernelCall& call, std::size_t offset);
  bool is_own_data(Address address, int width) const;
  std::uint64_t trace_global(Code code, Address address, int width, Use use);
  std::uint64_t trace_shared(std::uint64_t offset) const;
  void count(Execution& x, Request& request, Space space);

  Arrays arrays_;
  const Array* latest_array_ = nullptr;
  std::map<std::size_t, std::string> shared_arrays_;
  std::size_t first_shared_, stack_bytes_;
  std::vector<std::uint8_t> shared_, local_;
  // For each word of shared memory: whether it came from the program's arrays. Indices do not.
  std::vector<std::uint8_t> is_data_ = std::vector<std::uint8_t>(shared_.size() / 4 + 1);
  std::array<std::vector<std::uint8_t>, 5> banks_;
  std::vector<std::vector<std::uint8_t>> own_data_;  // Variables that the simulator does not know.
  std::unordered_map<Address, std::vector<std::uint8_t>> undo_;
  Address latest_undo_ = 0;
};

}  // namespace course::sim
