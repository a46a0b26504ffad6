#pragma once

// What an examiner has found out about an answer. It is plain data: wording.hpp makes the marks.

#include <optional>
#include <string>
#include <vector>

#include "common/grader/budget.hpp"
#include "common/grader/ladder.hpp"
#include "common/harness/verdict.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

// Which run something happened in.
struct Place {
  std::string size;                       // "2x3x5"
  std::string variant = {};               // "with 3-byte pixels"
  std::string function = {};              // If the exercise has several.
  std::string arguments = {};             // "m = 2, n = 3, k = 5"
  std::optional<int> shifted_input = {};  // It starts one element into its allocation.
  bool is_output_shifted = false;
  std::string case_name = {};   // --case takes this, to make the same run again.
  std::vector<int> shape = {};  // This and the index of the kind's problem stay in the examiner.
  std::size_t form = 0;

  bool operator==(const Place&) const = default;
};

struct BuildResult {
  bool succeeded = false;
  std::string messages = {};      // The compiler's errors or warnings.
  bool is_answers_fault = false;  // If this is not certain, the machine may be to blame.
  bool is_forbidden = false;      // Whether it compiles, but includes what it may not.
};

// These are the writes to the first wrong entry.
struct EntryWrites {
  std::uint64_t count = 0;
  std::vector<sim::Note> latest = {};  // The last one came last.
  std::string block_of_only_launch =
      {};  // This block wrote last. It is empty after several launches.
};

struct WrongResult {
  Place place;
  Verdict verdict;
  std::optional<EntryWrites> writes = {};  // This is empty if they have not been looked for.
};

// This is what --show has found.
struct ShownVariables {
  Place place;
  sim::ShownText text;
};

struct FindingsAt {
  Place place;
  std::vector<sim::Finding> findings;

  bool has_errors() const;
};

// The large sizes at which an answer has been found right and safe.
struct LargeSizes {
  std::string largest;
  std::string timed;                         // The size that is timed. It may be the largest too.
  std::vector<std::string> long_sides = {};  // Each has one side as long as the timed size has.
  double timed_cost = 0;  // What the timed size would cost the simulator, in instructions.

  bool has_timed_size() const { return largest == timed; }
};

// The counters of one of the exercise's functions.
struct BudgetResult {
  std::size_t part = 0;
  Place place = {};
  std::vector<Budget::Reading> readings = {};  // One for each of that part's budgets.
  std::optional<Place> with_one_block = {};    // Where it should have had many.
  std::string profile = {};                    // The simulator's tables, if they are to be shown.

  bool is_met() const;
};

struct EstimateResult {
  std::string function;           // If the exercise has several.
  std::optional<double> ms = {};  // None if a launch could not be estimated.
  bool is_least = false;          // Whether the time is only a lower bound.
  std::optional<double> worked_ms = {};
  std::size_t launches = 0, own_launches = 0;  // The second leaves out those of given kernels.
  // The simulator's: of the learner's slowest launch, or why there is no time.
  std::string explanation = {};
  std::string overall_advice = {};        // For a challenge's answer as a whole, if there is any.
  std::optional<double> advised_ms = {};  // What that advice would give.
};

struct TimeResult {
  Place place;
  std::string device;
  double ms = 0;
  std::optional<double> worked_ms = {};
};

struct Results {
  std::optional<BuildResult> build = {};
  std::optional<std::string> unmet_need = {};  // Why this GPU cannot run the exercise.
  std::string device = {};

  int small_sizes = 0;  // How many were tried. It is 0 until they are over.
  bool has_begun_large_sizes = false;
  std::optional<LargeSizes> large_sizes = {};
  std::vector<WrongResult> wrong = {};      // The first, and the first that has a likely cause.
  std::optional<FindingsAt> findings = {};  // Of the first run with an error, or else a warning.

  std::vector<BudgetResult> budgets = {};
  std::string estimated_for = {};  // "at size 8192x8192 on an H100"
  std::vector<EstimateResult> estimates = {};
  std::vector<TimeResult> times = {};
  std::optional<Ladder> ladder = {};
  std::optional<bool> is_picture_right = {};
  std::string picture_suffix = {};  // This is the kind's.

  std::optional<Place> only_case = {};  // With --case, nothing else has been run.
  std::optional<ShownVariables> variables = {};
  std::optional<Place> played_back = {};  // The web page plays back a block of this case.

  bool is_safe() const { return !findings || !findings->has_errors(); }
  bool is_right_and_safe() const { return wrong.empty() && is_safe(); }
  bool has_no_fault() const;  // So far.
  bool is_right_at_timed_size() const {
    return is_right_and_safe() && large_sizes && large_sizes->has_timed_size();
  }
  std::optional<double> estimated_ms() const;  // Of all the functions that have an estimate.

  void forget_speed();  // It means nothing once the answer has turned out wrong or unsafe.
};

}  // namespace course
