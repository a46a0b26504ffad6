#pragma once

// This file counts memory accesses during the check phase, as the PTX makes them. The profile's
// usual counters come from the machine code instead: see tally.hpp.

#include <map>
#include <unordered_map>

#include "common/simulator/estimate/tally.hpp"
#include "common/simulator/memory/arrays.hpp"
#include "common/simulator/memory/observer.hpp"

namespace course::sim {

// An AccessCounter observes the blocks that are checked.
class AccessCounter : public Observer {
 public:
  // Adding up the cost of each request is slow, so it is done only if `counts_lines` is set.
  AccessCounter(const Arrays& arrays, unsigned block_threads, bool counts_lines);

  void on_block_start(const BlockId& block) override;
  void on_block_end(const BlockId& block) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_copy_arrived(const WarpAt& who, const Access& copy) override;

  // This function sets `accesses`, `most_accesses`, `shared_reads` and
  // `shared_reads_beside_copies`.
  void finish(LaunchCounters& launch) const;
  std::vector<LineCounters> lines() const;

 private:
  struct WarpCounts {
    // The first two fields count accesses to global memory. Most accesses are made by all lanes,
    // and those are counted once for the whole warp.
    std::uint64_t by_all_lanes = 0;
    Lanes<std::uint64_t> by_lane{};

    Lanes<int> copies_under_way{};
    Mask lanes_with_copies = 0;
  };

  void count_copies(const WarpAt& who, Mask lanes, int change);
  void count_request(Code code, const Access& access);

  const Arrays& arrays_;
  const unsigned warps_;
  const bool counts_lines_;
  std::vector<std::vector<WarpCounts>> blocks_;  // The index is the block's slot.
  std::uint64_t accesses_ = 0, most_accesses_ = 0;
  std::uint64_t shared_reads_ = 0, shared_reads_beside_copies_ = 0;

  // The tally knows instructions and arrays by numbers. Each gets its number when it first appears.
  Tally tally_;
  std::unordered_map<Code, sass::InstructionIndex> indices_;
  std::vector<Code> codes_;
  std::map<std::pair<MemoryKind, Address>, std::uint64_t> array_numbers_;
  std::vector<std::string> array_names_;
};

}  // namespace course::sim
