#include "common/grader/examine.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstring>
#include <future>

#include "common/grader/encoding.hpp"
#include "common/grader/handover.hpp"
#include "common/grader/limits.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

Finished run_watched(const Command& command, const std::filesystem::path& folder,
                     const SheetWatcher& watch) {
  if (!watch) return capture_process_group(command);
  std::future<Finished> running = std::async(std::launch::async, capture_process_group, command);
  while (running.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
    watch(Sheet::load(folder));
  return running.get();
}

std::string last_words(const Finished& examiner) {
  if (examiner.signal == kOutOfMemory) return "out of memory";
  if (examiner.signal == kOutOfTime) return "out of time";
  if (examiner.signal) return strsignal(examiner.signal);
  return replace_all(split(trim(examiner.output), '\n').back(), "error: ", "");
}

SuddenEnd sudden_end_of(const Finished& examiner, const Sheet& sheet) {
  const int signal = examiner.signal;
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP ||
      signal == SIGXCPU) {
    throw InputError(fmt::format(
        "the grader was stopped from outside ({}), perhaps for want of memory; try again",
        strsignal(signal)));
  }
  return {sheet.activity, sheet.place, examiner.status, signal, last_words(examiner)};
}

}  // namespace

bool SuddenEnd::was_at_a_limit() const {
  return signal == kOutOfTime || signal == kOutOfMemory || signal == kOutputLimit;
}

Examined examine(const std::filesystem::path& examiner, const Request& request,
                 const SheetWatcher& watch) {
  const TemporaryFolder folder;
  const Handover handover(request, folder.path());
  write_file(folder / "request", encode(handover.for_examiner()));
  Command command{examiner, folder.path()};
  if (request.sanitized) {
    command.insert(command.begin(), {"env", "LD_PRELOAD=" COURSE_SANITIZER_LIBRARY,
                                     "ASAN_OPTIONS=detect_leaks=0:symbolize=0:redzone=512"});
  }
  const Finished finished = run_watched(command, folder.path(), watch);

  const Sheet sheet = Sheet::load(folder.path());
  if (sheet.activity == Activity::kRefused)
    throw InputError(handover.with_real_paths(sheet.refusal));
  handover.collect_outputs(sheet.results.picture_suffix);
  Examined examined{.results = sheet.results, .printed = sheet.printed_by_answer(finished.output)};
  if (sheet.activity != Activity::kFinished) examined.sudden_end = sudden_end_of(finished, sheet);
  return examined;
}

}  // namespace course
