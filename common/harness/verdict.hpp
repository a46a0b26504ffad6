#pragma once

// A Verdict is what a check returns: whether a step's result is right and, if not, what is wrong.

#include <cstddef>
#include <string>
#include <vector>

#include "common/harness/excerpt.hpp"
#include "common/support/host.hpp"

namespace course {

// Every output is filled with this byte, the poison, before a step runs. So a check can see which
// entries were never written. Four such bytes make a float that is NaN.
inline constexpr std::byte kPoison{0xFF};

// Coverage says how much of a large result a check compares. A small result is always compared in
// full.
enum class Coverage {
  kSample,      // The check compares random entries, and those that a quick test suspects.
  kEveryEntry,  // This takes as many multiply-adds as the step itself.
};

// Code must decide by which of these fields are filled, and never by the words in them.
struct Verdict {
  // This says where the result is wrong. It is empty if the result is right.
  std::string complaint;
  double error = 0;  // The error is ‖result − exact‖ / ‖exact‖.
  std::vector<std::string> likely_causes = {};   // These mistakes would give exactly this result.
  std::vector<std::string> details = {};         // These facts help a reader, but name no mistake.
  std::optional<WrongOutput> wrong_output = {};  // A check sets this if some entry is wrong.

  bool correct() const { return complaint.empty(); }
  bool is_explained() const { return !likely_causes.empty(); }
};

// This function returns the complaint, the details and the causes, each on its own line. A right
// result gives no lines.
std::string describe(const Verdict& verdict, const std::string& indent = "");

}  // namespace course
