#include "common/grader/blame.hpp"

#include <fmt/format.h>

#include <cstring>

#include "common/grader/limits.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/host.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

std::string last_words(const Finished& examiner) {
  if (examiner.signal) return strsignal(examiner.signal);
  const std::string line = replace_all(split(trim(examiner.output), '\n').back(), "error: ", "");
  return line == out_of_memory() ? "out of memory" : line;
}

// What happened, and what to do about it.
std::pair<std::string, std::string> describe_end(const Finished& examiner) {
  if (examiner.signal == kOutOfMemory || last_words(examiner).starts_with("out of memory"))
    return {"it took too much memory", "Look for an allocation in a loop, or of a wrong size."};
  switch (examiner.signal) {
    case 0:
      return {fmt::format("the program was ended, with status {},", examiner.status),
              "Your function has to return: it may not call exit() or let an exception out."};
    case kOutOfTime:
      return {"it did not finish in time", "Look for an endless loop."};
    case kOutOfPaper:
      return {"it printed megabytes", "Print from one thread only, and look for an endless loop."};
    default:
      return {fmt::format("it crashed ({})", strsignal(examiner.signal)),
              "Look for an index outside its array, or a division by zero, in the CPU's code."};
  }
}

}  // namespace

void explain_sudden_end(const Finished& examiner, const MarkSheet& sheet, Topic topic,
                        Grade& grade) {
  const int signal = examiner.signal;
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP ||
      signal == SIGXCPU) {
    throw InputError(fmt::format(
        "the grader was stopped from outside ({}), perhaps for want of memory; try again",
        strsignal(signal)));
  }
  if (sheet.state() == MarkSheet::State::kAdvising) {
    return grade.marks.push_back({Topic::kEstimate, Mark::kAdvice,
                                  "there is none: the simulator did not finish " + sheet.remark()});
  }
  grade.sudden_end = SuddenEnd{
      .cause = last_words(examiner),
      .was_before_the_answer = sheet.state() == MarkSheet::State::kPreparing,
      .was_at_a_limit = signal == kOutOfTime || signal == kOutOfMemory || signal == kOutOfPaper};
  const auto [what, advice] = describe_end(examiner);
  grade.marks.push_back({topic, Mark::kNo, what + " " + sheet.remark(), advice});
}

void require_fair_failure(const std::filesystem::path& examiner, Topic topic,
                          const Exercise& exercise, Request request, const Grade& grade) {
  const std::string place_of_error = request.source.filename().string() + ':';
  const auto grade_of = [&](const std::filesystem::path& file) {
    request.source = file;
    request.picture_out = request.report = "";
    Grade control;
    examine(examiner, topic, request, control);
    return control;
  };
  const std::string advice = fmt::format("check {}, the free disk, and the memory, of which {}",
                                         exercise.description.string(), describe_host_memory());
  if (grade.sudden_end) {
    if (grade.sudden_end->was_before_the_answer) {
      throw InputError(fmt::format("the grader ended before it ran the answer ({}); {}",
                                   grade.sudden_end->cause, advice));
    }
    if (!exercise.has_solution()) return;  // The starter is no test, since it may crash by design.
    if (const Grade worked = grade_of(exercise.solution); worked.sudden_end) {
      throw InputError(fmt::format("even the worked answer cannot be run here ({}); {}",
                                   worked.sudden_end->cause, advice));
    }
  } else if (grade.result(Topic::kBuilds) == "no" &&
             grade.reason().find(place_of_error) == std::string::npos) {
    // An instructor may keep the solution back, or give an empty starter. One of them will do.
    const bool has_worked = exercise.has_solution();
    const Grade control = grade_of(has_worked ? exercise.solution : exercise.starter);
    // An empty starter is not meant to build, so it shows nothing.
    if (control.result(Topic::kBuilds) == "no" &&
        (has_worked ? grade_of(exercise.starter).result(Topic::kBuilds) == "no"
                    : read_file(exercise.starter).find('{') != std::string::npos)) {
      throw InputError(fmt::format("even the {} does not build ({}); {}",
                                   has_worked ? "worked answer" : "starter", control.reason(),
                                   advice));
    }
  }
}

}  // namespace course
