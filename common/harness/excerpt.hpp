#pragma once

// An *excerpt* is as much of an array as a reader can take in: a small matrix whole, or a window on
// a large one. A check that finds a wrong entry makes them with array_shape.hpp. They are plain
// data, and the grader prints them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace course {

struct Excerpt {
  struct Cell {
    double value = 0;
    std::string hex = {};  // An element that is no number, such as a pixel, is shown as its bytes.
    bool is_wrong = false;
    bool is_unwritten = false;  // It still holds the poison that an output starts with.
  };

  // The window starts at `first`, and `focus` is the row or column that matters most.
  struct Side {
    std::int64_t size = 1, first = 0, focus = 0;
  };

  std::string name;   // If it is empty, the grader takes the parameter's.
  std::string slice;  // This tells which matrix of a tensor it is: "[n=0][y][x][c=2]".
  bool is_vector = false;
  Side rows = {}, cols = {};
  std::vector<std::vector<Cell>> cells = {};
};

// The inputs and the output round the first wrong entry.
struct WrongOutput {
  struct Location {
    bool is_in_workspace = false;
    std::size_t offset = 0;  // In bytes, from the start of the output or the workspace.
  };

  std::vector<Excerpt> inputs;
  std::optional<Excerpt> expected;
  Excerpt actual;
  std::string entry = {};  // These are its indices, such as "[0][1]".

  // The check gives the entry's address, and the workbench finds out which array that is in.
  const void* address = nullptr;
  std::size_t bytes = 0;
  std::optional<Location> location = {};
};

}  // namespace course
