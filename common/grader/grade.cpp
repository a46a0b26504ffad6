#include "common/grader/grade.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "common/grader/blame.hpp"
#include "common/grader/handover.hpp"
#include "common/grader/ladder.hpp"
#include "common/support/error.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

std::string indent(const std::string& text, std::size_t most_lines) {
  std::string indented;
  if (trim(text).empty()) return indented;
  const std::vector<std::string> lines =
      split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  for (std::size_t i = 0; i < std::min(most_lines, lines.size()); ++i)
    indented += "      " + lines[i] + '\n';
  if (lines.size() > most_lines)
    indented += fmt::format("      ... and {} more lines\n", lines.size() - most_lines);
  return indented;
}

// A compiler's first line often says only which function or header it was in.
std::string gist_of(const Mark& mark) {
  const std::vector<std::string> lines = split(trim(mark.detail), '\n');
  if (mark.topic != Topic::kBuilds) return lines.front();
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("error: ") != std::string::npos; });
  return error != lines.end()           ? *error
         : lines.front().ends_with(':') ? join(lines, " ")
                                        : lines.front();
}

// For a chapter without kernels, the launcher builds only course-cpu-examiner, and names it here.
std::filesystem::path usual_examiner() {
  const char* named = std::getenv("COURSE_EXAMINER");
  return named ? named : own_folder() / "course-examiner";
}

Grade examine_fairly(const std::filesystem::path& examiner, Topic topic, const Exercise& exercise,
                     const Request& request, Grade grade) {
  examine(examiner, topic, request, grade);
  require_fair_failure(examiner, topic, exercise, request, grade);
  return grade;
}

}  // namespace

void examine(const std::filesystem::path& examiner, Topic topic, const Request& request,
             Grade& grade) {
  const TemporaryFolder folder;
  const Handover handover(request, folder.path());
  handover.for_examiner().save(folder.path());
  Command command{examiner, folder.path()};
  if (request.sanitized) {
    command.insert(command.begin(), {"env", "LD_PRELOAD=" COURSE_SANITIZER_LIBRARY,
                                     "ASAN_OPTIONS=detect_leaks=0:symbolize=0:redzone=512"});
  }
  const Finished finished = capture_process_group(command);

  MarkSheet sheet(folder.path());
  sheet.load();
  if (sheet.state() == MarkSheet::State::kRefused)
    throw InputError(handover.with_real_paths(sheet.remark()));
  handover.collect_outputs();
  for (Mark mark : sheet.marks()) {
    mark.summary = handover.with_real_paths(mark.summary);
    grade.marks.push_back(mark);
  }
  if (sheet.state() != MarkSheet::State::kFinished)
    explain_sudden_end(finished, sheet, topic, grade);
  grade.figures.insert(sheet.figures().begin(), sheet.figures().end());
  if (grade.printed.empty()) grade.printed = sheet.printed(finished.output);
}

std::string Grade::reason() const {
  if (!trouble.empty()) return "not marked: " + trouble;
  for (const Mark& mark : marks) {
    if (mark.value != Mark::kNo) continue;
    const std::string gist = gist_of(mark);
    return fmt::format("{} = no: {}{}{}", to_string(mark.topic), mark.summary,
                       gist.empty() ? "" : ": ", gist);
  }
  return result(Topic::kRight).empty() ? "it was not judged" : "";
}

std::string Grade::result(Topic topic) const {
  std::string result;
  for (const Mark& mark : marks) {
    if (mark.topic == topic && mark.value != Mark::kAdvice && result != "no")
      result = mark.value == Mark::kNo ? "no" : "yes";
  }
  return result;
}

std::string Grade::to_text(bool in_colour) const {
  constexpr std::size_t kMostDetail = 60, kMostPrinted = 12;
  std::string text;
  for (const Mark& mark : marks) {
    std::string value = mark.value == Mark::kYes ? "yes" : mark.value == Mark::kNo ? "NO " : "   ";
    if (in_colour) value = paint(value, mark.value == Mark::kYes ? Colour::kGreen : Colour::kRed);
    text += fmt::format("  {:9}  {}  {}\n{}", to_string(mark.topic), value, mark.summary,
                        indent(mark.detail, kMostDetail));
  }
  if (!trim(printed).empty()) text += "  It printed:\n" + indent(printed, kMostPrinted);
  return text;
}

static std::vector<std::string> figure_columns() {
  std::vector<std::string> names = Budget::all_counters();
  names.insert(names.begin(), kEstimatedMs);
  names.emplace_back(kMedal);
  return names;
}

std::string points_to_text(double points) { return fmt::format("{:.10g}", points); }

