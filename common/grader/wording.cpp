// This file has the sentences of a grade. Most of its functions word one line, such as "right" or
// "safe".

#include "common/grader/wording.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/grader/excerpt_text.hpp"
#include "common/grader/limits.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

using GradeLines = std::vector<GradeLine>;

GradeLine::Value yes_if(bool holds) { return holds ? GradeLine::kYes : GradeLine::kNo; }

std::string called_with(const CaseId& case_id) {
  if (case_id.arguments.empty()) return "";
  const std::string unbreakable = replace_all(case_id.arguments, " = ", "~=~");
  return replace_all(wrap("It was called with " + unbreakable + ".", "  "), "~", " ") + '\n';
}

// add_build() adds the line about the build, and returns whether the answer was built. If `success`
// is empty, a build without warnings gets no line.
bool add_build(const Results& results, const std::string& success, const std::string& failure,
               GradeLines& lines) {
  if (!results.build) return true;
  const BuildResult& build = *results.build;
  const bool has_messages = !trim(build.messages).empty();
  if (!build.succeeded) {
    lines.push_back({Topic::kBuilds, GradeLine::kNo,
                     build.is_forbidden ? "it is not your own work" : failure, build.messages});
  } else if (has_messages) {
    lines.push_back({Topic::kBuilds, GradeLine::kYes,
                     success.empty() ? "with warnings" : success + ", with warnings",
                     build.messages});
  } else if (!success.empty()) {
    lines.push_back({Topic::kBuilds, GradeLine::kYes, success});
  }
  return build.succeeded;
}

// columns_for_matrices() returns the width for the matrices of a wrong case. They are indented, and
// are no wider than the grade's other text or the terminal.
std::size_t columns_for_matrices() {
  constexpr std::size_t kIndent = 6, kFewest = 20, kMost = 90;
  winsize window{};
  const bool has_window = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
  const std::size_t columns = std::min(terminal_columns(), has_window ? window.ws_col : SIZE_MAX);
  return std::clamp(columns, kFewest + kIndent, kMost + kIndent) - kIndent;
}

std::string who_wrote(const std::string& entry, const EntryWrites& writes) {
  if (writes.count == 0) return fmt::format("Nothing wrote {}.\n", entry);
  const std::string how_often =
      writes.count == 1 ? "once"
                        : fmt::format("{} times{}", with_commas(writes.count),
                                      writes.latest.size() > 1 ? ", in the end by these two" : "");
  return fmt::format("{} was written {}:\n{}", entry, how_often, describe(writes.latest));
}

std::string case_of(const WrongResult& wrong) {
  if (!wrong.verdict.wrong_output) return {};
  const WrongOutput& shown = *wrong.verdict.wrong_output;
  return '\n' + to_text(shown, columns_for_matrices()) +
         (wrong.writes ? who_wrote(shown.actual.name + shown.entry, *wrong.writes) : "");
}

// wrong_line() describes the smallest wrong case. If that case is too small to show a likely cause,
// the first case that shows one follows.
GradeLine wrong_line(Topic topic, const std::vector<WrongResult>& wrong) {
  const WrongResult& first = wrong.front();
  GradeLine line{topic, GradeLine::kNo, to_string(first.case_id),
                 describe(first.verdict) + called_with(first.case_id) + case_of(first)};
  if (wrong.size() > 1) {
    if (first.verdict.wrong_output && !line.detail.ends_with("\n\n")) line.detail += '\n';
    line.detail +=
        fmt::format("And {}: {}", to_string(wrong[1].case_id), describe(wrong[1].verdict));
  }
  return line;
}

GradeLine right_line(Topic topic, const Results& results, const std::string& on_device = "") {
  GradeLine line{topic, GradeLine::kYes, fmt::format("on {} sizes", results.small_sizes)};
  if (results.only_case) line.summary = to_string(*results.only_case);
  if (const std::optional<LargeSizes>& large = results.large_sizes) {
    line.summary += large->has_timed_size() ? ", and at the timed size, " : ", and at size ";
    line.summary += large->largest;
    if (!large->has_timed_size()) {
      std::string text =
          fmt::format("The timed size, {}, would take too long to simulate.", large->timed);
      if (!large->long_sides.empty())
        text += fmt::format(" Its long sides were tried in {}.", join(large->long_sides, ", "));
      line.detail = wrap(text) + '\n';
    }
  }
  line.summary += on_device;
  return line;
}

