#pragma once

// This file keeps the arrays of a playback. It finds the cell that an access is at, and the cells
// of shared memory that have changed.

#include <set>

#include "common/simulator/inspect/inspected_block.hpp"
#include "common/simulator/report/playback.hpp"

namespace course::sim::inspect {

class PlaybackArrays {
 public:
  // The constructor adds the shared arrays to `arrays`. Every other array is added when it is first
  // touched.
  PlaybackArrays(const InspectedBlock& inspected, std::vector<Playback::Array>& arrays);

  Playback::Mark::Cell cell_at(const Region& region, std::ptrdiff_t offset, int width);

  // A store may leave a cell's bytes as they were, and still be the first to set it.
  void note_store(const Playback::Touch& touch);
  std::vector<Playback::CellChange> take_changes(ptx::Block& block);

 private:
  // A shared variable is drawn as one grid. In a struct, each member is a grid.
  struct Grid {
    const Region* region;
    std::size_t offset, cells;
    const DataType* cell_type;
    std::vector<std::byte> bytes = {};  // The latest reported changes left these bytes.
    std::set<std::size_t> stale_cells = {};
    std::vector<std::string> texts = {};
  };

  void add_grids(const std::string& name, const DataType& type, const Region& region,
                 std::size_t offset);

  const InspectedBlock& inspected_;
  std::vector<Playback::Array>& arrays_;
  std::vector<Grid> grids_;  // Each grid belongs to the array with the same index.
};

}  // namespace course::sim::inspect
