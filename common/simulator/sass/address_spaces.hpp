#pragma once

// The memory that machine code sees. Global memory is the simulator's own. Shared and local memory
// are made here, laid out as the compiler expects them.

#include <optional>

#include "common/simulator/memory/access.hpp"
#include "common/simulator/memory/undo_log.hpp"
#include "common/simulator/sass/block.hpp"
#include "common/simulator/sass/constant_banks.hpp"
#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {

// kShared is the block's own shared memory, and kCluster that of any block of its cluster.
enum class Space { kGeneric, kGlobal, kShared, kLocal, kCluster };

inline Space space_of(Address generic) {
  if (generic >> 32 == kSharedTag) return Space::kShared;
  return generic >> 32 == kLocalTag ? Space::kLocal : Space::kGlobal;
}

enum class Announce { kToAll, kForTiming, kToNobody };

// Where each lane's bytes are. A lane that takes no part has the first lane's, and may read them.
using Places = Lanes<std::uint8_t*>;

struct BulkAccess {
  std::byte* place = nullptr;
  Delay latency;
};

class AddressSpaces {
 public:
  explicit AddressSpaces(const KernelLaunch& launch);

  // Checks the active lanes' access. It is announced too, which sets the instruction's delay.
  [[gnu::noinline]] Places locate(Execution& x, Space space, const Lanes<Address>& addresses,
                                  int width, Action action, Announce audience = Announce::kToAll);

  // For TMA. These check a range of bytes, and the first announces it. An address in shared memory
  // may be in any block of the cluster.
  BulkAccess locate_in_bulk(Execution& x, Address address, std::uint32_t bytes, Action action);
  const std::byte* descriptor_at(const Execution& x, Address address, std::uint32_t bytes);
  std::byte* shared_bytes(std::uint32_t address, std::uint32_t bytes);
  std::byte* shared_bytes_for_data(std::uint32_t address, std::uint32_t bytes);

  Block& block_of(const Warp& warp) { return blocks[warp.rank]; }

  void add_work(const Execution& x, Unit unit, double amount) const {
    if (timing) timing->add_work(x.index, unit, amount);
  }

  std::string array_name(std::uint64_t number) const;
  Range array_range(std::uint64_t number) const {  // It is empty for local memory.
    return number < kLocalArray ? Range(*arrays_[number]) : Range{};
  }

  Counter* counter = nullptr;
  TimingModel* timing = nullptr;
  std::optional<UndoLog> undo_log;  // Without one, stores to global memory stay.
  std::uint64_t effort = 0;         // Roughly in instructions: how long the replay has taken.
  bool has_read_global = false;
  bool has_taken_ticket = false;  // Whether it has used the result of an atomic in global memory.
  bool has_taken_many_tickets = false;  // Whether one warp has, at one address, time after time.
  bool has_left_out_results = false;
  bool queues_stores = false;     // It needs the warps to run in the order of their times.
  bool gives_up_waiting = false;  // Then a warp that polls for long throws WaitsForOtherBlock.

  std::vector<Block> blocks;  // Of the cluster, by rank.
  Delay latest_arrival_in_cluster, cluster_barrier_opens;
  std::uint64_t phases_ended = 0;  // Of all mbarriers, and of the cluster's barrier.

  const Gpu& gpu;
  const dim3 block_size;
  const std::size_t stack_bytes;
  const ConstantBanks constants;

 private:
  // In a Request, global arrays are numbered from 0. These numbers lie beyond any of theirs.
  static constexpr std::uint64_t kLocalArray = 1 << 20, kFirstSharedArray = kLocalArray + 1;
  // The compiler cannot know a recursion's stack, so the driver gives each thread so many bytes.
  static constexpr std::size_t kRoomForRecursion = 1024;

  Places check(Execution& x, Space space, const Lanes<Address>& addresses, Action action);
  COURSE_WIDE_VECTORS Places check_with_wide_vectors(Execution& x, Space space,
                                                     const Lanes<Address>& addresses,
                                                     Action action);

  // Each of these also sets the request's addresses.
  Places in_global(Execution& x, const Lanes<Address>& addresses, Action action);
  Places in_shared(Execution& x, const Lanes<Address>& addresses, Action action);
  Places in_cluster(Execution& x, const Lanes<Address>& addresses, Action action);
  Places in_local(const Execution& x, const Lanes<Address>& addresses);

  [[gnu::noinline]] std::size_t array_holding(const Execution& x, Address address,
                                              std::size_t bytes, Action action);
  void follow_shared_data(Execution& x, const Lanes<std::uint32_t>& offsets, Action action);
  void announce(Execution& x, Space space, bool is_counted);
  void watch_for_polling(Execution& x, Address address, Action action);

  const KernelLaunch& launch_;
  std::vector<const Region*> arrays_;  // Of global memory, by their numbers.
  std::size_t first_shared_;           // The bytes before it are for cooperative groups.
  Request request_;
};

}  // namespace course::sim::sass