GradeLine findings_line(Topic topic, const Results& results) {
  constexpr std::size_t kMostShown = 3;
  const CaseId& case_id = results.findings->case_id;
  std::vector<sim::Finding> findings = results.findings->findings;
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&sim::Finding::is_error));
  std::stable_partition(findings.begin(), findings.end(), [](const sim::Finding& finding) {
    // A skipped barrier is the cause of the races after it, so it comes first.
    return finding.fault == sim::Fault::kSkippedBarrier;
  });
  findings.resize(std::min(kMostShown, findings.size()));

  GradeLine line{topic, yes_if(results.is_safe()),
                 (results.is_safe() ? "with a warning " : "") + to_string(case_id)};
  for (const sim::Finding& finding : findings) line.detail += describe(finding);
  const bool has_told_arguments =
      !results.wrong.empty() && results.wrong.front().case_id == case_id;
  if (!results.is_safe() && !has_told_arguments) line.detail += called_with(case_id);
  return line;
}

// describe_exit() returns two texts about an early exit: what happened, and what the learner can do
// about it.
std::pair<std::string, std::string> describe_exit(const EarlyExit& end) {
  switch (end.signal) {
    case 0:
      return {fmt::format("the program was ended, with status {},", end.status),
              "Your function has to return: it may not call exit() or let an exception out."};
    case kOutOfMemory:
      return {"it took too much memory", "Look for an allocation in a loop, or of a wrong size."};
    case kOutOfTime:
      return {"it did not finish in time", "Look for an endless loop."};
    case kOutputLimit:
      return {"it printed megabytes", "Print from one thread only, and look for an endless loop."};
    default:
      return {fmt::format("it crashed ({})", end.cause),
              "Look for an index outside its array, or a division by zero, in the CPU's code."};
  }
}

GradeLine exit_line(Topic topic, const EarlyExit& end) {
  const auto [what, advice] = describe_exit(end);
  const std::string when = end.during == Activity::kLoading     ? "while it was being loaded"
                           : end.during == Activity::kOnPicture ? "on the picture"
                                                                : to_string(end.case_id);
  return {topic, GradeLine::kNo, what + " " + when, advice};
}

void add_rightness(Topic topic, const ExaminerOutput& examined, GradeLines& lines,
                   const std::string& on_device = "") {
  const Results& results = examined.results;
  if (!results.wrong.empty()) lines.push_back(wrong_line(topic, results.wrong));
  if (examined.has_fatal_exit()) {
    lines.push_back(exit_line(topic, *examined.early_exit));
  } else if (results.wrong.empty() && results.small_sizes > 0) {
    lines.push_back(right_line(topic, results, on_device));
  }
}

GradeLine budget_line(const Exercise& exercise, const BudgetResult& result) {
  const std::vector<Budget>& budgets = exercise.parts.at(result.part).budgets;
  GradeLine line{Topic::kEfficient, budgets.empty() ? GradeLine::kAdvice : yes_if(result.is_met()),
                 to_string(result.case_id)};
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    Budget::Reading reading = result.readings.at(i);
    if (reading.met && budgets[i].asks_for_parallelism() && result.with_one_block)
      reading = {false, "more than one block " + to_string(*result.with_one_block) + ": no"};
    line.detail += reading.text;
    if (!reading.met) line.detail += ", missed.\n" + wrap("  " + budgets[i].advice(), "  ");
    line.detail += '\n';
  }
  line.detail += result.profile;
  return line;
}

