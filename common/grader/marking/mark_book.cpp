#include "common/grader/marking/mark_book.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "common/grader/grade.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// As it is written, since a name that looks like a formula reads back with an apostrophe.
std::string key_of(const Table::Row& row) { return Table{{row.begin(), row.begin() + 3}}.to_csv(); }

fs::path hidden_beside(const fs::path& file, const std::string& suffix) {
  return file.parent_path() / ("." + file.filename().string() + suffix);
}

Table read_table(const fs::path& file) {
  return Table::from_csv(exists(file) ? read_text(file) : "");
}

}  // namespace

MarkBook::MarkBook(const fs::path& file)
    : file_(absolute(file)), origins_file_(hidden_beside(file_, ".from")), header_(mark_columns()) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("'{}' {}; give --csv another file", file.string(), cause));
  };
  require_output(file, ".csv");
  if (exists(file) && !is_regular_file(file)) throw refusal("cannot be read back");
  header_.insert(header_.begin(), "student");
  const Table old = read_table(file);
  const auto fits = [&](const Table::Row& row) { return row.size() == header_.size(); };
  if ((!old.header.empty() && old.header != header_) || !std::ranges::all_of(old.rows, fits))
    throw refusal("has other columns than a class's marks, and would lose them");

  lock_ = open(hidden_beside(file_, ".lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw refusal("is being written by another ./course mark");
  for (const Table::Row& row : old.rows) rows_[key_of(row)] = row;
  for (const Table::Row& row : read_table(origins_file_).rows) {
    if (row.size() == 2) origins_[row[0]] = row[1];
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
  return has(key) && origin != origins_.end() && origin->second == marked_from;
}

const std::string& MarkBook::cell(const Table::Row& key, std::string_view column) const {
  return rows_.at(key_of(key)).at(std::ranges::find(header_, column) - header_.begin());
}

void MarkBook::set(const Table::Row& row, const std::string& marked_from) {
  rows_[key_of(row)] = row;
  origins_[fingerprint(key_of(row))] = marked_from;
}

// In this order, a stop between the two only has a row marked again.
void MarkBook::save() const {
  Table marks{header_}, origins{{"row", "marked_from"}};
  for (const auto& [key, row] : rows_) marks.rows.push_back(row);
  for (const auto& [key, origin] : origins_) origins.rows.push_back({key, origin});
  write_file(file_, marks.to_csv());
  write_file(origins_file_, origins.to_csv());
}

}  // namespace course
