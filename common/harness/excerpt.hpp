#pragma once

// An excerpt is the part of an array that is shown to the user: a whole small matrix, or a window
// on a large one. A check that finds a wrong entry makes excerpts with array_shape.hpp. Excerpts
// are plain data, and the grader prints them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace course {

struct Excerpt {
  struct Cell {
    double value = 0;
    // An element that is not a number, such as a pixel, is shown as its bytes in hexadecimal.
    std::string hex = {};
    bool is_wrong = false;
    bool is_unwritten = false;  // The cell still holds kPoison (see verdict.hpp).
  };

  // A Side describes the rows or the columns. The array has `size` of them, the window starts at
  // `first`, and `focus` is the one that matters most.
  struct Side {
    std::int64_t size = 1, first = 0, focus = 0;
  };

  std::string name;   // If this is empty, the grader uses the parameter's name.
  std::string slice;  // This tells which matrix of a tensor it is: "[n=0][y][x][c=2]".
  bool is_vector = false;
  Side rows = {}, cols = {};
  std::vector<std::vector<Cell>> cells = {};
};

// A WrongOutput shows the inputs and the output around the first wrong entry.
struct WrongOutput {
  struct Location {
    bool is_in_workspace = false;
    std::size_t offset = 0;  // This counts bytes from the start of the output or workspace.
  };

  std::vector<Excerpt> inputs;
  std::optional<Excerpt> expected;
  Excerpt actual;
  std::string entry = {};  // These are the wrong entry's indices, such as "[0][1]".

  // The check sets the wrong entry's `address` and its size in `bytes`. The workbench then sets
  // `location`, which says which array holds the entry.
  const void* address = nullptr;
  std::size_t bytes = 0;
  std::optional<Location> location = {};
};

}  // namespace course
