// This file builds a `./course check --case` command for each failed case, with the options that
// reproduce it.

#include "common/grader/rerun.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "common/support/text.hpp"

namespace course {
namespace {

std::string quoted_for_shell(const std::string& word) {
  const bool needs_no_quotes = std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) ||
           std::string_view("_./+-=,").find(static_cast<char>(c)) != std::string_view::npos;
  });
  return needs_no_quotes ? word : "'" + replace_all(word, "'", "'\\''") + "'";
}

// A folder that the environment names already need not be named again.
std::string folder_option(const char* option, const char* variable, const std::string& folder) {
  const char* from_environment = std::getenv(variable);
  if (folder.empty() || (from_environment && folder == from_environment)) return {};
  return fmt::format(" {} {}", option, quoted_for_shell(folder));
}

}  // namespace

std::string how_to_rerun(const Grade& grade, const std::string& check, const std::string& file,
                         const ExerciseOptions& options) {
  if (grade.failed_cases.empty()) return {};
  std::string rest = folder_option("--exercises", "COURSE_EXERCISES", options.own_exercises);
  rest += file.empty() ? folder_option("--my", "COURSE_MY", options.my)
                       : " --file " + quoted_for_shell(file);
  if (options.seed != ExerciseOptions{}.seed) rest += fmt::format(" --seed {}", options.seed);
  if (options.unconfined) rest += " --unconfined";

  std::string text =
      fmt::format("To run {} alone, and see all that it prints:\n",
                  grade.failed_cases.size() == 1 ? "that case" : "one of those cases");
  for (const std::string& name : grade.failed_cases)
    text += fmt::format("  {} --case {}{}\n", check, quoted_for_shell(name), rest);
  return text;
}

}  // namespace course
