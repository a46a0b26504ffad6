#pragma once

// Findings are handed in here. A bug in a kernel strikes once for every thread, so findings of one
// kind at the same lines are folded into the first, which keeps count.

#include <functional>
#include <string>

#include "common/simulator/checks/finding.hpp"
#include "common/simulator/memory/code.hpp"

namespace course::sim {

// This tells a repeat from a new finding without the cost of putting either into words.
struct Signature {
  Fault fault;
  Code here;
  Code there = 0;
  int variant = 0;
  // This says how often it has happened, and does not tell it apart from another.
  std::uint64_t times = 1;
};

// `explain` is called only if the finding is new. Any thread may call this. Blocks that run on
// several cores give their number as `rank`, and the lowest one's words are kept.
void flag(const Signature& signature, const std::function<Finding()>& explain,
          std::uint64_t rank = 0);

// The note is at the user's own line, with the calls that led there.
Note note_at(Code code, std::string text);

// From now on, findings go into this list. With none, each is printed as it is found.
void collect_findings_in(std::vector<Finding>* findings);
bool has_found_errors();  // It looks at the findings since that call.

// This is the kernel that findings are charged to from now on. It is empty for host code.
void blame_kernel(std::string kernel);

}  // namespace course::sim
