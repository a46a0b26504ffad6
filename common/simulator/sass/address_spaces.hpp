#pragma once

// The memory that machine code sees. Global memory is the simulator's own. Shared and local memory
// are made here, laid out as the compiler expects them.

#include <optional>

#include "common/simulator/memory/access.hpp"
#include "common/simulator/memory/undo_log.hpp"
#include "common/simulator/sass/barriers.hpp"
#include "common/simulator/sass/constant_banks.hpp"
#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {

enum class Space { kGeneric, kGlobal, kShared, kLocal };

inline Space space_of(Address generic) {
  if (generic >> 32 == kSharedTag) return Space::kShared;
  return generic >> 32 == kLocalTag ? Space::kLocal : Space::kGlobal;
}

enum class Announce { kToAll, kForTiming, kToNobody };

// Where each lane's bytes are. A lane that takes no part has the first lane's, and may read them.
using Places = Lanes<std::uint8_t*>;

class AddressSpaces {
 public:
  explicit AddressSpaces(const KernelLaunch& launch);

  // Checks the active lanes' access. It is announced too, which sets the instruction's delay.
  [[gnu::noinline]] Places locate(Execution& x, Space space, const Lanes<Address>& addresses,
                                  int width, Action action, Announce audience = Announce::kToAll);

  void add_work(const Execution& x, Unit unit, double amount) const {
    if (timing) timing->add_work(x.index, unit, amount);
  }

  std::string array_name(std::uint64_t number) const;
  std::size_t array_bytes(std::uint64_t number) const {  // 0 for local memory.
    return number < kLocalArray ? arrays_[number]->bytes : 0;
  }

  Counter* counter = nullptr;
  TimingModel* timing = nullptr;
  std::optional<UndoLog> undo_log;  // Without one, stores to global memory stay.
  std::uint64_t effort = 0;         // Roughly in instructions: how long the replay has taken.
  bool has_read_global = false;
  bool has_taken_ticket = false;  // Whether it has used the result of an atomic in global memory.
  bool has_left_out_results = false;
  bool gives_up_waiting = false;  // Then a warp that polls for long throws WaitsForOtherBlock.
  Delay copies_arrive;            // The latest of the block's that an mbarrier waits for.

  // What the block's special registers and its latest barrier have to say.
  dim3 block_size;
  uint3 block_index{};
  Barriers barriers;

  const std::size_t stack_bytes;
  const ConstantBanks constants;

 private:
  static constexpr std::uint64_t kLocalArray = 1 << 20, kFirstSharedArray = kLocalArray + 1;
  static constexpr std::size_t kRoomForRecursion = 1024;

  Places check(Execution& x, Space space, const Lanes<Address>& addresses, Action action);
  COURSE_WIDE_VECTORS Places check_with_wide_vectors(Execution& x, Space space,
                                                     const Lanes<Address>& addresses,
                                                     Action action);

  // Each of these also sets the request's addresses.
  Places in_global(Execution& x, const Lanes<Address>& addresses, Action action);
  Places in_shared(Execution& x, const Lanes<Address>& addresses, Action action);
  Places in_local(const Execution& x, const Lanes<Address>& addresses);

  [[gnu::noinline]] std::size_t array_holding(const Execution& x, Address address, Action action);
  void follow_shared_data(Execution& x, const Lanes<std::uint32_t>& offsets, Action action);
  void announce(Execution& x, bool is_counted);
  void watch_for_polling(Execution& x, Address address, Action action);

  const KernelLaunch& launch_;
  std::vector<const Region*> arrays_;  // Of global memory, by their numbers.
  std::size_t first_shared_;           // The bytes before it are for cooperative groups.
  std::vector<std::uint8_t> shared_, local_;
  // For each word of shared memory: whether it came from the program's arrays. Indices do not.
  std::vector<std::uint8_t> is_data_ = std::vector<std::uint8_t>(shared_.size() / 4 + 1);
  Request request_;
};

}  // namespace course::sim::sass
