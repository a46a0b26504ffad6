#pragma once

// This file has the pieces that findings about a launch are put together from.

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/memory/arrays.hpp"
#include "common/simulator/memory/launch_shape.hpp"
#include "common/simulator/memory/observer.hpp"

namespace course::sim {

// This is a thread at a place in the code.
struct ThreadAt {
  std::uint64_t block;
  unsigned thread;
  Code code;
  Action action = Action::kRead;
};

inline ThreadAt thread_at(const WarpAt& who, int lane, Action action = Action::kRead) {
  return {who.block.number, who.thread(lane), who.code, action};
}

inline ThreadAt first_of(const WarpAt& who) { return thread_at(who, first_lane(who.lanes)); }

std::string verb(Action action);  // This gives "reads".

// This is what an access was aimed at.
struct Target {
  Region region;  // It has a name.
  std::ptrdiff_t offset;
  int width;
  // It is empty unless the kernel's name differs from the launch's.
  std::string parameter_name = {};

  std::string element() const;  // This gives "tile[1][0]".
  std::string array() const;    // This gives "shared array `tile`".
  Note declaration() const { return note_at(region.made_at, "it is declared here"); }
};

class Phrases {
 public:
  Phrases(const LaunchShape& shape, const Arrays& arrays, SourceLine kernel)
      : shape(shape), arrays(arrays), kernel_(std::move(kernel)) {}

  Target target(const Region& region, std::ptrdiff_t offset, int width) const;

  std::string thread_name(unsigned thread) const;  // This gives "(1,0)".
  std::string block_name(std::uint64_t block) const;
  // This gives "thread 1 of block 2 ...".
  Note in_block(const ThreadAt& who, const std::string& text) const;
  // This gives "thread 1 ...".
  Note in_same_block(const ThreadAt& who, const std::string& text) const;
  Note access(const ThreadAt& who, const Target& what, const std::string& remark = "") const;

  // Findings call an array what the launch calls it. This adds the kernel's name for it.
  Finding about(const Target& what, Finding finding) const;

  const LaunchShape& shape;
  const Arrays& arrays;

 private:
  SourceLine kernel_;
};

}  // namespace course::sim
