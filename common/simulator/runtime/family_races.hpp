#pragma once

// A family is a grid that the host has launched, with all its descendants. The simulator runs them
// one after another, but a GPU may overlap them. This file finds the races between them.

#include <deque>
#include <memory>
#include <string>

#include "common/simulator/runtime/parent_accesses.hpp"

namespace course::sim {

// This is one grid of a family, or one copy or fill that a grid has asked for.
struct FamilyMember {
  std::string name = {};  // An example is "kernel `add`".
  Code code = 0;
  std::vector<Footprint> footprints = {};
  // Two grids that both have fences or volatile accesses may have their own locks or flags.
  bool may_synchronise = false;
  std::shared_ptr<const ParentAccesses> accesses = {};  // It is null unless the grid can launch.
};

class FamilyRaces {
 public:
  // Members are added depth first. The host's grid has the depth 0, and an empty `launch`.
  void add(FamilyMember member, const ptx::ChildLaunch& launch, std::size_t depth);

 private:
  struct Descendant {
    FamilyMember member;
    // It descends from the child that has this place in this stream, or it is that child.
    ptx::DeviceStream stream;
    std::uint64_t position;
  };
  struct Ancestor {
    FamilyMember member;
    ptx::ChildLaunch launch;
    std::deque<Descendant> finished = {};
  };

  void finish_youngest();
  static void check(const Ancestor& ancestor, const ptx::ChildLaunch& child,
                    const FamilyMember& member);

  std::vector<Ancestor> ancestors_;  // These lead from the host's grid to the latest member.
};

}  // namespace course::sim
