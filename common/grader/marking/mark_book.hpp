#pragma once

// This file defines the mark book, a CSV file with one row for each student and exercise. The file
// is complete at every moment, so marking can be stopped at any time. A hidden file beside it keeps
// a fingerprint of what each row was marked from. So a later run marks only the answers that are
// new or have changed.

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "common/support/error.hpp"
#include "common/support/table.hpp"

namespace course {

class MarkBook {
 public:
  // The constructor opens the file and keeps all its rows, even if a spreadsheet has changed the
  // names of `students`. It throws InputError if the file is not a mark book, or if another run is
  // using it.
  MarkBook(const std::filesystem::path& file, const std::set<std::string>& students);
  ~MarkBook();
  MarkBook(const MarkBook&) = delete;
  MarkBook& operator=(const MarkBook&) = delete;

  // A key is the first three cells of a row: the student, the chapter and the exercise.
  bool has(const Table::Row& key) const;
  bool is_marked_from(const Table::Row& key, const std::string& marked_from) const;
  const std::string& cell(const Table::Row& key, std::string_view column) const;

  void set(const Table::Row& row, const std::string& marked_from);
  // refresh() updates `same_as` or `points`, which can change although the answer has not. A cell
  // that the instructor has edited is left unchanged.
  void refresh(const Table::Row& key, const std::string& column, const std::string& value);
  void set_cell(const Table::Row& key, std::string_view column, const std::string& value);
  void save() const;

 private:
  // The hidden file keeps this about each row.
  struct Origin {
    std::string marked_from;
    // This is the value that the program last computed for each refreshed column.
    std::map<std::string, std::string> written = {};
  };

  void read_origins();
  void read_rows(Table old, const std::set<std::string>& students);
  std::size_t index_of(std::string_view column) const;
  InputError refusal(std::string_view cause) const;

  std::filesystem::path file_, origins_file_;
  int lock_;
  Table::Row header_;
  std::map<std::string, Table::Row> rows_;
  std::map<std::string, Origin> origins_;  // The map's key is the fingerprint of a row's key.
};

}  // namespace course
