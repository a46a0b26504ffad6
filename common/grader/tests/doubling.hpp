#pragma once

// This examines the answers of doublers.hpp within the test's own process, which needs no compiler.

#include "common/grader/cases.hpp"
#include "common/grader/formula.hpp"
#include "common/grader/grade.hpp"
#include "common/grader/tests/doublers.hpp"
#include "common/grader/wording.hpp"
#include "common/grader/writers.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

struct Doubling : Formula<float> {
  std::string_view size_syntax() const override { return "N"; }
  Extents extents(const Shape& shape) const override {
    return {{array_of<float>(shape[0])}, array_of<float>(shape[0])};
  }
  std::vector<Shape> ragged_shapes() const override { return {{1}, {70}, {256}}; }
  Expected expect(const Operands& x, int index, float /*result*/) const override {
    return {2.0 * x.input<float>(0)[index]};
  }
};

struct Doublers {
  Grade grade(const std::string& name) {
    const TemporaryFolder folder;
    StateWriter state(folder.path());
    sim::Report shown;
    const Task task{request, exercise, kind, state, shown};
    const auto call = [function = doublers().at(name)](const Operands& x) {
      function(x.input<float>(0), x.result<float>(), x.shape[0]);
    };
    Examination examination(task, {{.name = name, .where = exercise.where, .call = call}});
    request.only_case.empty() ? examination.check_small_sizes()
                              : check_only_case(task, examination);
    EntryWatcher watcher;
    if (wants_writer(task, examination.steps())) find_writer(task, examination.steps(), watcher);
    state.save();
    return {simulator_lines(exercise, request, {ExaminerState::load(folder.path()).results})};
  }

  void check_passes(const std::string& name) {
    const Grade result = grade(name);
    CHECK_MESSAGE(result.passed(), name, "\n", result.to_text());
  }

  void check_fails(const std::string& name, Topic topic, const std::string& explanation) {
    const Grade result = grade(name);
    CHECK_MESSAGE(result.has_passed(topic) == false, name, "\n", result.to_text());
    CHECK(contains(result.to_text(), explanation));
  }

  Request request;
  Exercise exercise;
  Kind kind{.signature = {"const float* in, float* out, int n", nullptr},
            .problems = {std::make_shared<Doubling>()},
            .sizes = {.budget = {256}}};
};

}  // namespace course::testing
