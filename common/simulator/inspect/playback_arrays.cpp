// This file lays out each shared variable as a grid of cells, and finds the cells that have
// changed.

#include "common/simulator/inspect/playback_arrays.hpp"

#include <algorithm>
#include <cstring>

#include "common/simulator/inspect/values.hpp"

namespace course::sim::inspect {
namespace {

std::int64_t divide_rounding_down(std::ptrdiff_t offset, std::size_t bytes) {
  const auto step = static_cast<std::ptrdiff_t>(bytes);
  return (offset < 0 ? offset - step + 1 : offset) / step;
}

}  // namespace

PlaybackArrays::PlaybackArrays(const InspectedBlock& inspected,
                               std::vector<Playback::Array>& arrays)
    : inspected_(inspected), arrays_(arrays) {
  for (const Region& region : inspected.program.program->variables.shared) {
    const auto is_there = [&](const Variable& variable) {
      const auto* place = std::get_if<Variable::AtAddress>(&variable.home);
      return place && place->address == region.start && variable.name == region.name;
    };
    const auto variable = std::ranges::find_if(inspected.program.variables, is_there);
    if (variable != inspected.program.variables.end())
      add_grids(region.name, *variable->type, region, 0);
  }
}

void PlaybackArrays::add_grids(const std::string& name, const DataType& type, const Region& region,
                               std::size_t offset) {
  if (type.kind == DataType::Kind::kStruct) {
    for (const DataType::Member& member : type.members)
      add_grids(name + '.' + member.name, *member.type, region, offset + member.offset);
    return;
  }
  Playback::Array array{.name = name,
                        .shared_offset = shared_address::offset(region.start) + offset};
  const DataType* cell = &type;
  std::size_t cells = 1;
  for (; cell->kind == DataType::Kind::kArray && cell->element->bytes > 0; cell = cell->element) {
    array.extents.push_back(cell->count ? cell->count
                                        : (region.bytes - offset) / cell->element->bytes);
    cells *= array.extents.back();
  }
  array.cell_bytes = cell->bytes;
  if (cells * cell->bytes == 0) return;
  arrays_.push_back(array);
  Grid& grid =
      grids_.emplace_back(Grid{&region, offset, std::min(cells, Playback::kMostCells), cell});
  grid.bytes.resize(grid.cells * cell->bytes);
  for (std::size_t index = 0; index < grid.cells; ++index) grid.stale_cells.insert(index);
  grid.texts.assign(grid.cells, std::string(kNotSet));
}

Playback::Mark::Cell PlaybackArrays::cell_at(const Region& region, std::ptrdiff_t offset,
                                             int width) {
  // This becomes the region's last grid that starts at or before the offset.
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < grids_.size(); ++i) {
    if (grids_[i].region == &region && (!found || std::ptrdiff_t(grids_[i].offset) <= offset))
      found = i;
  }
  if (found) {
    const std::ptrdiff_t inside = offset - static_cast<std::ptrdiff_t>(grids_[*found].offset);
    return {*found, divide_rounding_down(inside, arrays_[*found].cell_bytes)};
  }

  const NamedPlace place = name_place(inspected_.say.arrays, region, offset);
  const auto others = arrays_.begin() + std::ssize(grids_);
  const std::size_t index =
      std::ranges::find(others, arrays_.end(), place.array, &Playback::Array::name) -
      arrays_.begin();
  if (index == arrays_.size()) {
    const std::vector<std::size_t>& strides = place.layout.strides;
    Playback::Array& array = arrays_.emplace_back(Playback::Array{place.array});
    array.cell_bytes = place.layout.element_bytes ? place.layout.element_bytes : width;
    if (!strides.empty() || !region.is_variable())
      array.extents = {0};  // The array's length is not needed.
    for (std::size_t axis = 1; axis < strides.size(); ++axis)
      array.extents.push_back(strides[axis - 1] / strides[axis]);
  }
  return {index, divide_rounding_down(place.offset, arrays_[index].cell_bytes)};
}

void PlaybackArrays::note_store(const Playback::Touch& touch) {
  if (touch.array >= grids_.size()) return;
  Grid& grid = grids_[touch.array];
  for (const int lane : EachLane(touch.lanes)) {
    const auto first = static_cast<std::size_t>(touch.cells[lane]);
    for (std::size_t cell = first; cell < std::min(first + touch.cells_per_lane, grid.cells);
         ++cell)
      grid.stale_cells.insert(cell);
  }
}

// The bytes are compared too, because an asynchronous copy changes them without any access.
std::vector<Playback::CellChange> PlaybackArrays::take_changes(ptx::Block& block) {
  constexpr int kMostNumbersInCell = 4;  // A cell with a struct shows this many numbers.
  const ThreadView view(inspected_.program, block, inspected_.say.arrays, {0, 0}, 0);
  std::vector<Playback::CellChange> changes;
  for (std::size_t array = 0; array < grids_.size(); ++array) {
    Grid& grid = grids_[array];
    const std::size_t bytes = grid.cell_type->bytes;
    const std::byte* const now =
        block.memory.shared().data() + arrays_[array].shared_offset.value_or(0);
    if (std::memcmp(now, grid.bytes.data(), grid.bytes.size()) != 0) {
      for (std::size_t cell = 0; cell < grid.cells; ++cell) {
        if (std::memcmp(now + cell * bytes, &grid.bytes[cell * bytes], bytes) != 0)
          grid.stale_cells.insert(cell);
      }
      std::copy_n(now, grid.bytes.size(), grid.bytes.begin());
    }
    for (const std::size_t cell : std::exchange(grid.stale_cells, {})) {
      const std::size_t at = cell * bytes;
      const Value value{grid.cell_type, Value::InMemory{grid.region->start + grid.offset + at}};
      const std::string text = view.text_of(value, kMostNumbersInCell);
      if (std::exchange(grid.texts[cell], text) != text) changes.push_back({array, cell, text});
    }
  }
  return changes;
}

}  // namespace course::sim::inspect