GradeLine estimate_line(const Exercise& exercise, const EstimateResult& estimate,
                        const std::string& estimated_for) {
  if (!estimate.ms) {
    return {Topic::kEstimate, GradeLine::kAdvice, "there is none " + estimated_for,
            estimate.explanation};
  }
  GradeLine line{Topic::kEstimate, GradeLine::kAdvice,
                 fmt::format("{}{} {}{}", estimate.function.empty() ? "" : estimate.function + ": ",
                             sim::about(*estimate.ms, estimate.is_least), estimated_for,
                             exercise.where == kGpuFromHost ? ", without its copies" : "")};
  if (exercise.has_solution() && !exercise.is_challenge()) {
    line.detail = estimate.worked_ms
                      ? "The worked answer: " + sim::about(*estimate.worked_ms) + ".\n"
                      : "The worked answer does not build for the simulator.\n";
  }
  if (!estimate.overall_advice.empty()) {
    const std::string promise =
        estimate.advised_ms ? " That would give " + sim::about(*estimate.advised_ms) + "." : "";
    line.detail += wrap("Try this first. " + estimate.overall_advice + promise, "") + '\n';
  }
  if (estimate.launches > 1) {
    const bool has_given = estimate.own_launches > 0 && estimate.own_launches < estimate.launches;
    line.detail +=
        fmt::format("Of its {} launches, {}:\n", estimate.launches,
                    has_given ? "this is the slowest that you wrote" : "most time goes to");
  }
  line.detail += estimate.explanation;
  return line;
}

GradeLine time_line(const TimeResult& time) {
  const std::string worked =
      time.worked_ms ? fmt::format("and the worked step {} ms, ", three_digits(*time.worked_ms))
                     : "";
  GradeLine line{Topic::kTime, GradeLine::kAdvice,
                 fmt::format("{} ms, {}{} on {}", three_digits(time.ms), worked,
                             to_string(time.case_id), time.device)};
  if (time.worked_ms && time.ms > 2 * *time.worked_ms) {
    line.detail = fmt::format("That is {:.0f} times as long, so there is speed left to find.\n",
                              time.ms / *time.worked_ms);
  }
  return line;
}

void add_picture(const Request& request, const Results& results, GradeLines& lines) {
  if (!results.is_picture_right) return;
  if (!*results.is_picture_right)
    return lines.push_back({Topic::kPicture, GradeLine::kNo, "some pixels came out wrong"});
  const bool is_test_card = request.picture_in.empty();
  lines.push_back({Topic::kPicture, GradeLine::kYes,
                   fmt::format("your code turned {} into {}",
                               is_test_card ? "the test card" : request.picture_in.string(),
                               request.final_picture(results.picture_suffix).string()),
                   is_test_card ? "For a picture of your own, add --picture FILE.\n" : ""});
}

GradeLine sanitizer_line(const Results& sanitized) {
  if (sanitized.findings) return findings_line(Topic::kSafe, sanitized);
  if (sanitized.small_sizes == 0) {
    return {Topic::kSafe, GradeLine::kAdvice,
            "not checked: AddressSanitizer is not installed, or did not run to the end"};
  }
  GradeLine line{Topic::kSafe, GradeLine::kYes, "no findings by AddressSanitizer"};
  const std::optional<LargeSizes>& large = sanitized.large_sizes;
  if (sanitized.has_begun_large_sizes && !large) line.summary += ", at the small sizes only";
  if (large && !large->has_timed_size()) line.summary += ", up to size " + large->largest;
  return line;
}

}  // namespace

std::string_view to_string(Topic topic) {
  constexpr std::array kNames = {"builds", "right", "safe",  "efficient", "estimate",
                                 "gpu",    "time",  "medal", "picture"};
  return kNames.at(static_cast<std::size_t>(topic));
}

std::string to_string(const CaseId& case_id) {
  std::string text = "at size " + case_id.size;
  if (!case_id.variant.empty()) text += " " + case_id.variant;
  if (!case_id.function.empty()) text += " in " + case_id.function;
  if (!case_id.shifted_input && !case_id.is_output_shifted) return text;
  return fmt::format(
      "{}, when {} starts one element into its allocation", text,
      case_id.shifted_input ? fmt::format("input {}", *case_id.shifted_input + 1) : "the output");
}

