// This file checks a transpose bit by bit. If the output is wrong, it tries the usual mistakes to
// find the cause.

#include "common/operations/transpose/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "common/harness/mistakes.hpp"

namespace course {
namespace {

using Index = std::int64_t;

// The result is true if element `to` of the output equals element `from` of the input.
bool same(const Transposition& t, Index to, Index from) {
  const std::byte* out = t.out + to * t.element_bytes;
  const std::byte* in = t.in + from * t.element_bytes;
  // With a constant size, the compiler replaces the call of memcmp by a comparison.
  if (t.element_bytes == 4) return !std::memcmp(out, in, 4);
  return t.element_bytes == 3 ? !std::memcmp(out, in, 3) : !std::memcmp(out, in, t.element_bytes);
}

bool all_right(const Transposition& t) {
  // The check reads this many input rows at a time, so that they stay in the cache.
  constexpr Index kBand = 16;
  bool right = true;
#pragma omp parallel for reduction(&& : right) if (t.rows * t.cols > Index{kWorthThreads})
  for (Index band = 0; band < t.rows; band += kBand) {
    for (Index col = 0; col < t.cols; ++col) {
      for (Index row = band; row < std::min(band + kBand, t.rows); ++row) {
        right = right && same(t, col * t.rows + row, row * t.cols + col);
      }
    }
  }
  return right;
}

// This function tries the usual mistakes, and names the one that gives this output.
std::optional<std::string> explain(const Transposition& t) {
  for (int moved = 1; moved < t.element_bytes; ++moved) {
    const Index tail = t.rows * t.cols * t.element_bytes - (t.element_bytes - moved);
    if (!std::memcmp(t.out, t.in, moved) && is_unwritten(t.out + moved, t.element_bytes - moved) &&
        is_unwritten(t.out + tail, t.element_bytes - moved)) {
      return fmt::format("only {} of a pixel's {} bytes were moved", moved, t.element_bytes);
    }
  }
  if (t.rows == 1 || t.cols == 1) return std::nullopt;  // In a vector, all orders look alike.

  const Index count = t.rows * t.cols;
  // `place(row, col)` is the index at which a mistake would store in[row][col]. Several elements
  // may land on one place, and any of them may be the last. So each place that is reached needs to
  // match only one of its elements.
  const auto gives_the_output = [&](auto place) {
    std::vector<bool> reached(count), matched(count);
    for (Index from = 0; from < count; ++from) {
      const Index to = place(from / t.cols, from % t.cols);
      if (to >= count) continue;
      reached[to] = true;
      if (same(t, to, from)) matched[to] = true;
    }
    return reached == matched;
  };
  if (gives_the_output([&](Index row, Index col) { return row * t.cols + col; })) {
    return "the output is a plain copy of the input";
  }
  if (t.rows != t.cols &&
      gives_the_output([&](Index row, Index col) { return col * t.cols + row; })) {
    return "the input's row length was used for the output, whose rows are `rows` long";
  }
  const auto swapped = [&](Index row, Index col) {
    const Index from = row * t.cols + col;
    return from % t.rows * t.cols + from / t.rows;
  };
  if (t.rows != t.cols && gives_the_output(swapped)) return "rows and cols are swapped";
  if (gives_the_output([&](Index row, Index col) { return col * t.rows + t.rows - 1 - row; }) ||
      gives_the_output([&](Index row, Index col) { return (t.cols - 1 - col) * t.rows + row; })) {
    return "this is a rotation, not a transpose";
  }
  // If the step took every pixel for 4 bytes, the output's second pixel starts at byte 4.
  if (t.element_bytes == 3 && 4 * t.cols + 2 <= 3 * count &&
      !std::memcmp(t.out + 4, t.in + 4 * t.cols, 2)) {
    return "RGB was treated as RGBA: these pixels have 3 bytes, not 4";
  }
  return std::nullopt;
}

// Random values hardly ever repeat. So if all the wrong entries should have one value, that is one
// of the special values of random.hpp.
std::optional<std::string> explain_by_value(const Transposition& t, const Mistakes& mistakes) {
  if (t.element_bytes != sizeof(float) || mistakes.sample().size() < 2) return std::nullopt;
  return agreed(mistakes.sample(), [&](Mistakes::Place at) -> std::optional<std::string> {
    float value = 0;
    std::memcpy(&value, t.in + (at.col * t.cols + at.row) * sizeof value, sizeof value);
    return fmt::format(
        "only elements whose value is {} are wrong: data can have any value, so none can serve as "
        "a marker",
        // Adding 0 turns -0 into 0.
        value + 0.0F);
  });
}

WrongOutput show_transposition(const Transposition& t, Mistakes::Place wrong) {
  const ArrayShape::Axis rows{"row", t.rows}, cols{"col", t.cols};
  const Elements in(t.in, t.element_bytes, t.as_number), out(t.out, t.element_bytes, t.as_number);
  WrongOutput shown =
      compare_round({"out", {cols, rows}}, out, wrong.row * t.rows + wrong.col, [&](Index to) {
        const Index from = to % t.rows * t.cols + to / t.rows;
        return ExpectedEntry{in.cell(from), same(t, to, from)};
      });
  shown.inputs = {excerpt_of({"in", {rows, cols}}, in, {{"row", wrong.col}, {"col", wrong.row}})};
  return shown;
}

}  // namespace

Verdict check_transposition(const Transposition& t) {
  if (all_right(t)) return {};

  Mistakes mistakes(t.cols, t.rows);
  for (Index col = 0; col < t.cols; ++col) {
    for (Index row = 0; row < t.rows; ++row) {
      const Index to = col * t.rows + row;
      if (same(t, to, row * t.cols + col)) {
        mistakes.add_right({col, row});
      } else {
        mistakes.add_wrong({col, row}, is_unwritten(t.out + to * t.element_bytes, t.element_bytes));
      }
    }
  }
  const Mistakes::Place first = *mistakes.first();
  Verdict verdict{fmt::format("out[{0}][{1}] is not in[{1}][{0}] ({2})", first.row, first.col,
                              mistakes.count()),
                  1};
  verdict.wrong_output = show_transposition(t, first);
  std::optional<std::string> pattern = explain(t);
  if (!pattern) pattern = explain_by_value(t, mistakes);
  if (!pattern) pattern = mistakes.pattern();
  if (pattern) verdict.likely_causes = {*pattern};
  return verdict;
}

}  // namespace course
