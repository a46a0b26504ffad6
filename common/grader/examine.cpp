// This file is the grader's side of an examination. It writes the request into a scratch folder,
// starts the examiner, and reads back the state that the examiner has saved there.

#include "common/grader/examine.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstring>
#include <future>

#include "common/grader/encoding.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/scratch_paths.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

Finished run_watched(const Command& command, const std::filesystem::path& folder,
                     const StateWatcher& watch) {
  if (!watch) return capture_process_group(command);
  std::future<Finished> running = std::async(std::launch::async, capture_process_group, command);
  while (running.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
    watch(ExaminerState::load(folder));
  return running.get();
}

std::string cause_of_exit(const Finished& examiner) {
  if (examiner.signal == kOutOfMemory) return "out of memory";
  if (examiner.signal == kOutOfTime) return "out of time";
  if (examiner.signal) return strsignal(examiner.signal);
  return replace_all(split(trim(examiner.output), '\n').back(), "error: ", "");
}

EarlyExit early_exit_of(const Finished& examiner, const ExaminerState& state) {
  const int signal = examiner.signal;
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP ||
      signal == SIGXCPU) {
    throw InputError(fmt::format(
        "the grader was stopped from outside ({}), perhaps for want of memory; try again",
        strsignal(signal)));
  }
  return {state.activity, state.case_id, examiner.status, signal, cause_of_exit(examiner)};
}

}  // namespace

bool EarlyExit::was_at_a_limit() const {
  return signal == kOutOfTime || signal == kOutOfMemory || signal == kOutputLimit;
}

ExaminerOutput examine(const std::filesystem::path& examiner, const Request& request,
                       const StateWatcher& watch) {
  const TemporaryFolder folder;
  const ScratchPaths paths(request, folder.path());
  write_file(folder / "request", encode(paths.for_examiner()));
  Command command{examiner, folder.path()};
  if (request.sanitized) {
    command.insert(command.begin(), {"env", "LD_PRELOAD=" COURSE_SANITIZER_LIBRARY,
                                     "ASAN_OPTIONS=detect_leaks=0:symbolize=0:redzone=512"});
  }
  const Finished finished = run_watched(command, folder.path(), watch);

  const ExaminerState state = ExaminerState::load(folder.path());
  if (state.activity == Activity::kRefused) throw InputError(paths.with_real_paths(state.refusal));
  paths.collect_outputs(state.results.picture_suffix);
  ExaminerOutput examined{.results = state.results,
                          .printed = state.printed_by_answer(finished.output)};
  if (state.activity != Activity::kFinished) examined.early_exit = early_exit_of(finished, state);
  return examined;
}

}  // namespace course
