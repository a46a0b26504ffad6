// This file cuts an excerpt out of an array: a small window around one entry, which is the focus.

#include "common/harness/array_shape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/harness/mistakes.hpp"

namespace course {
namespace {

std::int64_t place_on(const ArrayShape::Axis& axis, const Coordinates& focus) {
  const auto place = focus.find(axis.name);
  if (place == focus.end()) return 0;
  return std::max<std::int64_t>(0, std::min(place->second, axis.size - 1));
}

// An axis of up to 8 entries is shown whole. A longer axis is shown through a window of 6.
std::int64_t length_of_window(std::int64_t size) {
  constexpr std::int64_t kLongestWhole = 8, kWindow = 6;
  return size <= kLongestWhole ? size : kWindow;
}

Excerpt::Side window_on(const ArrayShape::Axis& axis, const Coordinates& focus) {
  const std::int64_t place = place_on(axis, focus), length = length_of_window(axis.size);
  return {axis.size, std::clamp<std::int64_t>(place - (length - 1) / 2, 0, axis.size - length),
          place};
}

// Two axes become the excerpt's rows and columns. Every other axis is fixed at the focus.
Excerpt cut_excerpt(const ArrayShape& shape, const Coordinates& focus,
                    const std::function<Excerpt::Cell(std::int64_t index)>& cell_at) {
  const std::ptrdiff_t rank = std::ssize(shape.axes);
  const std::ptrdiff_t col_axis = rank - (shape.has_channels_last ? 2 : 1), row_axis = col_axis - 1;
  Excerpt excerpt{shape.name, "", rank == 1};
  std::int64_t origin = 0, stride = 1, row_stride = 0, col_stride = 0;
  for (std::ptrdiff_t i = rank - 1; i >= 0; --i) {
    const ArrayShape::Axis& axis = shape.axes[i];
    std::string index = axis.name;
    if (i == row_axis || i == col_axis) {
      (i == row_axis ? excerpt.rows : excerpt.cols) = window_on(axis, focus);
      (i == row_axis ? row_stride : col_stride) = stride;
    } else {
      origin += stride * place_on(axis, focus);
      index += fmt::format("={}", place_on(axis, focus));
    }
    if (rank > 2) excerpt.slice.insert(0, '[' + index + ']');
    stride *= axis.size;
  }
  if (stride == 0) return excerpt;  // The array is empty.

  origin += excerpt.rows.first * row_stride + excerpt.cols.first * col_stride;
  for (std::int64_t row = 0; row < length_of_window(excerpt.rows.size); ++row) {
    std::vector<Excerpt::Cell>& cells = excerpt.cells.emplace_back();
    for (std::int64_t col = 0; col < length_of_window(excerpt.cols.size); ++col)
      cells.push_back(cell_at(origin + row * row_stride + col * col_stride));
  }
  return excerpt;
}

}  // namespace

Coordinates ArrayShape::coordinates_of(std::int64_t index) const {
  Coordinates coordinates;
  for (std::size_t i = axes.size(); i-- > 0;) {
    coordinates[axes[i].name] = index % axes[i].size;
    index /= axes[i].size;
  }
  return coordinates;
}

Excerpt::Cell Elements::cell(std::int64_t index) const {
  if (as_number) return {as_number(address(index))};
  Excerpt::Cell cell;
  for (std::size_t i = 0; i < bytes; ++i)
    cell.hex += fmt::format("{:02x}", std::to_integer<int>(address(index)[i]));
  return cell;
}

Excerpt excerpt_of(const ArrayShape& shape, const Elements& elements, const Coordinates& focus) {
  return cut_excerpt(shape, focus, [&](std::int64_t index) { return elements.cell(index); });
}

WrongOutput compare_round(const ArrayShape& shape, const Elements& output, std::int64_t wrong,
                          const std::function<ExpectedEntry(std::int64_t index)>& expect) {
  const auto actual_cell = [&](std::int64_t index) {
    Excerpt::Cell cell = output.cell(index);
    cell.is_wrong = !expect(index).is_met;
    // A single byte of poison reads as 255, and a step may really have written that value.
    cell.is_unwritten =
        cell.is_wrong && output.bytes > 1 && is_unwritten(output.address(index), output.bytes);
    return cell;
  };
  const Coordinates focus = shape.coordinates_of(wrong);
  WrongOutput shown{
      .inputs = {},
      .expected = cut_excerpt(shape, focus, [&](std::int64_t index) { return expect(index).cell; }),
      .actual = cut_excerpt(shape, focus, actual_cell),
      .address = output.address(wrong),
      .bytes = output.bytes};
  for (const ArrayShape::Axis& axis : shape.axes)
    shown.entry += fmt::format("[{}]", focus.at(axis.name));
  return shown;
}

}  // namespace course
