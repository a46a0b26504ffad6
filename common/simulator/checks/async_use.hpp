#pragma once

// This file has what the checks remember of an asynchronous operation.

#include <set>

#include "common/simulator/checks/wait_log.hpp"
#include "common/simulator/memory/asynchronous.hpp"

namespace course::sim {

struct MbarrierHistory {
  MbarrierState at_start;
  std::uint32_t completed_phases = 0;
  WaitLog passes = {};
  std::set<std::uint32_t> phases_with_copies = {};  // They are counted from 1, as groups are.
};

struct MbarrierWait {
  Code code = 0;  // It is 0 if there has been none.
  std::shared_ptr<const MbarrierHistory> mbarrier = {};
};

// This is one operation's use of its sources, or of its targets.
struct AsyncUse {
  AccessRecord start;  // Its action tells which of the two.
  AsyncOperation::Kind kind;
  unsigned slot;
  AsyncRange first_range;

  // It is over when this many of the log's groups, or of the mbarrier's phases, are complete.
  std::shared_ptr<const WaitLog> log = {};
  std::uint32_t group = 0;
  std::shared_ptr<const MbarrierHistory> mbarrier = {};

  MbarrierWait previous_wait = {};  // This is the latest wait of the warp that started it.
  // For each warp of the cluster, this has the lanes that are known to come after it.
  std::vector<Mask> later_lanes = {};

  bool is_wgmma() const { return kind == AsyncOperation::Kind::kWgmma; }
  bool reads() const { return start.action == Action::kRead; }
};

}  // namespace course::sim
