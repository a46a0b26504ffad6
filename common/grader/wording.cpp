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

using Marks = std::vector<Mark>;

Mark::Value yes_if(bool holds) { return holds ? Mark::kYes : Mark::kNo; }

std::string called_with(const Place& place) {
  if (place.arguments.empty()) return "";
  const std::string unbreakable = replace_all(place.arguments, " = ", "~=~");
  return replace_all(wrap("It was called with " + unbreakable + ".", "  "), "~", " ") + '\n';
}

// Returns whether the answer was built. `success` is empty where that goes without saying.
bool add_build(const Results& results, const std::string& success, const std::string& failure,
               Marks& marks) {
  if (!results.build) return true;
  const BuildResult& build = *results.build;
  const bool has_messages = !trim(build.messages).empty();
  if (!build.succeeded) {
    marks.push_back({Topic::kBuilds, Mark::kNo,
                     build.is_forbidden ? "it is not your own work" : failure, build.messages});
  } else if (has_messages) {
    marks.push_back({Topic::kBuilds, Mark::kYes,
                     success.empty() ? "with warnings" : success + ", with warnings",
                     build.messages});
  } else if (!success.empty()) {
    marks.push_back({Topic::kBuilds, Mark::kYes, success});
  }
  return build.succeeded;
}

// The details of a mark are indented, and no wider than its prose or the terminal.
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

// The smallest failure comes first. If it is too small to show a pattern, the first that does
// follows.
Mark wrong_mark(Topic topic, const std::vector<WrongResult>& wrong) {
  const WrongResult& first = wrong.front();
  Mark mark{topic, Mark::kNo, to_string(first.place),
            describe(first.verdict) + called_with(first.place) + case_of(first)};
  if (wrong.size() > 1) {
    if (first.verdict.wrong_output && !mark.detail.ends_with("\n\n")) mark.detail += '\n';
    mark.detail += fmt::format("And {}: {}", to_string(wrong[1].place), describe(wrong[1].verdict));
  }
  return mark;
}

Mark right_mark(Topic topic, const Results& results, const std::string& on_device = "") {
  Mark mark{topic, Mark::kYes, fmt::format("on {} sizes", results.small_sizes)};
  if (results.only_case) mark.summary = to_string(*results.only_case);
  if (const std::optional<LargeSizes>& large = results.large_sizes) {
    mark.summary += large->has_timed_size() ? ", and at the timed size, " : ", and at size ";
    mark.summary += large->largest;
    if (!large->has_timed_size()) {
      std::string text =
          fmt::format("The timed size, {}, would take too long to simulate.", large->timed);
      if (!large->long_sides.empty())
        text += fmt::format(" Its long sides were tried in {}.", join(large->long_sides, ", "));
      mark.detail = wrap(text) + '\n';
    }
  }
  mark.summary += on_device;
  return mark;
}

Mark findings_mark(Topic topic, const Results& results) {
  constexpr std::size_t kMostShown = 3;
  const Place& place = results.findings->place;
  std::vector<sim::Finding> findings = results.findings->findings;
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&sim::Finding::is_error));
  std::stable_partition(findings.begin(), findings.end(), [](const sim::Finding& finding) {
    return finding.fault == sim::Fault::kSkippedBarrier;  // It is the cause of the races after it.
  });
  findings.resize(std::min(kMostShown, findings.size()));

  Mark mark{topic, yes_if(results.is_safe()),
            (results.is_safe() ? "with a warning " : "") + to_string(place)};
  for (const sim::Finding& finding : findings) mark.detail += describe(finding);
  const bool has_told_arguments = !results.wrong.empty() && results.wrong.front().place == place;
  if (!results.is_safe() && !has_told_arguments) mark.detail += called_with(place);
  return mark;
}