// A compiler's first line often says only which function or header it was in.
std::string first_error(const std::string& messages) {
  const std::vector<std::string> lines = split(trim(messages), '\n');
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("error: ") != std::string::npos; });
  return error != lines.end()           ? *error
         : lines.front().ends_with(':') ? join(lines, " ")
                                        : lines.front();
}

std::vector<GradeLine> simulator_lines(const Exercise& exercise, const Request& request,
                                       const ExaminerOutput& examined) {
  const Results& results = examined.results;
  GradeLines lines;
  if (!add_build(results, "nvcc accepts it", "it does not compile", lines)) return lines;
  add_rightness(Topic::kRight, examined, lines);
  if (!results.is_safe() || (results.small_sizes > 0 && !examined.has_fatal_exit())) {
    lines.push_back(results.findings ? findings_line(Topic::kSafe, results)
                                     : GradeLine{Topic::kSafe, GradeLine::kYes, "no findings"});
  }
  for (const BudgetResult& result : results.budgets) lines.push_back(budget_line(exercise, result));
  for (const EstimateResult& estimate : results.estimates)
    lines.push_back(estimate_line(exercise, estimate, results.estimated_for));
  if (examined.has_exited_during(Activity::kEstimating)) {
    lines.push_back({Topic::kEstimate, GradeLine::kAdvice,
                     "there is none: the simulator did not finish at the full size"});
  }
  add_picture(request, results, lines);
  return lines;
}

std::vector<GradeLine> cpu_lines(const Exercise& exercise, const Request& request,
                                 const ExaminerOutput& examined,
                                 const std::optional<ExaminerOutput>& sanitized) {
  const Results& results = examined.results;
  GradeLines lines;
  if (!add_build(results, "", "it does not compile", lines)) return lines;
  add_rightness(Topic::kRight, examined, lines);
  if (results.findings) {
    lines.push_back(findings_line(Topic::kSafe, results));
  } else if (sanitized) {
    lines.push_back(sanitizer_line(sanitized->results));
  }
  for (const BudgetResult& result : results.budgets) lines.push_back(budget_line(exercise, result));
  for (const TimeResult& time : results.times) lines.push_back(time_line(time));
  add_picture(request, results, lines);
  return lines;
}

std::vector<GradeLine> gpu_lines(const Request& request, const ExaminerOutput& examined) {
  const Results& results = examined.results;
  if (results.unmet_need)
    return {{Topic::kGpu, GradeLine::kAdvice, "not tried, because " + *results.unmet_need}};
  GradeLines lines;
  if (!add_build(results, "", "nvcc refuses it", lines)) return lines;
  if (results.is_safe() || !results.wrong.empty())
    add_rightness(Topic::kGpu, examined, lines, " on the " + results.device);
  if (!results.is_safe()) lines.push_back(findings_line(Topic::kGpu, results));
  for (const TimeResult& time : results.times) lines.push_back(time_line(time));
  add_picture(request, results, lines);
  return lines;
}

GradeLine medal_line(const Exercise& exercise, const Request& request,
                     const std::optional<Ladder>& ladder, const std::string& medal) {
  if (!ladder) return {Topic::kMedal, GradeLine::kAdvice, "none, since it has no time"};
  std::string verdict = medal.empty() ? "none yet" : medal;
  if (const std::string earned = ladder->medal(exercise); request.quick && !earned.empty())
    verdict = fmt::format("none with --quick, but {} is worth {}",
                          ladder->missed_budgets.empty() ? "its time" : "it", earned);
  if (!is_for_a_medal(exercise, request))
    verdict = request.size.empty() ? "none with --gpu" : "none with --size";
  return {Topic::kMedal, GradeLine::kAdvice,
          fmt::format("{}, {}, {}", verdict, ladder->is_measured ? "as measured" : "by estimate",
                      ladder->condition),
          ladder->to_text(exercise, {})};
}

}  // namespace course
