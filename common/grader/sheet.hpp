#pragma once

// The file through which an examiner tells the grader its results, and what it is doing. The
// answer may end the examiner at any moment, so the file is saved before each run.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>

#include "common/grader/results.hpp"

namespace course {

enum class Activity {
  kPreparing,   // None of the learner's code has run yet.
  kLoading,     // Its static constructors run.
  kRunning,     // It runs at the sheet's place.
  kOnPicture,   // It runs on the user's picture.
  kEstimating,  // It runs at the timed size, but only for the estimate.
  kInspecting,  // The grade is settled, and a case runs again to be looked at.
  kFinished,
  kRefused,  // The fault is in the request.
};

// The answer prints into the examiner's output, at every size. These are positions in that output.
struct PrintedRange {
  std::int64_t latest_run = 0;
  std::optional<std::int64_t> end_of_failed_run = {};
  std::optional<std::int64_t> first_advice = {};  // The first estimate or inspection starts here.
};

struct Sheet {
  Results results = {};
  Activity activity = Activity::kPreparing;
  Place place = {};
  std::optional<int> percent_done = {};  // Of a run at a large size.
  std::string medal_at_stake = {};       // It is earned if the large sizes show no fault.
  std::string refusal = {};
  PrintedRange printed = {};

  static Sheet load(const std::filesystem::path& folder);  // An empty one if none has been saved.

  // The part of the examiner's output that is of use: if a run has failed, only that run's.
  std::string printed_by_answer(const std::string& output) const;
};

// The examiner's side.
class SheetWriter : public Sheet {
 public:
  explicit SheetWriter(const std::filesystem::path& folder);

  void save() const;
  void begin(Activity next, Place where = {});  // It saves the sheet too.
  void keep_what_was_printed();                 // In the run that has just failed.

 private:
  std::filesystem::path folder_;
  pid_t owner_;
};

}  // namespace course
