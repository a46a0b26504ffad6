#pragma once

// This file counts how much a launch uses ldmatrix, wgmma and TMA.

#include <map>

#include "common/simulator/memory/asynchronous.hpp"
#include "common/simulator/report/unit_work.hpp"

namespace course::sim {

// A UnitCounter adds up the UnitWork of the blocks that it observes.
class UnitCounter : public Observer {
 public:
  explicit UnitCounter(UnitWork& work) : work_(work) {}

  void on_async_start(const WarpAt& who, const AsyncOperation& operation) override;
  void on_counted_work(CountedWork kind, std::uint64_t count) override;
  void on_block_end(const BlockId& block) override;

 private:
  struct WarpJobs {
    std::uint64_t tma_bytes = 0;
    bool multiplies = false;
  };

  UnitWork& work_;
  // The keys are the block's slot and the warp's number.
  std::map<unsigned, std::map<unsigned, WarpJobs>> warps_;
  bool is_in_wgmma_ = false;  // A wgmma announces its start, and then its multiply-adds.
};

}  // namespace course::sim
