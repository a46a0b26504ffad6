#pragma once

// A challenge's result: an answer's time among those of the worked steps. All are estimated, or all
// are measured, so a medal means the same on any GPU.

#include <optional>

#include "common/grader/exercise.hpp"
#include "common/grader/marks.hpp"

namespace course {

struct Ladder {
  struct Rung {
    std::string name;
    double ms;
    std::string note = {};
  };

  std::string condition;  // "at size 8192x8192 on an H100"
  bool is_measured = false;
  double ms = 0;  // The answer's.
  std::vector<Rung> rungs = {};

  std::string to_csv() const;
  static std::optional<Ladder> in(const Figures& figures);  // The measured one, if there are both.

  std::string medal(const Exercise& exercise) const;  // Empty if it earns none.
  std::string to_text(const Exercise& exercise, const std::vector<Rung>& earlier_tries) const;
};

}  // namespace course
