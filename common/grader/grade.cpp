// This file chooses which examiners run an answer, and combines their results into one grade.

#include "common/grader/grade.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "common/grader/blame.hpp"
#include "common/grader/wording.hpp"
#include "common/support/process.hpp"

namespace course {
namespace {

// usual_examiner() returns the examiner that needs no GPU. For a chapter without kernels, the
// launcher builds only course-cpu-examiner, and names it in COURSE_EXAMINER.
std::filesystem::path usual_examiner() {
  const char* named = std::getenv("COURSE_EXAMINER");
  return named ? named : own_folder() / "course-examiner";
}

ExaminerOutput examine_with_controls(const std::filesystem::path& examiner,
                                     const Exercise& exercise, const Request& request,
                                     const StateWatcher& watch = {}) {
  ExaminerOutput examined = examine(examiner, request, watch);
  require_learner_at_fault(examiner, exercise, request, examined);
  return examined;
}

void add_failed_cases(const ExaminerOutput& examined, Grade& grade) {
  const auto add = [&](const CaseId& case_id) {
    if (!case_id.case_name.empty() &&
        std::ranges::count(grade.failed_cases, case_id.case_name) == 0)
      grade.failed_cases.push_back(case_id.case_name);
  };
  const Results& results = examined.results;
  for (const WrongResult& wrong : results.wrong) add(wrong.case_id);
  if (examined.has_fatal_exit()) add(examined.early_exit.value().case_id);
  if (!results.is_safe()) add(results.findings.value().case_id);
}

Grade grade_of(const Request& request, const ExaminerOutput& examined,
               std::vector<GradeLine> lines) {
  Grade grade{.lines = std::move(lines),
              .results = examined.results,
              .ladder = examined.results.ladder,
              .printed = examined.printed,
              .is_of_one_case = !request.only_case.empty()};
  add_failed_cases(examined, grade);
  return grade;
}

// examine_under_sanitizer() examines a CPU answer again, under AddressSanitizer. The large sizes
// are run only if the optimised build reached them, so that the learner hears of a wrong answer at
// once.
std::optional<ExaminerOutput> examine_under_sanitizer(Request request, const ExaminerOutput& fast) {
  const bool has_failed_to_build = fast.results.build && !fast.results.build->succeeded;
  if (has_failed_to_build || (fast.has_fatal_exit() && fast.early_exit.value().was_at_a_limit()))
    return std::nullopt;
  request.sanitized = true;
  request.quick = !fast.results.has_begun_large_sizes;
  request.picture_in = request.picture_out = request.report = "";
  return *COURSE_SANITIZER_LIBRARY ? examine(usual_examiner(), request) : ExaminerOutput{};
}

Grade grade_cpu_code(const Exercise& exercise, const Request& request) {
  ExaminerOutput fast = examine_with_controls(usual_examiner(), exercise, request);
  const std::optional<ExaminerOutput> sanitized = examine_under_sanitizer(request, fast);
  if (sanitized && !sanitized->results.is_safe()) {
    fast.results.findings = sanitized->results.findings;
    fast.results.clear_speed_results();
    fast.results.is_picture_right.reset();
  }
  return grade_of(request, fast, cpu_lines(exercise, request, fast, sanitized));
}

Grade grade_on_simulator(const Exercise& exercise, const Request& request,
                         const StateWatcher& watch) {
  const ExaminerOutput examined = examine_with_controls(usual_examiner(), exercise, request, watch);
  return grade_of(request, examined, simulator_lines(exercise, request, examined));
}

// add_medal() adds a challenge's medal. A medal needs a right result at the size that is timed.
void add_medal(const Exercise& exercise, const Request& request, bool is_right_at_timed_size,
               Grade& grade) {
  if (!exercise.is_challenge() || !grade.passed()) return;
  if (grade.ladder && is_right_at_timed_size && is_for_a_medal(exercise, request))
    grade.medal = grade.ladder->medal(exercise);
  grade.lines.push_back(medal_line(exercise, request, grade.ladder, grade.medal));
}

Grade grade_without_gpu(const Exercise& exercise, const Request& request,
                        const StateWatcher& watch) {
  Grade grade = grade_on_simulator(exercise, request, watch);
  add_medal(exercise, request, grade.results.is_right_at_timed_size(), grade);
  return grade;
}

Grade grade_with_gpu(const std::filesystem::path& gpu_examiner, const Exercise& exercise,
                     const Request& request, const StateWatcher& watch) {
  Request simulated = request;
  simulated.picture_out.clear();
  simulated.gpu_checks_medal = true;
  Grade grade = grade_on_simulator(exercise, simulated, watch);
  // Only a right and safe answer goes to the GPU, where an endless loop can freeze the screen.
  if (grade.has_passed(Topic::kRight) != true || grade.has_passed(Topic::kSafe) != true)
    return grade;

  static std::mutex gpu;  // Two answers on the GPU at once would spoil each other's times.
  std::unique_lock lock(gpu);
  const ExaminerOutput on_gpu = examine_with_controls(gpu_examiner, exercise, request);
  lock.unlock();
  // This GPU cannot run the answer, so the simulator must check the medal after all.
  if (on_gpu.results.unmet_need && exercise.is_challenge()) {
    simulated.gpu_checks_medal = false;
    grade = grade_on_simulator(exercise, simulated, watch);
  }
  for (const GradeLine& line : gpu_lines(request, on_gpu)) grade.lines.push_back(line);
  add_failed_cases(on_gpu, grade);
  if (grade.printed.empty()) grade.printed = on_gpu.printed;
  // A medal's time that the description gives as a number always means an estimate for an H100. The
  // measured ladder is used only for other medals.
  if (on_gpu.results.ladder && !exercise.has_medal_times()) {
    Ladder measured = *on_gpu.results.ladder;  // Only the simulator has counters for the budgets.
    if (grade.ladder) measured.missed_budgets = grade.ladder->missed_budgets;
    grade.ladder = measured;
  }
  add_medal(exercise, request,
            on_gpu.results.is_right_at_timed_size() || grade.results.is_right_at_timed_size(),
            grade);
  return grade;
}

}  // namespace

bool Grade::has_no_fault() const {
  return grading_error.empty() && has_passed(Topic::kRight).has_value() &&
         std::ranges::count(lines, GradeLine::kNo, &GradeLine::value) == 0;
}

std::optional<bool> Grade::has_passed(Topic topic) const {
  std::optional<bool> result;
  for (const GradeLine& line : lines) {
    if (line.topic == topic && line.value != GradeLine::kAdvice)
      result = result.value_or(true) && line.value == GradeLine::kYes;
  }
  return result;
}

Grade grade(const Exercise& exercise, const Request& request, const StateWatcher& watch) {
  if (exercise.where == kCpu) return grade_cpu_code(exercise, request);
  const char* gpu_examiner = std::getenv("COURSE_GPU_EXAMINER");
  return gpu_examiner ? grade_with_gpu(gpu_examiner, exercise, request, watch)
                      : grade_without_gpu(exercise, request, watch);
}

}  // namespace course
