// This file reads and extends the CSV file that holds a learner's tries at one exercise.

#include "common/grader/tries.hpp"

#include <fmt/format.h>

#include "common/support/files.hpp"
#include "common/support/table.hpp"

namespace course {

// A row that this version cannot understand is skipped, but stays in the file. Such a row may come
// from a later version or from an editor.
std::vector<Try> record_try(const std::filesystem::path& file, const Try& latest) {
  // Each row starts with the version of its format.
  constexpr const char* kFormat = "1";
  Table table = Table::from_csv(exists(file) ? read_text(file) : "");
  if (table.header.empty()) table.header = {"format", "answer", "condition", "ms"};
  std::vector<Try> before;
  bool is_repeat = false;
  for (const Table::Row& row : table.rows) {
    if (row.size() < 4 || row[0] != kFormat || row[2] != latest.condition) continue;
    const Try earlier{row[1], row[2], std::strtod(row[3].c_str(), nullptr)};
    is_repeat = earlier.answer == latest.answer;
    std::erase_if(before, [&](const Try& same) { return same.answer == earlier.answer; });
    if (!is_repeat && earlier.ms > 0) before.push_back(earlier);
  }
  if (is_repeat) return before;
  table.rows.push_back({kFormat, latest.answer, latest.condition, fmt::format("{}", latest.ms)});
  require_folder(file.parent_path());
  write_file(file, table.to_csv());
  return before;
}

}  // namespace course
