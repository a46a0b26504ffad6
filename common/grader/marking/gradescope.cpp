#include "common/grader/marking/gradescope.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace course {

using Json = nlohmann::ordered_json;

std::string gradescope_results(const std::vector<std::pair<Paper, Grade>>& graded) {
  Json tests = Json::array();
  double total = 0;
  for (const auto& [paper, grade] : graded) {
    const std::string name = fmt::format("{} {}", paper.chapter->number(), paper.exercise->name);
    Json test = {{"name", name + ": " + paper.exercise->title},
                 {"name_format", "text"},
                 {"output_format", "text"},
                 {"max_score", paper.exercise->points}};
    if (grade.trouble.empty()) {
      const double score = grade.passed() ? paper.exercise->points : 0;
      total += score;
      test["score"] = score;
      test["status"] = grade.passed() ? "passed" : "failed";
      test["output"] = grade.to_text(false);
    } else {  // It is no fail, so it has neither a score nor a status.
      test["output"] = "This could not be marked: " + grade.trouble +
                       ".\nIf you cannot mend that and hand it in again, tell your instructor.";
    }
    tests.push_back(test);
    if (!paper.same_as.empty()) {  // Only the instructor sees it.
      tests.push_back(
          {{"name", name + ": same_as"},
           {"visibility", "hidden"},
           {"output_format", "text"},
           {"output", "Apart from comments, spacing and names, this is " + paper.same_as}});
    }
  }
  Json results = {{"score", total}, {"stdout_visibility", "hidden"}, {"tests", tests}};
  if (graded.empty()) results["output"] = "No answer was found. Name each file after its exercise.";
  // An answer can print bytes that are not UTF-8.
  return results.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace course
