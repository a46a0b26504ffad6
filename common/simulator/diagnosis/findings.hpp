#pragma once

// Where findings are handed in. A bug in a kernel strikes once for every thread, so findings of
// one kind at the same lines are folded into the first, which keeps count.

#include <mutex>
#include <string>

#include "common/simulator/memory/region.hpp"
#include "common/simulator/report/report.hpp"

namespace course::sim {

// Tells a repeat from a new finding without the cost of putting either into words.
struct Signature {
  Fault fault;
  Code here;
  Code there = 0;
  int variant = 0;
  auto operator<=>(const Signature&) const = default;  // NOLINT(modernize-use-nullptr)
};

inline constinit std::mutex findings_lock;
bool count_if_repeated(const Signature& signature);
void add_finding(const Signature& signature, Finding finding);

// `explain` returns the Finding, and is called only if it is new.
template <class Explain>
void flag(const Signature& signature, Explain explain) {
  const std::lock_guard one_worker_at_a_time(findings_lock);
  if (!count_if_repeated(signature)) add_finding(signature, explain());
}

void forget_findings();

// While kernels run on data that means nothing, what they do wrong means nothing either.
void ignore_findings(bool ignores);
bool ignores_findings();

// Since the current Recording began or, without one, since the last ended.
bool has_found_errors();

// The kernel that findings are charged to from now on. Empty for host code.
void blame_kernel(std::string kernel);

// Findings call an array what the launch calls it, and add the kernel's name if that is another.
void name_parameters(std::vector<std::string> arguments, std::vector<std::string> parameters,
                     Code kernel);

}  // namespace course::sim
