#pragma once

// TMA and wgmma swizzle the address in shared memory, and so they agree wherever a tile starts. A
// thread that swizzles the index into the tile agrees with them only if the tile is aligned to the
// pattern.

#include "common/simulator/checks/races.hpp"
#include "common/simulator/memory/asynchronous.hpp"

namespace course::sim {

// It reads the cells of the RaceCheck.
class SwizzleCheck : public Observer {
 public:
  // The function tells whether the kernel's threads swizzle by index. Few launches need to ask.
  SwizzleCheck(const Phrases& phrases, RaceCheck& races, std::function<bool()> swizzles_by_index)
      : phrases_(phrases), races_(races), find_swizzles_by_index_(std::move(swizzles_by_index)) {}

  void on_block_start(const BlockId& block) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_async_start(const WarpAt& who, const AsyncOperation& operation) override;

 private:
  // A bulk copy has filled this tile. A copy of plain bytes has no swizzle.
  struct Load {
    SwizzledTile tile;
    ThreadAt who;
  };

  bool swizzles_by_index();
  const Load* load_into(unsigned slot, const RegionPart& part) const;
  std::optional<AccessRecord> store_to(const BlockId& block, const Region& region,
                                       std::size_t offset);
  void check_source(const WarpAt& who, const SwizzledTile& tile, bool is_wgmma);
  void report_misaligned(const SwizzledTile& tile, const ThreadAt& hardware,
                         const std::string& what_it_does, const ThreadAt& other) const;
  void report_base_offset(const SwizzledTile& tile, const ThreadAt& wgmma, const Load& load) const;

  const Phrases& phrases_;
  RaceCheck& races_;
  std::function<bool()> find_swizzles_by_index_;
  std::optional<bool> swizzles_by_index_;
  std::vector<std::map<Address, Load>> loads_;  // They are indexed by slot, and then by start.
};

}  // namespace course::sim
