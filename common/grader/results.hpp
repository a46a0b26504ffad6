#pragma once

// This file defines what an examiner has found out about an answer. The results are plain data, and
// wording.hpp puts them into words. encoding.cpp lists the fields that are sent to the grader.

#include <optional>
#include <string>
#include <vector>

#include "common/grader/budget.hpp"
#include "common/grader/ladder.hpp"
#include "common/harness/verdict.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

// A CaseId identifies one test case, in a form that can be printed and sent to the grader.
struct CaseId {
  std::string size;                       // An example is "2x3x5".
  std::string variant = {};               // An example is "with 3-byte pixels".
  std::string function = {};              // This is set only if the exercise has several functions.
  std::string arguments = {};             // An example is "m = 2, n = 3, k = 5".
  std::optional<int> shifted_input = {};  // This input starts one element into its allocation.
  bool is_output_shifted = false;
  std::string case_name = {};  // The option --case takes this name.
  // `form` is an index into the kind's problems. `shape` and `form` are not sent to the grader.
  std::vector<int> shape = {};
  std::size_t form = 0;

  bool operator==(const CaseId&) const = default;
};

struct BuildResult {
  bool succeeded = false;
  std::string messages = {};      // These are the compiler's errors or warnings.
  bool is_answers_fault = false;  // If this is false, the machine may be to blame.
  bool is_forbidden = false;  // This is true if the answer compiles, but includes a forbidden file.
};

// These are the writes to the first wrong entry.
struct EntryWrites {
  std::uint64_t count = 0;
  std::vector<sim::Note> latest = {};  // These are the latest writers, with the newest last.
  // This block made the last write. The text is empty unless exactly one launch was reported.
  std::string block_of_only_launch = {};
};

struct WrongResult {
  CaseId case_id;
  Verdict verdict;
  std::optional<EntryWrites> writes = {};  // This is empty if the writes have not been looked for.
};

// This is what --show has found.
struct ShownVariables {
  CaseId case_id;
  sim::ShownText text;
};

// This says what became of the web page's playback, which is of one block of one case.
struct PlaybackResult {
  CaseId case_id;
  bool is_recorded = false;
  std::vector<std::string> errors = {};  // These say why the chosen block has no playback.
};

// These are the findings of one case. A finding is a bug or a warning, such as a race.
struct FindingsAt {
  CaseId case_id;
  std::vector<sim::Finding> findings;

  bool has_errors() const;
};

// These are the large sizes at which an answer has been found right and safe.
struct LargeSizes {
  std::string largest;
  std::string timed;  // The answer's speed is judged at this size. It may equal `largest`.
  // Each of these sizes has one side as long as in the timed size.
  std::vector<std::string> long_sides = {};
  double timed_cost = 0;  // The timed size would cost the simulator this many instructions.

  bool has_timed_size() const { return largest == timed; }
};

// This says how one function of the exercise met its budgets.
struct BudgetResult {
  std::size_t part = 0;
  CaseId case_id = {};
  std::vector<Budget::Reading> readings = {};  // Each of that function's budgets has one reading.
  // This is set if the function launched one block in a case that needs many.
  std::optional<CaseId> with_one_block = {};
  // These are the simulator's tables of counters, if they are to be shown.
  std::string profile = {};

  bool is_met() const;
};

struct EstimateResult {
  std::string function;           // This is set only if the exercise has several functions.
  std::optional<double> ms = {};  // This is empty if a launch could not be estimated.
  bool is_least = false;          // This is true if the time is only a lower bound.
  std::optional<double> worked_ms = {};
  // `own_launches` leaves out the launches of kernels that came with the exercise.
  std::size_t launches = 0, own_launches = 0;
  // The simulator describes the learner's slowest launch here, or says why there is no time.
  std::string explanation = {};
  // This is advice on a challenge's answer as a whole. It may be empty.
  std::string overall_advice = {};
  std::optional<double> advised_ms = {};  // Following that advice would give this time.
};

struct TimeResult {
  CaseId case_id;
  std::string device;
  double ms = 0;
  std::optional<double> worked_ms = {};
};

struct Results {
  std::optional<BuildResult> build = {};
  // If this GPU cannot run the exercise, this says why.
  std::optional<std::string> unmet_need = {};
  std::string device = {};

  int small_sizes = 0;  // This counts the small sizes that were tried. It is 0 until all are done.
  bool has_begun_large_sizes = false;
  std::optional<LargeSizes> large_sizes = {};
  // This holds the first wrong result. If that has no likely cause, the first result that has one
  // follows.
  std::vector<WrongResult> wrong = {};
  // These come from the first run with an error, or else from the first with a warning.
  std::optional<FindingsAt> findings = {};

  std::vector<BudgetResult> budgets = {};
  std::string estimated_for = {};  // An example is "at size 8192x8192 on an H100".
  std::vector<EstimateResult> estimates = {};
  std::vector<TimeResult> times = {};
  std::optional<Ladder> ladder = {};
  std::optional<bool> is_picture_right = {};
  std::string picture_suffix = {};  // This is a copy of Kind::picture_suffix.

  std::optional<CaseId> only_case = {};  // This is set if --case chose the only case that ran.
  std::optional<ShownVariables> variables = {};
  std::optional<PlaybackResult> playback = {};

  bool is_safe() const { return !findings || !findings->has_errors(); }
  bool is_right_and_safe() const { return wrong.empty() && is_safe(); }
  bool has_no_fault() const;  // has_no_fault() returns whether every check so far has passed.
  bool is_right_at_timed_size() const {
    return is_right_and_safe() && large_sizes && large_sizes->has_timed_size();
  }
  // estimated_ms() returns the total time of the functions that have an estimate.
  std::optional<double> estimated_ms() const;

  // clear_speed_results() removes the budgets and the times, which mean nothing for a wrong or
  // unsafe answer.
  void clear_speed_results();
};

}  // namespace course