Table::Row mark_columns() {
  Table::Row row = {"chapter", "exercise",  "file", "seed",   "right",
                    "safe",    "efficient", "gpu",  "passed", "reason"};
  for (const std::string& name : figure_columns()) row.push_back(name);
  row.insert(row.end(), {"same_as", "points", "out_of"});
  return row;
}

Table::Row mark_row(const std::string& chapter, const Exercise& exercise, const std::string& file,
                    std::uint64_t seed, const Grade& grade, const std::string& same_as) {
  Table::Row row = {chapter, exercise.name, file, std::to_string(seed)};
  for (const Topic topic : {Topic::kRight, Topic::kSafe, Topic::kEfficient, Topic::kGpu})
    row.push_back(grade.result(topic));
  row.emplace_back(!grade.trouble.empty() ? "" : grade.passed() ? "yes" : "no");
  row.push_back(grade.reason());
  for (const std::string& name : figure_columns())
    row.push_back(grade.figures.contains(name) ? grade.figures.at(name) : "");
  row.push_back(same_as);
  row.push_back(grade.trouble.empty() ? points_to_text(grade.passed() ? exercise.points : 0) : "");
  row.push_back(points_to_text(exercise.points));
  return row;
}

// Its mark follows the one for being right. What is not safe gets no time and no picture.
static void add_sanitizers_mark(Request request, Grade& grade) {
  if (grade.result(Topic::kBuilds) == "no" ||
      (grade.sudden_end && grade.sudden_end->was_at_a_limit))
    return;
  request.sanitized = true;
  request.picture_in = request.picture_out = request.report = "";
  Grade sanitized;
  if (*COURSE_SANITIZER_LIBRARY) examine(usual_examiner(), Topic::kRight, request, sanitized);
  Mark mark{Topic::kSafe, Mark::kAdvice,
            "not checked: AddressSanitizer is not installed, or did not run to the end"};
  if (!sanitized.result(Topic::kSafe).empty()) mark = sanitized.marks.back();

  const auto later = std::ranges::find_if(
      grade.marks, [](const Mark& other) { return other.topic > Topic::kSafe; });
  grade.marks.insert(mark.value == Mark::kNo ? grade.marks.erase(later, grade.marks.end()) : later,
                     mark);
}

static void add_medal(const Exercise& exercise, const Request& request, Grade& grade) {
  // Times that are given as numbers mean an estimate for an H100, whatever GPU the learner has.
  if (exercise.has_medal_times()) grade.figures.erase(kMeasuredLadder);
  const bool is_other_gpu =
      exercise.has_medal_times() && &sim::gpu_named(request.gpu) != &sim::gpu_named();
  const std::optional<Ladder> ladder = Ladder::in(grade.figures);
  if (!ladder)
    return grade.marks.push_back({Topic::kMedal, Mark::kAdvice, "none, since it has no time",
                                  wrap(grade.figures[kWhyNoMedal])});
  const std::string& medal = grade.figures[kMedal] =
      request.size.empty() && !is_other_gpu ? ladder->medal(exercise) : "";
  grade.marks.push_back(
      {Topic::kMedal, Mark::kAdvice,
       fmt::format("{}, {}, {}",
                   !request.size.empty() ? "none with --size"
                   : is_other_gpu        ? "none with --gpu"
                   : medal.empty()       ? "none yet"
                                         : medal,
                   ladder->is_measured ? "as measured" : "by estimate", ladder->condition),
       ladder->to_text(exercise, {})});
}

Grade grade(const Exercise& exercise, const Request& request) {
  const char* gpu_examiner = std::getenv("COURSE_GPU_EXAMINER");
  const bool on_gpu_too = gpu_examiner && exercise.where != kCpu;
  Request simulated = request;
  if (on_gpu_too) simulated.picture_out.clear();

  Grade grade = examine_fairly(usual_examiner(), Topic::kRight, exercise, simulated, {});
  if (exercise.where == kCpu) add_sanitizers_mark(request, grade);
  // Only what is right and safe goes to the GPU, where an endless loop can hang the screen.
  const bool harmless = grade.result(Topic::kRight) == "yes" && grade.result(Topic::kSafe) == "yes";
  if (on_gpu_too && harmless) {
    static std::mutex gpu;  // Two at once would spoil each other's times.
    const std::lock_guard lock(gpu);
    grade = examine_fairly(gpu_examiner, Topic::kGpu, exercise, request, grade);
  }
  if (exercise.is_challenge() && grade.passed()) add_medal(exercise, request, grade);
  return grade;
}

}  // namespace course
