#pragma once

// Follows the estimate's advice through a challenge, as a learner would. Only the estimate is used,
// since a whole grading takes seconds.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/grader/advice.hpp"
#include "common/grader/ladder.hpp"
#include "common/harness/step.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

class Challenge {
 public:
  // An answer, and some words of the advice for it that leads to the next answer.
  struct Move {
    std::string answer, advice;
  };

  // Among the answers are the worked steps that set the medals, under the names of their files.
  Challenge(const std::filesystem::path& description, std::shared_ptr<const Problem> problem,
            const std::string& size, std::vector<Step> answers);

  // For each answer in turn, the first piece of advice has those words. The next answer is faster,
  // and the time that was promised is within a quarter of its time.
  void check_path(const std::vector<Move>& moves, const std::string& last);

  // A learner's answers have to be right, so those of the tests do too.
  void check_right(const std::vector<std::string>& answers, const std::string& size) const;

  const Exercise& exercise() const { return exercise_; }
  std::string medal_of(const std::string& answer);  // Empty if it earns none.
  double ms_of(const std::string& answer) { return report_of(answer).estimated_ms(); }
  OverallAdvice first_advice_for(const std::string& answer);

 private:
  const Step& step_of(const std::string& answer) const;
  const sim::Report& report_of(const std::string& answer);

  Exercise exercise_;
  std::shared_ptr<const Problem> problem_;
  Shape size_;
  std::vector<Step> answers_;
  std::map<std::string, sim::Report> reports_;
};

}  // namespace course::testing
