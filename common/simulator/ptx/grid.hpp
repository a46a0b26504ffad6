#pragma once

// This file runs clusters of blocks on one core. Usually each runs to its end before the next
// starts. But one may wait for a later one, so while all that are under way only poll, more are
// started, as far as the GPU has room for them.

#include "common/simulator/ptx/cluster.hpp"
#include "common/simulator/ptx/device_runtime.hpp"

namespace course::sim::ptx {

// This chooses the clusters, and hears how their blocks get on.
class BlockSource {
 public:
  BlockSource() = default;
  virtual ~BlockSource() = default;
  BlockSource(const BlockSource&) = delete;
  BlockSource& operator=(const BlockSource&) = delete;

  virtual std::optional<std::uint64_t> next_cluster() = 0;
  virtual void on_finished(const Cluster& /*cluster*/) {}

  // This is asked after each round that leaves a block unfinished. `is_stuck` says that all blocks
  // only poll, and that there is none left to start.
  virtual bool wants_to_stop(std::uint64_t /*instructions*/, bool /*is_stuck*/) { return false; }
};

struct GridResult {
  std::optional<Failure> failure;
  std::uint64_t instructions = 0;  // These are instructions of whole warps.
  bool has_printed = false;
  std::vector<ChildLaunch> children = {};  // The kernel has launched these.
};

GridResult run_blocks(const RunSettings& settings, BlockSource& source);

}  // namespace course::sim::ptx
