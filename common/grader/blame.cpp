// This file separates a learner's mistakes from faults of the machine, by control runs.

#include "common/grader/blame.hpp"

#include <fmt/format.h>

#include "common/grader/wording.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/host.hpp"

namespace course {
namespace {

// A control run examines a file that is known to be good, in the way that the answer was examined.
// If the control fails too, the learner is not at fault.
class ControlRuns {
 public:
  ControlRuns(const std::filesystem::path& examiner, const Exercise& exercise,
              const Request& request)
      : examiner_(examiner), exercise_(exercise), request_(request) {}

  void require_answer_caused_exit(const ExaminerOutput& answer) const {
    const EarlyExit& end = *answer.early_exit;
    if (end.during == Activity::kPreparing)
      refuse(fmt::format("the grader ended before it ran the answer ({})", end.cause));
    if (end.during == Activity::kInspecting) return;
    if (end.during == Activity::kEstimating) {
      // An ordinary exercise is graded without its estimate. But a challenge's large sizes come
      // after the estimate, so they have not been checked.
      if (!exercise_.is_challenge()) return;
      refuse(fmt::format("the simulator did not finish its estimate ({})", end.cause));
    }
    // The starter cannot be the control, because some starters crash on purpose.
    if (!exercise_.has_solution()) return;
    const ExaminerOutput worked =
        run_control(exercise_.solution, answer.results.has_begun_large_sizes);
    if (worked.has_fatal_exit()) {
      refuse(
          fmt::format("even the worked answer cannot be run here ({})", worked.early_exit->cause));
    }
  }

  // The compiler works if it builds the worked answer or the starter. Both are tried, because an
  // instructor may keep the worked answer back, or give an empty starter.
  void require_working_compiler() const {
    const bool has_worked = exercise_.has_solution();
    const auto failure = failure_to_build(has_worked ? exercise_.solution : exercise_.starter);
    // An empty starter is not meant to build, so its failure proves nothing.
    if (failure && (has_worked ? failure_to_build(exercise_.starter).has_value()
                               : read_file(exercise_.starter).find('{') != std::string::npos)) {
      refuse(fmt::format("even the {} does not build ({})",
                         has_worked ? "worked answer" : "starter", first_error(failure->messages)));
    }
  }

 private:
  ExaminerOutput run_control(const std::filesystem::path& file, bool at_large_sizes) const {
    Request request = request_;
    request.source = file;
    request.picture_out = request.report = "";
    request.inspection = {};
    request.quick = !at_large_sizes;
    return examine(examiner_, request);
  }

  std::optional<BuildResult> failure_to_build(const std::filesystem::path& file) const {
    const std::optional<BuildResult> build = run_control(file, false).results.build;
    return build && !build->succeeded ? build : std::nullopt;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(fmt::format("{}; check {}, the free disk, and the memory, of which {}", cause,
                                 exercise_.description.string(), describe_host_memory()));
  }

  const std::filesystem::path& examiner_;
  const Exercise& exercise_;
  const Request& request_;
};

}  // namespace

void require_learner_at_fault(const std::filesystem::path& examiner, const Exercise& exercise,
                              const Request& request, const ExaminerOutput& answer) {
  const ControlRuns controls(examiner, exercise, request);
  const std::optional<BuildResult>& build = answer.results.build;
  if (answer.early_exit) {
    controls.require_answer_caused_exit(answer);
  } else if (build && !build->succeeded && !build->is_answers_fault) {
    controls.require_working_compiler();
  }
}

}  // namespace course
