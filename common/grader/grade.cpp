// Which examiners see an answer, and how their results make one grade.

#include "common/grader/grade.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "common/grader/blame.hpp"
#include "common/grader/wording.hpp"
#include "common/support/process.hpp"

namespace course {
namespace {

// For a chapter without kernels, the launcher builds only course-cpu-examiner, and names it here.
std::filesystem::path usual_examiner() {
  const char* named = std::getenv("COURSE_EXAMINER");
  return named ? named : own_folder() / "course-examiner";
}

Examined examine_fairly(const std::filesystem::path& examiner, const Exercise& exercise,
                        const Request& request, const SheetWatcher& watch = {}) {
  Examined examined = examine(examiner, request, watch);
  require_fair_failure(examiner, exercise, request, examined);
  return examined;
}

void add_failed_cases(const Examined& examined, Grade& grade) {
  const auto add = [&](const Place& place) {
    if (!place.case_name.empty() && std::ranges::count(grade.failed_cases, place.case_name) == 0)
      grade.failed_cases.push_back(place.case_name);
  };
  const Results& results = examined.results;
  for (const WrongResult& wrong : results.wrong) add(wrong.place);
  if (examined.has_ended_badly()) add(examined.sudden_end.value().place);
  if (!results.is_safe()) add(results.findings.value().place);
}

Grade grade_of(const Request& request, const Examined& examined, std::vector<Mark> marks) {
  Grade grade{.marks = std::move(marks),
              .results = examined.results,
              .ladder = examined.results.ladder,
              .printed = examined.printed,
              .is_of_one_case = !request.only_case.empty()};
  add_failed_cases(examined, grade);
  return grade;
}

// The sanitizer goes only as far as the fast build has gone, so a wrong answer is told at once.
std::optional<Examined> examine_under_sanitizer(Request request, const Examined& fast) {
  const bool has_failed_to_build = fast.results.build && !fast.results.build->succeeded;
  if (has_failed_to_build || (fast.has_ended_badly() && fast.sudden_end.value().was_at_a_limit()))
    return std::nullopt;
  request.sanitized = true;
  request.quick = !fast.results.has_begun_large_sizes;
  request.picture_in = request.picture_out = request.report = "";
  return *COURSE_SANITIZER_LIBRARY ? examine(usual_examiner(), request) : Examined{};
}

Grade grade_cpu_code(const Exercise& exercise, const Request& request) {
  Examined fast = examine_fairly(usual_examiner(), exercise, request);
  const std::optional<Examined> sanitized = examine_under_sanitizer(request, fast);
  if (sanitized && !sanitized->results.is_safe()) {
    fast.results.findings = sanitized->results.findings;
    fast.results.forget_speed();
    fast.results.is_picture_right.reset();
  }
  return grade_of(request, fast, cpu_marks(exercise, request, fast, sanitized));
}

Grade grade_on_simulator(const Exercise& exercise, const Request& request,
                         const SheetWatcher& watch) {
  const Examined examined = examine_fairly(usual_examiner(), exercise, request, watch);
  return grade_of(request, examined, simulators_marks(exercise, request, examined));
}

// A medal needs a right result at the very size that its time is for.
void add_medal(const Exercise& exercise, const Request& request, bool is_right_at_timed_size,
               Grade& grade) {
  if (!exercise.is_challenge() || !grade.passed()) return;
  if (grade.ladder && is_right_at_timed_size && is_for_a_medal(exercise, request))
    grade.medal = grade.ladder->medal(exercise);
  grade.marks.push_back(medal_mark(exercise, request, grade.ladder, grade.medal));
}

Grade grade_without_gpu(const Exercise& exercise, const Request& request,
                        const SheetWatcher& watch) {
  Grade grade = grade_on_simulator(exercise, request, watch);
  add_medal(exercise, request, grade.results.is_right_at_timed_size(), grade);
  return grade;
}

Grade grade_with_gpu(const std::filesystem::path& gpu_examiner, const Exercise& exercise,
                     const Request& request, const SheetWatcher& watch) {
  Request simulated = request;
  simulated.picture_out.clear();
  simulated.gpu_checks_medal = true;
  Grade grade = grade_on_simulator(exercise, simulated, watch);
  // Only what is right and safe goes to the GPU, where an endless loop can hang the screen.
  if (grade.has_passed(Topic::kRight) != true || grade.has_passed(Topic::kSafe) != true)
    return grade;

  static std::mutex gpu;  // Two at once would spoil each other's times.
  std::unique_lock lock(gpu);
  const Examined on_gpu = examine_fairly(gpu_examiner, exercise, request);
  lock.unlock();
  if (on_gpu.results.unmet_need && exercise.is_challenge()) {  // The simulator must do it all.
    simulated.gpu_checks_medal = false;
    grade = grade_on_simulator(exercise, simulated, watch);
  }
  for (const Mark& mark : gpus_marks(request, on_gpu)) grade.marks.push_back(mark);
  add_failed_cases(on_gpu, grade);
  if (grade.printed.empty()) grade.printed = on_gpu.printed;
  // Times that are given as numbers mean an estimate for an H100, whatever GPU the learner has.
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
  return trouble.empty() && has_passed(Topic::kRight).has_value() &&
         std::ranges::count(marks, Mark::kNo, &Mark::value) == 0;
}

std::optional<bool> Grade::has_passed(Topic topic) const {
  std::optional<bool> result;
  for (const Mark& mark : marks) {
    if (mark.topic == topic && mark.value != Mark::kAdvice)
      result = result.value_or(true) && mark.value == Mark::kYes;
  }
  return result;
}

Grade grade(const Exercise& exercise, const Request& request, const SheetWatcher& watch) {
  if (exercise.where == kCpu) return grade_cpu_code(exercise, request);
  const char* gpu_examiner = std::getenv("COURSE_GPU_EXAMINER");
  return gpu_examiner ? grade_with_gpu(gpu_examiner, exercise, request, watch)
                      : grade_without_gpu(exercise, request, watch);
}

}  // namespace course
