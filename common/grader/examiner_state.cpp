// This file saves and loads the examiner's state, and keeps track of which run printed which text.

#include "common/grader/examiner_state.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "common/grader/encoding.hpp"
#include "common/support/files.hpp"

namespace course {
namespace {

constexpr char kStateFile[] = "sheet";

std::int64_t printed_so_far() {
  std::fflush(stdout);
  return std::max<std::int64_t>(0, lseek(STDOUT_FILENO, 0, SEEK_CUR));
}

}  // namespace

ExaminerState ExaminerState::load(const std::filesystem::path& folder) {
  return exists(folder / kStateFile) ? decode<ExaminerState>(read_file(folder / kStateFile))
                                     : ExaminerState{};
}

std::string ExaminerState::printed_by_answer(const std::string& output) const {
  const auto size = static_cast<std::int64_t>(output.size());
  const bool has_ended_in_answer = activity == Activity::kLoading ||
                                   activity == Activity::kRunning ||
                                   activity == Activity::kOnPicture;
  if (!printed.end_of_failed_run && !has_ended_in_answer)
    return output.substr(0, printed.first_advice.value_or(size));
  return output.substr(0, printed.end_of_failed_run.value_or(size))
      .substr(std::min(printed.latest_run, size));
}

StateWriter::StateWriter(const std::filesystem::path& folder) : folder_(folder), owner_(getpid()) {}

void StateWriter::save() const {
  // If the answer calls fork(), two processes return from it. Only the original one may save
  // results.
  if (getpid() != owner_) std::_Exit(0);
  write_file(folder_ / kStateFile, encode<ExaminerState>(*this));
}

void StateWriter::begin(Activity next, CaseId id) {
  if (!printed.end_of_failed_run) printed.latest_run = printed_so_far();
  if ((next == Activity::kEstimating || next == Activity::kInspecting) && !printed.first_advice)
    printed.first_advice = printed_so_far();
  activity = next;
  case_id = std::move(id);
  percent_done.reset();
  save();
}

void StateWriter::mark_end_of_failed_run() {
  if (!printed.end_of_failed_run) printed.end_of_failed_run = printed_so_far();
}

}  // namespace course
