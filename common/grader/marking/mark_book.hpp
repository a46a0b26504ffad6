#pragma once

// A class's marks, in a CSV file that is whole at every moment. A hidden file beside it tells what
// each row was marked from, so that a later run marks only what is new or has changed.

#include <filesystem>
#include <map>
#include <string>

#include "common/support/table.hpp"

namespace course {

class MarkBook {
 public:
  // Keeps all the rows that are there. Throws InputError if the file is not one of marks, or is in
  // use.
  explicit MarkBook(const std::filesystem::path& file);
  ~MarkBook();
  MarkBook(const MarkBook&) = delete;
  MarkBook& operator=(const MarkBook&) = delete;

  // A key is the first three cells of a row: the student, the chapter and the exercise.
  bool has(const Table::Row& key) const;
  bool is_marked_from(const Table::Row& key, const std::string& marked_from) const;
  const std::string& cell(const Table::Row& key, std::string_view column) const;

  void set(const Table::Row& row, const std::string& marked_from);
  void save() const;

 private:
  std::filesystem::path file_, origins_file_;
  int lock_;
  Table::Row header_;
  std::map<std::string, Table::Row> rows_;
  std::map<std::string, std::string> origins_;
};

}  // namespace course
