#pragma once

// This file defines one line of a grade, as the learner reads it: a topic, yes or no, and an
// explanation.

#include <string>
#include <string_view>

namespace course {

enum class Topic { kBuilds, kRight, kSafe, kEfficient, kEstimate, kGpu, kTime, kMedal, kPicture };
std::string_view to_string(Topic topic);

struct GradeLine {
  // One kNo fails the answer. A line with kAdvice only informs the learner.
  enum Value { kYes, kNo, kAdvice };

  Topic topic;
  Value value;
  std::string summary;
  std::string detail = {};
};

}  // namespace course
