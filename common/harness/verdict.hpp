#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/harness/excerpt.hpp"
#include "common/support/host.hpp"

namespace course {

// Outputs are filled with this before a step runs. Four of them make a float that is NaN.
inline constexpr std::byte kPoison{0xFF};

// How much of a large result a check compares. A small result is always compared in full.
enum class Coverage {
  kSample,      // Random entries, and those that a quick test finds suspect.
  kEveryEntry,  // This takes as many multiply-adds as the step itself.
};

// What a check found. Code decides by which fields are filled, and never by their words.
struct Verdict {
  std::string complaint;  // Empty if the result is right; else where it is wrong.
  double error = 0;       // ‖result − exact‖ / ‖exact‖
  std::vector<std::string> likely_causes = {};   // Mistakes that would give this very result.
  std::vector<std::string> details = {};         // Facts that help a reader, but name no mistake.
  std::optional<WrongOutput> wrong_output = {};  // A check gives it if some entry is wrong.

  bool correct() const { return complaint.empty(); }
  bool is_explained() const { return !likely_causes.empty(); }
};

// The complaint, the details and the causes, on a line each. A right result gives no lines.
std::string describe(const Verdict& verdict, const std::string& indent = "");

}  // namespace course
