#pragma once

#include <map>
#include <set>

#include "common/simulator/checks/phrases.hpp"
#include "common/simulator/checks/shadow.hpp"

namespace course::sim {

// All `extern __shared__` arrays start at one address. A kernel may know that, and use them at
// different offsets, at different times, or as two views of the same data. The bug is to store
// through one, overwrite that unread through another, and then look for the first value.
class ExternSharedCheck : public Observer {
 public:
  explicit ExternSharedCheck(const Phrases& phrases) : phrases_(phrases) {}

  void on_block_start(const BlockId& block) override { blocks_.erase(block.slot); }
  void on_access(const WarpAt& who, const Access& access) override;

  void finish();  // Call this at the end of the launch.

 private:
  struct Store {
    const Region* array = nullptr;
    ThreadAt who = {};
  };

  struct Cell {
    Store last, lost;
    bool is_read = false;  // This tells whether the last store has been read, through any array.
  };

  struct Loss {
    Store lost, overwriting;
    Target what;
  };

  void read(Cell& cell, const Access& access, int lane);

  const Phrases& phrases_;
  std::map<unsigned, Shadow<Cell>> blocks_;  // They are indexed by their slots.
  std::set<const Region*> read_arrays_;
  // They are indexed by the two arrays' declarations.
  std::map<std::pair<Code, Code>, Loss> losses_;
};

}  // namespace course::sim
