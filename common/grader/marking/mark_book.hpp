#pragma once

// A class's marks, in a CSV file that is whole at every moment. A hidden file beside it tells what
// each row was marked from, so that a later run marks only what is new or has changed.

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "common/support/error.hpp"
#include "common/support/table.hpp"

namespace course {

class MarkBook {
 public:
  // Keeps all the rows that are there, even if a spreadsheet has changed the names of `students`.
  // Throws InputError if the file is not one of marks, or is in use.
  MarkBook(const std::filesystem::path& file, const std::set<std::string>& students);
  ~MarkBook();
  MarkBook(const MarkBook&) = delete;
  MarkBook& operator=(const MarkBook&) = delete;

  // A key is the first three cells of a row: the student, the chapter and the exercise.
  bool has(const Table::Row& key) const;
  bool is_marked_from(const Table::Row& key, const std::string& marked_from) const;
  const std::string& cell(const Table::Row& key, std::string_view column) const;

  void set(const Table::Row& row, const std::string& marked_from);
  // For `same_as` and `points`, which can change although the answer has not. A cell that the
  // instructor has edited stays as it is.
  void refresh(const Table::Row& key, const std::string& column, const std::string& value);
  void set_cell(const Table::Row& key, std::string_view column, const std::string& value);
  void save() const;

 private:
  // What the hidden file keeps of a row.
  struct Origin {
    std::string marked_from;
    std::map<std::string, std::string> written = {};  // What we last put in each refreshed column.
  };

  void read_origins();
  void read_rows(Table old, const std::set<std::string>& students);
  std::size_t index_of(std::string_view column) const;
  InputError refusal(std::string_view cause) const;

  std::filesystem::path file_, origins_file_;
  int lock_;
  Table::Row header_;
  std::map<std::string, Table::Row> rows_;
  std::map<std::string, Origin> origins_;  // By the fingerprint of the row's key.
};

}  // namespace course
