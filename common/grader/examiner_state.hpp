#pragma once

// This file defines the examiner's state: its results so far, and what it is doing now. The
// examiner saves the state in a file, and the grader reads that file. The answer may crash the
// examiner at any moment, so the state is saved before each run.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>

#include "common/grader/results.hpp"

namespace course {

enum class Activity {
  kPreparing,   // None of the learner's code has run yet.
  kLoading,     // The answer's static constructors are running.
  kRunning,     // The answer is running the case that `case_id` names.
  kOnPicture,   // The answer is running on a picture.
  kEstimating,  // The answer is running at the timed size, only for the estimate.
  kInspecting,  // The grade is decided, and a case is running again for debugging.
  kFinished,
  kRefused,  // The request is not valid, and `refusal` says why.
};

// The answer prints into the examiner's output in every run. These byte offsets in that output let
// the grader show only the useful part.
struct PrintedRange {
  // The latest run starts here. After a run has failed, this offset stays at that run.
  std::int64_t latest_run = 0;
  std::optional<std::int64_t> end_of_failed_run = {};
  std::optional<std::int64_t> first_advice = {};  // The first estimate or inspection starts here.
};

struct ExaminerState {
  Results results = {};
  Activity activity = Activity::kPreparing;
  CaseId case_id = {};
  std::optional<int> percent_done = {};  // This is the progress of a run at a large size.
  std::string pending_medal = {};  // The answer earns this medal if the large sizes show no fault.
  std::string refusal = {};
  PrintedRange printed = {};

  // load() returns the state that is saved in the folder, or an empty state if none has been saved.
  static ExaminerState load(const std::filesystem::path& folder);

  // printed_by_answer() returns the useful part of the examiner's output. If a run has failed, that
  // is only what this run printed.
  std::string printed_by_answer(const std::string& output) const;
};

// The examiner uses this class to change and save its state.
class StateWriter : public ExaminerState {
 public:
  explicit StateWriter(const std::filesystem::path& folder);

  void save() const;
  // begin() records what the examiner does next, and saves the state.
  void begin(Activity next, CaseId id = {});
  // mark_end_of_failed_run() marks the end of the failed run's output.
  void mark_end_of_failed_run();

 private:
  std::filesystem::path folder_;
  pid_t owner_;
};

}  // namespace course
