#pragma once

// Where findings are handed in. A bug in a kernel strikes once for every thread, so findings of
// one kind at the same lines are folded into the first, which keeps count.

#include <functional>
#include <string>

#include "common/simulator/checks/finding.hpp"
#include "common/simulator/memory/code.hpp"

namespace course::sim {

// Tells a repeat from a new finding without the cost of putting either into words.
struct Signature {
  Fault fault;
  Code here;
  Code there = 0;
  int variant = 0;
  std::uint64_t times = 1;  // That it has happened. This is no part of what tells it apart.
};

// `explain` is called only if the finding is new. Any thread may call this. Blocks that run on
// several cores give their number as `rank`, and the lowest one's words are kept.
void flag(const Signature& signature, const std::function<Finding()>& explain,
          std::uint64_t rank = 0);

Note note_at(Code code,
             std::string text);  // At the user's own line, with the calls that led there.

// From now on, findings go into this list. With none, each is printed as it is found.
void collect_findings_in(std::vector<Finding>* findings);
bool has_found_errors();  // Since then.

// The kernel that findings are charged to from now on. Empty for host code.
void blame_kernel(std::string kernel);

}  // namespace course::sim
