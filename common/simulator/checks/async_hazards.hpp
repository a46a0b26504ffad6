#pragma once

// A bulk copy or a wgmma may touch its memory at any time from its start until a thread has waited
// for it. So an access that conflicts with it must come before the start, or after such a wait.
// What threads have stored must also pass a proxy fence before the operation reads it.

#include "common/simulator/checks/async_use.hpp"
#include "common/simulator/checks/races.hpp"
#include "common/simulator/memory/address_spaces.hpp"

namespace course::sim {

// It must listen after the RaceCheck, whose clocks and cells it reads.
class AsyncCheck : public Observer {
 public:
  AsyncCheck(const Phrases& phrases, RaceCheck& races) : phrases_(phrases), races_(races) {}

  void on_block_start(const BlockId& block) override;
  void on_block_end(const BlockId& block) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_async_start(const WarpAt& who, const AsyncOperation& operation) override;
  void on_proxy_fence(const WarpAt& who, bool for_shared, bool for_global) override;
  void on_mbarrier_init(const BarrierId& barrier, const MbarrierState& state) override;
  void on_phase_complete(const BarrierId& barrier) override;
  void on_pass(const WarpAt& who, const BarrierId& barrier, MemoryOrder order) override;
  void on_return(const WarpAt& who) override { blocks_[who.block.slot].returned_at = who.code; }

 private:
  // The latest operations on 16 bytes or, once the cell has been split, on 4. Null means none.
  struct AsyncCell {
    AsyncUse* writer;
    std::array<AsyncUse*, 16> readers;  // They are indexed by their warps.
  };
  static constexpr std::size_t kBytesInUnit = 4;  // The shadow memory counts in these.

  struct ProxyFence {
    AccessRecord who;
    Publication publication;
    bool for_shared, for_global;
  };

  struct BlockState {
    Shadow<AsyncCell> shared{shared_address::kMostBytes / kBytesInUnit};
    std::vector<AsyncUse*> copies = {};  // These use its shared memory.
    std::vector<ProxyFence> fences = {};
    std::array<MbarrierWait, kLanes> latest_waits = {};  // They are indexed by their warps.
    Code returned_at = 0;
  };

  // An access by a thread, or the start of an operation, that is being checked.
  struct CurrentAccess {
    const BlockId& block;
    AccessRecord record;
    const Region& region;
    const AsyncUse* use = nullptr;
  };

  Shadow<AsyncCell>& async_cells_of(const Region& region, unsigned slot);
  AsyncUse& add_use(const WarpAt& who, const AsyncOperation& operation, const AsyncRange& range);
  void remember(AsyncUse& use, const CurrentAccess& current, const AsyncRange& range);

  bool has_seen_wait(const AsyncUse& use, const WaitLog& log, const BlockId& block,
                     unsigned thread);
  bool is_over(AsyncUse& use, const CurrentAccess& current);
  void check_cell(const AsyncCell& cell, const CurrentAccess& current, std::size_t offset);
  void check_against(AsyncUse& earlier, const CurrentAccess& current, std::size_t offset);

  bool has_passed_proxy_fence(const AccessRecord& store, const CurrentAccess& reader);
  void check_plain_accesses(const CurrentAccess& current, const AsyncRange& range);
  void check_against(const AccessRecord& earlier, const CurrentAccess& current, std::size_t offset);

  Target target(const Region& region, std::size_t offset) const;
  void report(Fault fault, Code here, Code there, const std::function<Finding()>& explain);

  const Phrases& phrases_;
  RaceCheck& races_;
  std::deque<BlockState> blocks_;  // They are indexed by their slots.
  std::map<const Region*, Shadow<AsyncCell>> arrays_;
  std::map<BarrierId, std::shared_ptr<MbarrierHistory>> mbarriers_;
  std::deque<AsyncUse> uses_;

  // This has the time of each block's latest fence, by AccessRecord::block.
  std::unordered_map<std::uint32_t, std::uint32_t> latest_fences_;
  std::set<Code> copy_codes_;  // What these instructions store needs no proxy fence.

  std::set<Code> reported_;
  std::set<std::tuple<Fault, Code, Code>> reported_pairs_;

  // For each thread of the block, this has the time up to which its accesses are harmless to the
  // present use.
  std::vector<std::uint32_t> harmless_until_;
};

}  // namespace course::sim
