#pragma once

// nvcc makes the same PTX of tile[0][i] and of ((float*)tile)[i], although only the first promises
// to stay within a row. This file reads a line of source to tell the two apart.

#include <string_view>

namespace course::sim::ptx {

bool is_part_of_name(char c);  // This is true of a letter, a digit and an underscore.

// These count how a line uses one axis of an array.
struct AxisUses {
  int subscripted = 0;  // An example is tile[y][x].
  int flattened = 0;    // Examples are (float*)tile, (float*)tile[y] and &tile[y][0].
};

// The outermost axis has the number 0.
AxisUses uses_of_axis(std::string_view line, std::string_view array, std::size_t axis);

// This is true of a line that has ((float*)rows)[i] or (&rows[y][0])[i].
bool indexes_an_expression(std::string_view line);

}  // namespace course::sim::ptx
