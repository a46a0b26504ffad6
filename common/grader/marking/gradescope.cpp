// This file writes each graded exercise as one "test" in Gradescope's JSON format.

#include "common/grader/marking/gradescope.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace course {

using Json = nlohmann::ordered_json;

std::string gradescope_results(const std::vector<std::pair<Submission, Grade>>& graded) {
  Json tests = Json::array();
  double total = 0;
  for (const auto& [submission, grade] : graded) {
    const std::string name =
        fmt::format("{} {}", submission.chapter->number(), submission.exercise->name);
    Json test = {{"name", name + ": " + submission.exercise->title},
                 {"name_format", "text"},
                 {"output_format", "text"},
                 {"max_score", submission.exercise->points}};
    if (grade.grading_error.empty()) {
      const double score = grade.passed() ? submission.exercise->points : 0;
      total += score;
      test["score"] = score;
      test["status"] = grade.passed() ? "passed" : "failed";
      test["output"] = grade.to_text(false);
      // An answer that could not be graded has not failed, so it gets no score and no status.
    } else {
      test["output"] = "This could not be marked: " + grade.grading_error +
                       ".\nIf you cannot mend that and hand it in again, tell your instructor.";
    }
    tests.push_back(test);
    if (!submission.same_as.empty()) {  // Only the instructor sees this note.
      tests.push_back(
          {{"name", name + ": same_as"},
           {"visibility", "hidden"},
           {"output_format", "text"},
           {"output", "Apart from comments, spacing and names, this is " + submission.same_as}});
    }
  }
  Json results = {{"score", total}, {"stdout_visibility", "hidden"}, {"tests", tests}};
  if (graded.empty()) results["output"] = "No answer was found. Name each file after its exercise.";
  // An answer can print bytes that are not UTF-8.
  return results.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace course
