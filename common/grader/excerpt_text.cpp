// This file formats the numbers of each excerpt, and lays out the matrices to fit the terminal.

#include "common/grader/excerpt_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/support/text.hpp"

namespace course {
namespace {

using TextBlock = std::vector<std::string>;

// This struct formats all numbers of one matrix alike, so that their decimal points line up.
struct NumberFormat {
  int decimals;
  int more_digits;  // A number that is written with an exponent gets this many decimals.

  std::string operator()(const Excerpt::Cell& cell) const {
    // A number of this size or more is written with an exponent.
    constexpr double kLargestPlain = 1e10;
    if (cell.is_unwritten) return ".";
    if (!cell.hex.empty()) return cell.hex;
    if (std::isnan(cell.value)) return "nan";
    const double size = std::abs(cell.value);
    if (size >= kLargestPlain || (size > 0 && size < 0.5 * std::pow(10.0, -decimals)))
      return fmt::format("{:.{}e}", cell.value, more_digits);
    return fmt::format("{:.{}f}", cell.value, decimals);
  }
};

// format_for() chooses the decimals. Whole numbers need none, and small numbers need more than the
// usual three.
NumberFormat format_for(const std::vector<const Excerpt*>& excerpts, int more_digits = 0) {
  constexpr int kUsualDecimals = 3, kMostDecimals = 6;
  double largest = 0;
  bool are_whole = true;
  for (const Excerpt* excerpt : excerpts) {
    for (const std::vector<Excerpt::Cell>& row : excerpt->cells) {
      for (const Excerpt::Cell& cell : row) {
        if (!std::isfinite(cell.value)) continue;
        largest = std::max(largest, std::abs(cell.value));
        are_whole = are_whole && cell.value == std::round(cell.value);
      }
    }
  }
  if (are_whole) return {0, more_digits};
  const int leading_zeros = std::max(0, -static_cast<int>(std::floor(std::log10(largest))) - 1);
  return {std::min(kUsualDecimals + leading_zeros, kMostDecimals) + more_digits, more_digits};
}

// format_to_compare() chooses enough decimals that the first wrong entry looks different from its
// expected value.
NumberFormat format_to_compare(const Excerpt& expected, const Excerpt& actual) {
  constexpr int kMostMoreDigits = 6;
  const auto focus_of = [](const Excerpt& excerpt) {
    return excerpt.cells.at(excerpt.rows.focus - excerpt.rows.first)
        .at(excerpt.cols.focus - excerpt.cols.first);
  };
  for (int more_digits = 0; more_digits <= kMostMoreDigits; ++more_digits) {
    const NumberFormat format = format_for({&expected, &actual}, more_digits);
    if (format(focus_of(expected)) != format(focus_of(actual))) return format;
  }
  return format_for({&expected, &actual});
}

std::size_t width_of(const TextBlock& block) {
  std::size_t width = 0;
  for (const std::string& line : block) width = std::max(width, line.size());
  return width;
}

// This is a range of an excerpt's columns. The excerpt's first column is 0, and `end` is excluded.
struct ColumnRange {
  std::int64_t begin, end;
};

ColumnRange all_columns(const Excerpt& excerpt) {
  return {0, excerpt.cells.empty() ? 0 : std::ssize(excerpt.cells.front())};
}

TextBlock matrix_text(const Excerpt& excerpt, const NumberFormat& format, ColumnRange range) {
  if (excerpt.cells.empty()) return {};
  const std::int64_t rows = std::ssize(excerpt.cells);
  const std::size_t label_width = std::to_string(excerpt.rows.first + rows - 1).size() + 2;
  TextBlock lines(rows + 1, std::string(excerpt.is_vector ? 0 : label_width, ' '));
  for (std::int64_t row = 0; row < rows && !excerpt.is_vector; ++row)
    lines[row + 1] =
        fmt::format("{:>{}}", fmt::format("[{}]", excerpt.rows.first + row), label_width);

  for (std::int64_t col = range.begin; col < range.end; ++col) {
    TextBlock column = {fmt::format("[{}] ", excerpt.cols.first + col)};
    for (const std::vector<Excerpt::Cell>& row : excerpt.cells)
      column.push_back(format(row[col]) + (row[col].is_wrong ? '*' : ' '));
    const std::size_t width = width_of(column);
    for (std::size_t i = 0; i < lines.size(); ++i)
      lines[i] += fmt::format(" {:>{}}", column[i], width);
  }
  return lines;
}

// columns_that_fit() drops columns until each excerpt fits. All excerpts keep the same columns, so
// that they can be compared.
ColumnRange columns_that_fit(const std::vector<const Excerpt*>& excerpts,
                             const NumberFormat& format, std::size_t columns) {
  ColumnRange range = all_columns(*excerpts.front());
  const std::int64_t focus = excerpts.front()->cols.focus - excerpts.front()->cols.first;
  const auto is_too_wide = [&](const Excerpt* excerpt) {
    return width_of(matrix_text(*excerpt, format, range)) > columns;
  };
  while (range.end - range.begin > 1 && std::ranges::any_of(excerpts, is_too_wide))
    focus - range.begin > range.end - 1 - focus ? ++range.begin : --range.end;
  return range;
}

std::string extent_of(const Excerpt& excerpt, ColumnRange range) {
  const std::int64_t rows = excerpt.rows.size, cols = excerpt.cols.size;
  if (excerpt.cells.empty()) return "empty";
  const bool is_whole = std::ssize(excerpt.cells) == rows && range.end - range.begin == cols;
  if (!excerpt.is_vector) return fmt::format("{}{}x{}", is_whole ? "" : "part of ", rows, cols);
  if (!is_whole) return fmt::format("{} of {} entries", range.end - range.begin, with_commas(cols));
  return cols == 1 ? "1 entry" : fmt::format("{} entries", cols);
}

TextBlock with_title(const std::string& title, const TextBlock& matrix, std::size_t columns) {
  TextBlock lines = split(wrap(title, "", columns), '\n');
  lines.insert(lines.end(), matrix.begin(), matrix.end());
  return lines;
}

TextBlock input_text(const Excerpt& input, std::size_t columns) {
  const NumberFormat format = format_for({&input});
  const ColumnRange range = columns_that_fit({&input}, format, columns);
  return with_title(fmt::format("{}{} ({})", input.name, input.slice, extent_of(input, range)),
                    matrix_text(input, format, range), columns);
}

std::vector<TextBlock> outputs_text(const WrongOutput& wrong, std::size_t columns) {
  const Excerpt& actual = wrong.actual;
  std::vector<const Excerpt*> outputs = {&actual};
  if (wrong.expected) outputs.insert(outputs.begin(), &*wrong.expected);
  const NumberFormat format =
      wrong.expected ? format_to_compare(*wrong.expected, actual) : format_for(outputs);
  const ColumnRange range = columns_that_fit(outputs, format, columns);
  std::vector<TextBlock> blocks;
  blocks.reserve(outputs.size());
  for (const Excerpt* output : outputs) {
    const std::string title = fmt::format("{} {}{} ({})", output == &actual ? "your" : "expected",
                                          actual.name, actual.slice, extent_of(actual, range));
    blocks.push_back(with_title(title, matrix_text(*output, format, range), columns));
  }
  return blocks;
}

// side_by_side() puts as many blocks in each row as fit. An empty line follows each row of blocks.
std::string side_by_side(const std::vector<TextBlock>& blocks, std::size_t columns) {
  // This many spaces separate two blocks.
  constexpr std::size_t kGap = 3;
  std::string text;
  TextBlock row;
  const auto end_row = [&] {
    for (const std::string& line : row)
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    if (!row.empty()) text += '\n';
    row.clear();
  };
  for (const TextBlock& block : blocks) {
    if (width_of(row) + kGap + width_of(block) > columns) end_row();
    const std::size_t left = row.empty() ? 0 : width_of(row) + kGap;
    row.resize(std::max(row.size(), block.size()));
    for (std::size_t i = 0; i < block.size(); ++i)
      row[i] = fmt::format("{:{}}{}", row[i], left, block[i]);
  }
  end_row();
  return text;
}

std::string legend_for(const Excerpt& actual) {
  bool has_wrong = false, has_unwritten = false;
  for (const std::vector<Excerpt::Cell>& row : actual.cells) {
    for (const Excerpt::Cell& cell : row) {
      has_wrong = has_wrong || cell.is_wrong;
      has_unwritten = has_unwritten || cell.is_unwritten;
    }
  }
  if (!has_wrong) return {};
  return has_unwritten
             ? "A * marks a wrong entry. A dot is the rubbish that was there before the call."
             : "A * marks a wrong entry.";
}

}  // namespace

std::string to_text(const WrongOutput& wrong, std::size_t columns) {
  std::vector<TextBlock> inputs;
  inputs.reserve(wrong.inputs.size());
  for (const Excerpt& input : wrong.inputs) inputs.push_back(input_text(input, columns));
  const std::string legend = legend_for(wrong.actual);
  return side_by_side(inputs, columns) + side_by_side(outputs_text(wrong, columns), columns) +
         (legend.empty() ? "" : wrap(legend, "", columns) + '\n');
}

}  // namespace course
