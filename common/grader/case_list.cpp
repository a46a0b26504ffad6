// This file combines a kind's sizes and problems with the answer's functions into a list of test
// cases.

#include "common/grader/case_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/harness/obstacles.hpp"

namespace course {

// A size with no more work than this is run with every problem, even if the problems take turns.
constexpr double kLittleWork = 10'000;

std::vector<TestCase> small_cases(const Exercise& exercise, const Kind& kind,
                                  const std::vector<Step>& steps) {
  const auto& problems = kind.problems;
  std::vector<Shape> shapes = problems.front()->ragged_shapes();
  // CPU code uses large cache blocks, and only large sizes reach the edges of those.
  if (exercise.where == kCpu) {
    const std::vector<Shape> large = problems.front()->large_ragged_shapes();
    shapes.insert(shapes.end(), large.begin(), large.end());
  }
  std::vector<TestCase> test_cases;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    for (const Step& step : steps) {
      for (const auto& problem : problems) {
        if (!kind.take_turns || problem == problems[i % problems.size()] ||
            problem->work(shapes[i]) <= kLittleWork)
          test_cases.push_back({*problem, shapes[i], step});
      }
    }
  }
  for (const std::string& size : exercise.more_sizes) {
    for (const Step& step : steps)
      test_cases.push_back({*problems.front(), problems.front()->parse_size(size), step});
  }
  if (!exercise.starts_anywhere || exercise.where != kGpu) return test_cases;

  // The remaining cases shift one operand each, to test whether the answer checks its pointers'
  // alignment. An answer is likely to use wide accesses only if every side is a multiple of 4, so
  // such a size is chosen.
  std::erase_if(shapes, [](const Shape& shape) {
    return std::ranges::any_of(shape, [](int side) { return side % 4 != 0; });
  });
  shapes.resize(std::min<std::size_t>(shapes.size(), 1));
  shapes.push_back(kind.sizes.budget);
  const Problem& problem = *problems.front();
  for (const Shape& shape : shapes) {
    const std::size_t inputs = problem.extents(shape).inputs.size();
    for (const Step& step : steps) {
      for (std::size_t i = 0; i <= inputs; ++i) test_cases.push_back({problem, shape, step, i});
    }
  }
  return test_cases;
}

Shape timed_size(const Kind& kind, Where where) {
  return where == kCpu ? kind.sizes.timed_on_cpu : kind.sizes.timed_on_gpu;
}

Shape requested_size(const Kind& kind, Where where, const Request& request) {
  if (request.size.empty()) return timed_size(kind, where);
  const Problem& problem = *kind.problems.front();
  Shape size = problem.parse_size(request.size);
  if (const std::optional<std::string> cause = obstacle(problem, size, {}))
    throw InputError(fmt::format("size {} is too large for an exercise: {}; choose a smaller size",
                                 request.size, *cause));
  require_memory(problem, size, where != kCpu);
  return size;
}

}  // namespace course
