#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace course {

// Rows of text under a header, and the forms in which the course shows or stores them.
struct Table {
  using Row = std::vector<std::string>;

  Row header;
  std::vector<Row> rows = {};

  const std::string& cell(std::size_t row,
                          std::string_view column) const;  // Throws if there is none.

  // For people. Columns of numbers are set to the right, and empty columns are left out.
  std::string to_text() const;
  std::string to_markdown() const;
  std::size_t width() const;  // Of to_text().

  // For programs, as in RFC 4180.
  std::string to_csv() const;
  static Table from_csv(std::string_view csv, char separator = ',');
};

}  // namespace course
