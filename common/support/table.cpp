// This file lays out a table as text, Markdown or CSV, and reads CSV.

#include "common/support/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "common/support/text.hpp"

namespace course {
namespace {

struct Column {
  std::size_t index;
  std::size_t width;
  bool numeric;
};

// This function counts the characters that take up room on a terminal. It skips colour codes, and
// counts each UTF-8 sequence once.
std::size_t visible_width(std::string_view text) {
  std::size_t width = 0;
  bool in_colour_code = false;
  for (const char c : text) {
    if (c == '\033') in_colour_code = true;
    if (!in_colour_code && (c & 0xC0) != 0x80) ++width;
    if (c == 'm') in_colour_code = false;
  }
  return width;
}

std::vector<Column> filled_columns(const Table& table) {
  std::vector<Column> columns;
  for (std::size_t index = 0; index < table.header.size(); ++index) {
    Column column{index, visible_width(table.header[index]), true};
    bool filled = false;
    for (const Table::Row& row : table.rows) {
      const std::string& cell = row.at(index);
      if (cell.empty()) continue;
      filled = true;
      column.width = std::max(column.width, visible_width(cell));
      column.numeric = column.numeric && std::isdigit(static_cast<unsigned char>(cell[0]));
    }
    if (filled) columns.push_back(column);
  }
  return columns;
}

// A spreadsheet would run such a cell as a formula. csv_line() puts an apostrophe before it, so
// that it stays text.
bool is_formula(const std::string& cell) {
  return cell.find_first_of("=+-@\t\r") == 0 &&
         cell.find_first_not_of("0123456789.e+-") != std::string::npos;
}

std::string csv_line(Table::Row row) {
  for (std::string& cell : row) {
    if (is_formula(cell)) cell.insert(0, "'");
    if (cell.find_first_of(",\"\r\n") == std::string::npos) continue;
    cell = '"' + join(split(cell, '"'), "\"\"") + '"';
  }
  return join(row, ",") + '\n';
}

}  // namespace

const std::string& Table::cell(std::size_t row, std::string_view column) const {
  return rows.at(row).at(std::find(header.begin(), header.end(), column) - header.begin());
}

std::string Table::to_text() const {
  const std::vector<Column> columns = filled_columns(*this);
  const auto line = [&](const Row& row) {
    std::string text;
    for (const Column& column : columns) {
      const std::string& cell = row[column.index];
      const std::string padding(column.width - visible_width(cell), ' ');
      text += "  " + (column.numeric ? padding + cell : cell + padding);
    }
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text = line(header);
  for (const Row& row : rows) text += line(row);
  return text;
}

std::size_t Table::width() const {
  std::size_t width = 0;
  for (const Column& column : filled_columns(*this)) width += 2 + column.width;
  return width;
}

std::string Table::to_markdown() const {
  const std::vector<Column> columns = filled_columns(*this);
  const auto line = [&](const Row& row) {
    std::string text = "|";
    for (const Column& column : columns) text += fmt::format(" {} |", row[column.index]);
    return text + '\n';
  };
  std::string text = line(header) + '|';
  for (const Column& column : columns) text += column.numeric ? "--:|" : "---|";
  text += '\n';
  for (const Row& row : rows) text += line(row);
  return text;
}

std::string Table::to_csv() const {
  std::string csv = csv_line(header);
  for (const Row& row : rows) csv += csv_line(row);
  return csv;
}

Table Table::from_csv(std::string_view csv, char separator) {
  std::vector<Row> rows;
  Row row(1);
  bool quoted = false;
  for (std::size_t i = 0; i < csv.size(); ++i) {
    const char c = csv[i];
    if (quoted && csv.substr(i, 2) == "\"\"") {
      row.back() += csv[++i];
    } else if (c == '"') {
      quoted = !quoted;
    } else if (!quoted && c == separator) {
      row.emplace_back();
    } else if (!quoted && c == '\n') {
      if (row != Row(1)) rows.push_back(row);
      row.assign(1, "");
    } else if (quoted || c != '\r') {
      row.back() += c;
    }
  }
  if (row != Row(1)) rows.push_back(row);
  if (rows.empty()) return {};
  return {rows.front(), {rows.begin() + 1, rows.end()}};
}

}  // namespace course
