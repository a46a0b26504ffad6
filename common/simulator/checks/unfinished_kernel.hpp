#pragma once

// These are what one launch hands on to the next, for the check in dependent_launch.hpp.

#include <set>

#include "common/simulator/memory/footprint.hpp"

namespace course::sim {

// This kernel may still be using those bytes when a dependent kernel starts.
struct UnfinishedKernel {
  std::string name;
  Code launched_at;
  std::vector<Footprint> footprints;
  // The kernel has finished when that stream has done so many pieces of work.
  std::size_t stream = 0;
  std::uint64_t work_done = 0;

  // Two launches that do the same are alike to their dependents.
  bool operator==(const UnfinishedKernel& other) const {
    return name == other.name && launched_at == other.launched_at && footprints == other.footprints;
  }
};

// This says how soon a kernel lets its dependents start. Without griddepcontrol.launch_dependents,
// they start when its threads have ended, though its stores may not be visible yet.
struct DependentsStart {
  bool is_before_own_wait = true;  // Then they may overlap the kernels before it too.
  std::set<const Region*> arrays_read_later = {};
};

}  // namespace course::sim
