#pragma once

// This file is the memory that the replayed machine code sees. Global memory is the simulator's
// own. Shared and local memory are made here, in the layout that the compiler expects.

#include <optional>

#include "common/simulator/memory/access.hpp"
#include "common/simulator/memory/undo_log.hpp"
#include "common/simulator/sass/block.hpp"
#include "common/simulator/sass/constant_banks.hpp"
#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {

// kShared is the block's own shared memory. kCluster is the shared memory of any block in its
// cluster.
enum class Space { kGeneric, kGlobal, kShared, kLocal, kCluster };

inline Space space_of(Address generic) {
  if (generic >> 32 == kSharedTag) return Space::kShared;
  return generic >> 32 == kLocalTag ? Space::kLocal : Space::kGlobal;
}

// An access is announced to both the Counter and the TimingModel, to the second only, or to
// neither.
enum class Announce { kToAll, kForTiming, kToNobody };

// Places point to each lane's bytes. An inactive lane points to the first active lane's bytes, so
// reading them is safe.
using Places = Lanes<std::uint8_t*>;

struct BulkAccess {
  std::byte* place = nullptr;
  Delay latency;
};

// AddressSpaces checks and locates every access. It also holds the state that the warps of a
// cluster share.
class AddressSpaces {
 public:
  explicit AddressSpaces(const KernelLaunch& launch);

  // This function checks the active lanes' access, and announces it. That sets the instruction's
  // delay.
  [[gnu::noinline]] Places locate(Execution& x, Space space, const Lanes<Address>& addresses,
                                  int width, Action action, Announce audience = Announce::kToAll);

  // These functions check a range of bytes for TMA, and the first also announces it. An address in
  // shared memory may be in any block of the cluster.
  BulkAccess locate_in_bulk(Execution& x, Address address, std::uint32_t bytes, Action action);
  const std::byte* descriptor_at(const Execution& x, Address address, std::uint32_t bytes);
  std::byte* shared_bytes(std::uint32_t address, std::uint32_t bytes);
  std::byte* shared_bytes_for_data(std::uint32_t address, std::uint32_t bytes);

  Block& block_of(const Warp& warp) { return blocks[warp.rank]; }

  void add_work(const Execution& x, Unit unit, double amount) const {
    if (timing) timing->add_work(x.index, unit, amount);
  }

  std::string array_name(std::uint64_t number) const;
  Range array_range(std::uint64_t number) const {  // The range is empty for local memory.
    return number < kLocalArray ? Range(*arrays_[number]) : Range{};
  }

  Counter* counter = nullptr;
  TimingModel* timing = nullptr;
  std::optional<UndoLog> undo_log;  // Without a log, stores to global memory stay.
  std::uint64_t effort = 0;         // This measures the replay's own work, roughly in instructions.
  bool has_read_global = false;
  // A ticket is the result of an atomic in global memory. Blocks often choose their work by it.
  bool has_taken_ticket = false;
  bool has_taken_many_tickets = false;  // One warp has taken many tickets in a row, at one address.
  bool has_left_out_results = false;  // The replay has skipped a result, so some values are wrong.
  // This models a queue of stores, and needs warps to run in order of time.
  bool queues_stores = false;
  // If this is set, a warp that polls for long throws WaitsForOtherBlock.
  bool gives_up_waiting = false;

  std::vector<Block> blocks;  // These are the cluster's blocks, in the order of their ranks.
  Delay latest_arrival_in_cluster, cluster_barrier_opens;
  // This counts the phases of all mbarriers and of the cluster's barrier.
  std::uint64_t phases_ended = 0;

  const Gpu& gpu;
  const dim3 block_size;
  const std::size_t stack_bytes;
  const ConstantBanks constants;

 private:
  // In a Request, global arrays are numbered from 0. The numbers for local and shared memory lie
  // beyond any of those.
  static constexpr std::uint64_t kLocalArray = 1 << 20, kFirstSharedArray = kLocalArray + 1;
  // The compiler cannot know how much stack a recursion needs, so the driver gives each thread this
  // many bytes.
  static constexpr std::size_t kRoomForRecursion = 1024;

  Places check(Execution& x, Space space, const Lanes<Address>& addresses, Action action);
  COURSE_WIDE_VECTORS Places check_with_wide_vectors(Execution& x, Space space,
                                                     const Lanes<Address>& addresses,
                                                     Action action);

  // Each of these functions also sets the addresses in `request_`.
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
  // These are the global arrays, in the order of their numbers.
  std::vector<const Region*> arrays_;
  std::size_t first_shared_;  // The shared bytes before this offset are for cooperative groups.
  Request request_;
};

}  // namespace course::sim::sass
