#pragma once

// The arrays of a playback: which cell an access is at, and which shared cells have changed.

#include <set>

#include "common/simulator/inspect/subject.hpp"
#include "common/simulator/report/playback.hpp"

namespace course::sim::inspect {

class PlaybackArrays {
 public:
  // It adds the shared arrays to `arrays` at once, and each other array when it is first touched.
  PlaybackArrays(const Subject& subject, std::vector<Playback::Array>& arrays);

  Playback::Mark::Cell cell_at(const Region& region, std::ptrdiff_t offset, int width);

  // A store may leave a cell's bytes as they were, and still be the first to set it.
  void note_store(const Playback::Touch& touch);
  std::vector<Playback::CellChange> take_changes(ptx::Block& block);

 private:
  // A shared variable is one grid. If it is a struct, each of its members is one.
  struct Grid {
    const Region* region;
    std::size_t offset, cells;
    const DataType* cell_type;
    std::vector<std::byte> bytes = {};  // As they were last reported.
    std::set<std::size_t> stale_cells = {};
    std::vector<std::string> texts = {};
  };

  void add_grids(const std::string& name, const DataType& type, const Region& region,
                 std::size_t offset);

  const Subject& subject_;
  std::vector<Playback::Array>& arrays_;
  std::vector<Grid> grids_;  // They are the first of the arrays.
};

}  // namespace course::sim::inspect
