#pragma once

// A test uses this class to follow the estimate's advice through a challenge, as a learner would.
// The class only estimates the answers, because a whole grading takes seconds.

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
  // An AdvisedAnswer names an answer, and quotes a few words of the advice that the answer should
  // get.
  struct AdvisedAnswer {
    std::string answer, advice;
  };

  // `answers` must include the worked steps that set the medals, under the names of their files.
  Challenge(const std::filesystem::path& description, std::shared_ptr<const Problem> problem,
            const std::string& size, std::vector<Step> answers);

  // This function checks each answer in turn. Its first piece of advice must contain the quoted
  // words. The next answer must be faster, and any time that the advice promised must be within 25%
  // of the next answer's time.
  void check_path(const std::vector<AdvisedAnswer>& path, const std::string& last);

  // This function checks that the answers give right results, as a learner's must.
  void check_right(const std::vector<std::string>& answers, const std::string& size) const;

  const Exercise& exercise() const { return exercise_; }
  // The result is empty if the answer earns no medal.
  std::string medal_of(const std::string& answer);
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
