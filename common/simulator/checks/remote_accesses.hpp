#pragma once

// A block's shared memory exists only while the block runs. So a barrier must put every access by
// another block of the cluster after its start, and before its end.

#include "common/simulator/checks/races.hpp"

namespace course::sim {

// It must listen after the RaceCheck, whose clocks it reads.
class RemoteAccessCheck : public Observer {
 public:
  RemoteAccessCheck(const Phrases& phrases, RaceCheck& races) : phrases_(phrases), races_(races) {}

  void on_block_start(const BlockId& block) override;
  void on_block_end(const BlockId& block) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_return(const WarpAt& who) override { blocks_[who.block.slot].returned_at = who.code; }

 private:
  struct RemoteAccess {
    AccessRecord record;
    const Region* region;
    std::size_t offset;
  };

  struct BlockState {
    std::uint64_t number = 0;
    bool has_ended = false;
    Code returned_at = 0;
    // This has each thread's latest, by rank and thread.
    std::map<std::pair<unsigned, unsigned>, RemoteAccess> accesses = {};
  };

  Note describe(const RemoteAccess& remote, const BlockState& owner) const;
  void report_early(const RemoteAccess& remote, const BlockState& owner);
  void report_late(const RemoteAccess& remote, const BlockState& owner) const;

  const Phrases& phrases_;
  RaceCheck& races_;
  std::vector<BlockState> blocks_;  // They are indexed by their slots.
};

}  // namespace course::sim
