#include "common/grader/sheet.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "common/grader/encoding.hpp"
#include "common/support/files.hpp"

namespace course {
namespace {

constexpr char kSheetFile[] = "sheet";

std::int64_t printed_so_far() {
  std::fflush(stdout);
  return std::max<std::int64_t>(0, lseek(STDOUT_FILENO, 0, SEEK_CUR));
}

}  // namespace

Sheet Sheet::load(const std::filesystem::path& folder) {
  return exists(folder / kSheetFile) ? decode<Sheet>(read_file(folder / kSheetFile)) : Sheet{};
}

std::string Sheet::printed_by_answer(const std::string& output) const {
  const auto size = static_cast<std::int64_t>(output.size());
  const bool has_ended_in_answer = activity == Activity::kLoading ||
                                   activity == Activity::kRunning ||
                                   activity == Activity::kOnPicture;
  if (!printed.end_of_failed_run && !has_ended_in_answer)
    return output.substr(0, printed.first_advice.value_or(size));
  return output.substr(0, printed.end_of_failed_run.value_or(size))
      .substr(std::min(printed.latest_run, size));
}

SheetWriter::SheetWriter(const std::filesystem::path& folder) : folder_(folder), owner_(getpid()) {}

void SheetWriter::save() const {
  // An answer that calls fork() returns twice. The grade is the original process's to give.
  if (getpid() != owner_) std::_Exit(0);
  write_file(folder_ / kSheetFile, encode<Sheet>(*this));
}

void SheetWriter::begin(Activity next, Place where) {
  if (!printed.end_of_failed_run) printed.latest_run = printed_so_far();
  if ((next == Activity::kEstimating || next == Activity::kInspecting) && !printed.first_advice)
    printed.first_advice = printed_so_far();
  activity = next;
  place = std::move(where);
  percent_done.reset();
  save();
}

void SheetWriter::keep_what_was_printed() {
  if (!printed.end_of_failed_run) printed.end_of_failed_run = printed_so_far();
}

}  // namespace course
