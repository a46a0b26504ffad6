// This file reads, locks and saves the mark book and its hidden file. It refuses a file whose
// contents it would lose.

#include "common/grader/marking/mark_book.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "common/grader/grade.hpp"
#include "common/grader/marking/spreadsheet.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// key_of() returns a row's first three cells as CSV text. The text is compared, and not the cells,
// because a name that looks like a formula is saved with an apostrophe before it.
std::string key_of(const Table::Row& row) { return Table{{row.begin(), row.begin() + 3}}.to_csv(); }

fs::path hidden_beside(const fs::path& file, const std::string& suffix) {
  return file.parent_path() / ("." + file.filename().string() + suffix);
}

const Table::Row kRefreshedColumns = {"same_as", "points"};

}  // namespace

MarkBook::MarkBook(const fs::path& file, const std::set<std::string>& students)
    : file_(absolute(file)), origins_file_(hidden_beside(file_, ".from")), header_(mark_columns()) {
  require_output(file, ".csv");
  if (exists(file) && !is_regular_file(file)) throw refusal("cannot be read back");
  header_.insert(header_.begin(), "student");
  read_origins();
  if (exists(file)) read_rows(read_saved_table(file), students);

  lock_ = open(hidden_beside(file_, ".lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw refusal("is being written by another ./course mark");
}

InputError MarkBook::refusal(std::string_view cause) const {
  return InputError(fmt::format("'{}' {}; give --csv another file", file_.string(), cause));
}

std::size_t MarkBook::index_of(std::string_view column) const {
  return std::ranges::find(header_, column) - header_.begin();
}

void MarkBook::read_origins() {
  const Table table = Table::from_csv(exists(origins_file_) ? read_text(origins_file_) : "");
  for (const Table::Row& row : table.rows) {
    if (row.size() != table.header.size() || row.size() < 2) continue;
    Origin& origin = origins_[row[0]] = {row[1]};
    for (std::size_t i = 2; i < row.size(); ++i) origin.written[table.header[i]] = row[i];
  }
}

// read_rows() reads the rows of an existing file. New columns are only added at the end, so an
// older version's columns are the first columns of this version.
void MarkBook::read_rows(Table old, const std::set<std::string>& students) {
  if (old.header.empty()) return;
  for (std::size_t i = 0; i < std::max(old.header.size(), index_of("medal") + 1); ++i) {
    const std::string theirs = i < old.header.size() ? old.header[i] : "",
                      ours = i < header_.size() ? header_[i] : "";
    if (theirs == ours) continue;
    throw InputError(
        fmt::format("'{}' has other columns than a class's marks (column {} of its first row is "
                    "'{}', and not '{}'), "
                    "and would lose them; put that back, or give --csv another file",
                    file_.string(), i + 1, theirs, ours));
  }
  const auto had_row = [&](const std::string& student, const Table::Row& row) {
    return origins_.contains(fingerprint(key_of({student, row[1], row[2]})));
  };
  for (Table::Row& row : old.rows) {
    if (row.size() > old.header.size())
      throw refusal(fmt::format(
          "has cells beyond its columns in the row of '{}', and would lose them", row[0]));
    row.resize(header_.size());
    // A spreadsheet may have given the exercise a capital letter.
    const Table::Row in_lower_case = {row[0], lower_case(row[1]), lower_case(row[2])};
    if (!had_row(row[0], row) && had_row(row[0], in_lower_case))
      std::ranges::copy(in_lower_case, row.begin());
  }
  restore_students(old, students, had_row);
  for (const Table::Row& row : old.rows) {
    if (rows_.emplace(key_of(row), row).first->second == row) continue;
    throw InputError(fmt::format("'{}' has two rows for {}, {} {}; delete one", file_.string(),
                                 row[0], row[1], row[2]));
  }
  // A row with an unknown name, together with a student whose row has gone, suggests that the name
  // was changed. Marking would then give that student a second row, so the file is refused.
  for (const Table::Row& row : old.rows) {
    if (had_row(row[0], row) || students.contains(row[0])) continue;
    for (const std::string& student : students) {
      if (!had_row(student, row) || has({student, row[1], row[2]})) continue;
      throw InputError(fmt::format(
          "'{}' has a row for '{}' and none for '{}', as if a spreadsheet had changed the name; "
          "put it back, or delete that row",
          file_.string(), row[0], student));
    }
  }
}

MarkBook::~MarkBook() {
  std::error_code ignored;
  fs::remove(hidden_beside(file_, ".lock"), ignored);
  close(lock_);
}

bool MarkBook::has(const Table::Row& key) const { return rows_.contains(key_of(key)); }

bool MarkBook::is_marked_from(const Table::Row& key, const std::string& marked_from) const {
  const auto origin = origins_.find(fingerprint(key_of(key)));
  return has(key) && origin != origins_.end() && origin->second.marked_from == marked_from;
}

const std::string& MarkBook::cell(const Table::Row& key, std::string_view column) const {
  return rows_.at(key_of(key)).at(index_of(column));
}

void MarkBook::set(const Table::Row& row, const std::string& marked_from) {
  rows_[key_of(row)] = row;
  Origin& origin = origins_[fingerprint(key_of(row))] = {marked_from};
  for (const std::string& column : kRefreshedColumns)
    origin.written[column] = row.at(index_of(column));
}

void MarkBook::refresh(const Table::Row& key, const std::string& column, const std::string& value) {
  std::string& written = origins_[fingerprint(key_of(key))].written[column];
  if (could_become(written, cell(key, column))) set_cell(key, column, value);
  written = value;
}

void MarkBook::set_cell(const Table::Row& key, std::string_view column, const std::string& value) {
  rows_.at(key_of(key)).at(index_of(column)) = value;
}

// The marks are saved before the hidden file. If the program stops between the two, a row is only
// marked again.
void MarkBook::save() const {
  Table marks{header_}, origins{{"row", "marked_from"}};
  for (const auto& [key, row] : rows_) marks.rows.push_back(row);
  origins.header.insert(origins.header.end(), kRefreshedColumns.begin(), kRefreshedColumns.end());
  for (auto [key, origin] : origins_) {
    Table::Row& row = origins.rows.emplace_back(Table::Row{key, origin.marked_from});
    for (const std::string& column : kRefreshedColumns) row.push_back(origin.written[column]);
  }
  write_file(file_, marks.to_csv());
  write_file(origins_file_, origins.to_csv());
}

}  // namespace course
