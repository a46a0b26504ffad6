#pragma once

// This file declares a playback, which records what one block did, for the page of --report. A
// playback is a list of moments. In a moment, one warp runs one line, or the whole block passes a
// barrier. A moment has the values from just after that.

#include <array>
#include <optional>

#include "common/simulator/checks/finding.hpp"
#include "common/simulator/memory/request.hpp"

namespace course::sim {

struct Playback {
  static constexpr std::size_t kMostMoments = 4000;  // Recording stops after this many moments.
  // It also stops at this much text of values.
  static constexpr std::size_t kMostBytes = 2'000'000;
  static constexpr std::size_t kMostCells = 4096;  // A shared array shows at most this many cells.

  // A shared array is drawn as a grid of cells. For any other array, only the name is shown.
  struct Array {
    std::string name;
    std::vector<std::size_t> extents = {};  // The outermost axis comes first.
    std::size_t cell_bytes = 0;
    std::optional<std::size_t> shared_offset = {};  // This decides the banks of the cells.
  };

  // A Touch is one memory instruction of the warp.
  struct Touch {
    Action action;
    std::size_t array;
    Mask lanes = 0;
    Lanes<std::int64_t> cells = {};
    std::size_t cells_per_lane = 1;
    bool is_invalid = false;
    Cost cost = {};  // The cost is known only for shared memory.
  };

  struct VariableChange {
    std::size_t variable;
    Lanes<std::string> values;
  };

  struct CellChange {
    std::size_t array, cell;
    std::string value;
  };

  struct Moment {
    enum class Kind : std::uint8_t {
      kRuns,
      kWaits,     // The warp runs the line, and then waits at a barrier.
      kFinishes,  // The warp runs its last line.
      kBarrier,   // All warps have arrived, and go on.
    };

    Kind kind;
    SourceLine where;
    unsigned warp = 0;
    Mask lanes = 0;
    std::size_t scope = 0;  // This is an index into `scopes`.
    std::vector<Touch> touches = {};
    std::vector<VariableChange> variables = {};
    std::vector<CellChange> cells = {};
  };

  // A Mark is the moment, the thread and the cell that one note of the finding is about.
  struct Mark {
    struct Cell {
      std::size_t array;
      std::int64_t index;
    };

    std::size_t note;
    std::uint64_t moment;  // Moments are counted from the block's start.
    unsigned thread;
    std::optional<Cell> cell = {};
  };

  std::string kernel, shape, block;
  std::uint64_t launch = 0;
  std::array<unsigned, 3> block_size = {};

  std::vector<std::string> variables;
  std::vector<std::vector<std::size_t>> scopes;  // Each lists the variables that a line can see.
  std::vector<Array> arrays;

  std::vector<Moment> moments;
  // This many were left out, to make room for the finding's moments.
  std::uint64_t moments_before = 0;
  bool has_moments_after = false;

  std::optional<Finding> finding;
  std::vector<Mark> marks;
  std::vector<std::string> remarks;  // Each is a sentence about how far the values can be trusted.
};

}  // namespace course::sim