// What happened, and what to do about it.
std::pair<std::string, std::string> describe_end(const SuddenEnd& end) {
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

Mark end_mark(Topic topic, const SuddenEnd& end) {
  const auto [what, advice] = describe_end(end);
  const std::string when = end.during == Activity::kLoading     ? "while it was being loaded"
                           : end.during == Activity::kOnPicture ? "on the picture"
                                                                : to_string(end.place);
  return {topic, Mark::kNo, what + " " + when, advice};
}

void add_rightness(Topic topic, const Examined& examined, Marks& marks,
                   const std::string& on_device = "") {
  const Results& results = examined.results;
  if (!results.wrong.empty()) marks.push_back(wrong_mark(topic, results.wrong));
  if (examined.has_ended_badly()) {
    marks.push_back(end_mark(topic, *examined.sudden_end));
  } else if (results.wrong.empty() && results.small_sizes > 0) {
    marks.push_back(right_mark(topic, results, on_device));
  }
}

Mark budget_mark(const Exercise& exercise, const BudgetResult& result) {
  const std::vector<Budget>& budgets = exercise.parts.at(result.part).budgets;
  Mark mark{Topic::kEfficient, budgets.empty() ? Mark::kAdvice : yes_if(result.is_met()),
            to_string(result.place)};
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    Budget::Reading reading = result.readings.at(i);
    if (reading.met && budgets[i].asks_for_parallelism() && result.with_one_block)
      reading = {false, "more than one block " + to_string(*result.with_one_block) + ": no"};
    mark.detail += reading.text;
    if (!reading.met) mark.detail += ", missed.\n" + wrap("  " + budgets[i].advice(), "  ");
    mark.detail += '\n';
  }
  mark.detail += result.profile;
  return mark;
}

Mark estimate_mark(const Exercise& exercise, const EstimateResult& estimate,
                   const std::string& estimated_for) {
  if (!estimate.ms) {
    return {Topic::kEstimate, Mark::kAdvice, "there is none " + estimated_for,
            estimate.explanation};
  }
  Mark mark{Topic::kEstimate, Mark::kAdvice,
            fmt::format("{}{} {}{}", estimate.function.empty() ? "" : estimate.function + ": ",
                        sim::about(*estimate.ms, estimate.is_least), estimated_for,
                        exercise.where == kGpuFromHost ? ", without its copies" : "")};
  if (exercise.has_solution() && !exercise.is_challenge()) {
    mark.detail = estimate.worked_ms
                      ? "The worked answer: " + sim::about(*estimate.worked_ms) + ".\n"
                      : "The worked answer does not build for the simulator.\n";
  }
  if (!estimate.overall_advice.empty()) {
    const std::string promise =
        estimate.advised_ms ? " That would give " + sim::about(*estimate.advised_ms) + "." : "";
    mark.detail += wrap("Try this first. " + estimate.overall_advice + promise, "") + '\n';
  }
  if (estimate.launches > 1) {
    const bool has_given = estimate.own_launches > 0 && estimate.own_launches < estimate.launches;
    mark.detail +=
        fmt::format("Of its {} launches, {}:\n", estimate.launches,
                    has_given ? "this is the slowest that you wrote" : "most time goes to");
  }
  mark.detail += estimate.explanation;
  return mark;
}

Mark time_mark(const TimeResult& time) {
  const std::string worked =
      time.worked_ms ? fmt::format("and the worked step {} ms, ", three_digits(*time.worked_ms))
                     : "";
  Mark mark{Topic::kTime, Mark::kAdvice,
            fmt::format("{} ms, {}{} on {}", three_digits(time.ms), worked, to_string(time.place),
                        time.device)};
  if (time.worked_ms && time.ms > 2 * *time.worked_ms) {
    mark.detail = fmt::format("That is {:.0f} times as long, so there is speed left to find.\n",
                              time.ms / *time.worked_ms);
  }
  return mark;
}

void add_picture(const Request& request, const Results& results, Marks& marks) {
  if (!results.is_picture_right) return;
  if (!*results.is_picture_right)
    return marks.push_back({Topic::kPicture, Mark::kNo, "some pixels came out wrong"});
  const bool is_test_card = request.picture_in.empty();
  marks.push_back({Topic::kPicture, Mark::kYes,
                   fmt::format("your code turned {} into {}",
                               is_test_card ? "the test card" : request.picture_in.string(),
                               request.final_picture(results.picture_suffix).string()),
                   is_test_card ? "For a picture of your own, add --picture FILE.\n" : ""});
}

Mark sanitizers_mark(const Results& sanitized) {
  if (sanitized.findings) return findings_mark(Topic::kSafe, sanitized);
  if (sanitized.small_sizes == 0) {
    return {Topic::kSafe, Mark::kAdvice,
            "not checked: AddressSanitizer is not installed, or did not run to the end"};
  }
  Mark mark{Topic::kSafe, Mark::kYes, "no findings by AddressSanitizer"};
  const std::optional<LargeSizes>& large = sanitized.large_sizes;
  if (sanitized.has_begun_large_sizes && !large) mark.summary += ", at the small sizes only";
  if (large && !large->has_timed_size()) mark.summary += ", up to size " + large->largest;
  return mark;
}

}  // namespace

