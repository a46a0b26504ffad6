#pragma once

// The course prints its tables, and reads and writes its CSV files, with this struct.

#include <string>
#include <string_view>
#include <vector>

namespace course {

// A Table is rows of text under a header.
struct Table {
  using Row = std::vector<std::string>;

  Row header;
  std::vector<Row> rows = {};

  // cell() throws if there is no such row or column.
  const std::string& cell(std::size_t row, std::string_view column) const;

  // These two forms are for people. Columns of numbers are aligned to the right, and empty columns
  // are left out.
  std::string to_text() const;
  std::string to_markdown() const;
  std::size_t width() const;  // This is the width of to_text(), in characters.

  // CSV is for programs, and follows RFC 4180.
  std::string to_csv() const;
  static Table from_csv(std::string_view csv, char separator = ',');
};

}  // namespace course
