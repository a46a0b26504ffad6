// This file lists the fields of each message between the grader and the examiner. A new field must
// be added to its list below, or it will not reach the other process.
//
// The format is CBOR, a binary form of JSON. Unlike JSON's text, CBOR can hold a file name that is
// not UTF-8, and a number that is NaN. The JSON library is slow to compile, so the headers do not
// include it.

#include "common/grader/encoding.hpp"

#include <nlohmann/json.hpp>

#include "common/grader/examiner_state.hpp"
#include "common/grader/request.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& from) {
    if (from) to = *from;
  }
  static void from_json(const json& from, std::optional<T>& to) {
    if (!from.is_null()) to = from.get<T>();
  }
};

template <>
struct nlohmann::adl_serializer<std::filesystem::path> {
  static void to_json(json& to, const std::filesystem::path& from) { to = from.string(); }
  static void from_json(const json& from, std::filesystem::path& to) {
    to = from.get<std::string>();
  }
};

namespace course {

namespace sim {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, where, text, called_from)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, fault, title, notes, hint, kernel, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InspectionOptions, shows, block, thread, visit, launch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShownText, tables, errors)

}  // namespace sim

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, description, source, seed, picture_in, picture_out,
                                   sanitized, size, gpu, profile, report, confined, quick,
                                   gpu_checks_medal, only_case, inspection)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excerpt::Cell, value, hex, is_wrong, is_unwritten)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excerpt::Side, size, first, focus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excerpt, name, slice, is_vector, rows, cols, cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongOutput, inputs, expected, actual, entry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, complaint, error, likely_causes, details, wrong_output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Budget::Reading, met, text, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ladder::Rung, name, ms, note)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ladder::MissedBudget, medal, reading, advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ladder, condition, is_measured, ms, rungs, missed_budgets)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseId, size, variant, function, arguments, shifted_input,
                                   is_output_shifted, case_name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildResult, succeeded, messages, is_answers_fault, is_forbidden)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EntryWrites, count, latest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongResult, case_id, verdict, writes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShownVariables, case_id, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlaybackResult, case_id, is_recorded, errors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindingsAt, case_id, findings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LargeSizes, largest, timed, long_sides, timed_cost)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BudgetResult, part, case_id, readings, with_one_block, profile)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EstimateResult, function, ms, is_least, worked_ms, launches,
                                   own_launches, explanation, overall_advice, advised_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeResult, case_id, device, ms, worked_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Results, build, unmet_need, device, small_sizes,
                                   has_begun_large_sizes, large_sizes, wrong, findings, budgets,
                                   estimated_for, estimates, times, ladder, is_picture_right,
                                   picture_suffix, only_case, variables, playback)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PrintedRange, latest_run, end_of_failed_run, first_advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExaminerState, results, activity, case_id, percent_done,
                                   pending_medal, refusal, printed)

template <class Message>
std::string encode(const Message& message) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(message), bytes);
  return bytes;
}

template <class Message>
Message decode(const std::string& bytes) {
  return nlohmann::json::from_cbor(bytes).get<Message>();
}

template std::string encode(const Request&);
template std::string encode(const ExaminerState&);
template std::string encode(const LargeSizes&);
template Request decode(const std::string&);
template ExaminerState decode(const std::string&);
template LargeSizes decode(const std::string&);

}  // namespace course
