#include "common/grader/blame.hpp"

#include <fmt/format.h>

#include "common/grader/wording.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/host.hpp"

namespace course {
namespace {

// Other files, examined as the answer was.
class Controls {
 public:
  Controls(const std::filesystem::path& examiner, const Exercise& exercise, const Request& request)
      : examiner_(examiner), exercise_(exercise), request_(request) {}

  void require_fair_end(const Examined& answer) const {
    const SuddenEnd& end = *answer.sudden_end;
    if (end.during == Activity::kPreparing)
      refuse(fmt::format("the grader ended before it ran the answer ({})", end.cause));
    if (end.during == Activity::kInspecting) return;
    if (end.during == Activity::kEstimating) {
      // A challenge's large sizes come after its estimate, so they have not been checked.
      if (!exercise_.is_challenge()) return;
      refuse(fmt::format("the simulator did not finish its estimate ({})", end.cause));
    }
    if (!exercise_.has_solution()) return;  // The starter is no test, since it may crash by design.
    const Examined worked = examined(exercise_.solution, answer.results.has_begun_large_sizes);
    if (worked.has_ended_badly()) {
      refuse(
          fmt::format("even the worked answer cannot be run here ({})", worked.sudden_end->cause));
    }
  }

  // An instructor may keep the solution back, or give an empty starter. One of them will do.
  void require_working_compiler() const {
    const bool has_worked = exercise_.has_solution();
    const auto failure = failure_to_build(has_worked ? exercise_.solution : exercise_.starter);
    // An empty starter is not meant to build, so it shows nothing.
    if (failure && (has_worked ? failure_to_build(exercise_.starter).has_value()
                               : read_file(exercise_.starter).find('{') != std::string::npos)) {
      refuse(fmt::format("even the {} does not build ({})",
                         has_worked ? "worked answer" : "starter", first_error(failure->messages)));
    }
  }

 private:
  Examined examined(const std::filesystem::path& file, bool at_large_sizes) const {
    Request request = request_;
    request.source = file;
    request.picture_out = request.report = "";
    request.inspection = {};
    request.quick = !at_large_sizes;
    return examine(examiner_, request);
  }

  std::optional<BuildResult> failure_to_build(const std::filesystem::path& file) const {
    const std::optional<BuildResult> build = examined(file, false).results.build;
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

void require_fair_failure(const std::filesystem::path& examiner, const Exercise& exercise,
                          const Request& request, const Examined& answer) {
  const Controls controls(examiner, exercise, request);
  const std::optional<BuildResult>& build = answer.results.build;
  if (answer.sudden_end) {
    controls.require_fair_end(answer);
  } else if (build && !build->succeeded && !build->is_answers_fault) {
    controls.require_working_compiler();
  }
}

}  // namespace course