std::string_view to_string(Topic topic) {
  constexpr std::array kNames = {"builds", "right", "safe",  "efficient", "estimate",
                                 "gpu",    "time",  "medal", "picture"};
  return kNames.at(static_cast<std::size_t>(topic));
}

std::string to_string(const Place& place) {
  std::string text = "at size " + place.size;
  if (!place.variant.empty()) text += " " + place.variant;
  if (!place.function.empty()) text += " in " + place.function;
  if (!place.shifted_input && !place.is_output_shifted) return text;
  return fmt::format(
      "{}, when {} starts one element into its allocation", text,
      place.shifted_input ? fmt::format("input {}", *place.shifted_input + 1) : "the output");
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

std::vector<Mark> simulators_marks(const Exercise& exercise, const Request& request,
                                   const Examined& examined) {
  const Results& results = examined.results;
  Marks marks;
  if (!add_build(results, "nvcc accepts it", "it does not compile", marks)) return marks;
  add_rightness(Topic::kRight, examined, marks);
  if (!results.is_safe() || (results.small_sizes > 0 && !examined.has_ended_badly())) {
    marks.push_back(results.findings ? findings_mark(Topic::kSafe, results)
                                     : Mark{Topic::kSafe, Mark::kYes, "no findings"});
  }
  for (const BudgetResult& result : results.budgets) marks.push_back(budget_mark(exercise, result));
  for (const EstimateResult& estimate : results.estimates)
    marks.push_back(estimate_mark(exercise, estimate, results.estimated_for));
  if (examined.has_ended_during(Activity::kEstimating)) {
    marks.push_back({Topic::kEstimate, Mark::kAdvice,
                     "there is none: the simulator did not finish at the full size"});
  }
  add_picture(request, results, marks);
  return marks;
}

std::vector<Mark> cpu_marks(const Exercise& exercise, const Request& request,
                            const Examined& examined, const std::optional<Examined>& sanitized) {
  const Results& results = examined.results;
  Marks marks;
  if (!add_build(results, "", "it does not compile", marks)) return marks;
  add_rightness(Topic::kRight, examined, marks);
  if (results.findings) {
    marks.push_back(findings_mark(Topic::kSafe, results));
  } else if (sanitized) {
    marks.push_back(sanitizers_mark(sanitized->results));
  }
  for (const BudgetResult& result : results.budgets) marks.push_back(budget_mark(exercise, result));
  for (const TimeResult& time : results.times) marks.push_back(time_mark(time));
  add_picture(request, results, marks);
  return marks;
}

std::vector<Mark> gpus_marks(const Request& request, const Examined& examined) {
  const Results& results = examined.results;
  if (results.unmet_need)
    return {{Topic::kGpu, Mark::kAdvice, "not tried, because " + *results.unmet_need}};
  Marks marks;
  if (!add_build(results, "", "nvcc refuses it", marks)) return marks;
  if (results.is_safe() || !results.wrong.empty())
    add_rightness(Topic::kGpu, examined, marks, " on the " + results.device);
  if (!results.is_safe()) marks.push_back(findings_mark(Topic::kGpu, results));
  for (const TimeResult& time : results.times) marks.push_back(time_mark(time));
  add_picture(request, results, marks);
  return marks;
}

Mark medal_mark(const Exercise& exercise, const Request& request,
                const std::optional<Ladder>& ladder, const std::string& medal) {
  if (!ladder) return {Topic::kMedal, Mark::kAdvice, "none, since it has no time"};
  std::string verdict = medal.empty() ? "none yet" : medal;
  if (const std::string earned = ladder->medal(exercise); request.quick && !earned.empty())
    verdict = fmt::format("none with --quick, but {} is worth {}",
                          ladder->missed_budgets.empty() ? "its time" : "it", earned);
  if (!is_for_a_medal(exercise, request))
    verdict = request.size.empty() ? "none with --gpu" : "none with --size";
  return {Topic::kMedal, Mark::kAdvice,
          fmt::format("{}, {}, {}", verdict, ladder->is_measured ? "as measured" : "by estimate",
                      ladder->condition),
          ladder->to_text(exercise, {})};
}

}  // namespace course
