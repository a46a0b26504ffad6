#pragma once

// This file has the geometry of one tensor copy: which bytes of global memory it moves, and where
// they lie in the tile in shared memory.

#include <functional>
#include <span>
#include <vector>

#include "common/simulator/memory/tensor_map.hpp"

namespace course::sim {

// These are neighbouring bytes of global memory that lie within the tensor. Most are one row of the
// box.
struct BoxRun {
  Address global;
  std::uint32_t offset;  // This is its place in the tile, before the swizzle.
  std::uint32_t bytes;
};

class TensorBox {
 public:
  // There is a coordinate for each dimension. An im2col load also has an offset for each dimension
  // of the image.
  TensorBox(const TensorMap& map, std::span<const std::int32_t> coordinates,
            std::span<const std::int32_t> im2col_offsets = {});

  // The reason why a GPU stops the kernel at this copy, if it does.
  std::optional<std::string> fault(bool is_store) const;

  // This gives what an mbarrier counts. It includes the part of the box that lies beyond the
  // tensor's edges.
  std::uint32_t transaction_bytes() const { return rows_ * row_bytes_; }
  // This gives the room that the tile takes. It is more than that if rows are shorter than the
  // swizzle's.
  std::uint32_t tile_bytes() const { return rows_ * row_pitch_; }

  // This gives what a load reads. A store or a reduction writes whole chunks of 16 bytes, even
  // where a row of the tensor ends within one.
  const std::vector<BoxRun>& runs() const { return runs_; }
  std::vector<BoxRun> stored_runs() const;

  // These do not check that the runs lie in an allocation. `tile` is where the simulator keeps the
  // tile, and `shared_offset` is the address that the tile has in a GPU's shared memory.
  void load(std::byte* tile, std::uint32_t shared_offset) const;
  void store(const std::byte* tile, std::uint32_t shared_offset) const;

  // This gives a copy of the tile without its swizzle, in which a run's bytes are at the run's
  // offset.
  std::vector<std::byte> unswizzled(const std::byte* tile, std::uint32_t shared_offset) const;

  // This calls visit(run, offset into the run, offset into the tile, bytes) for each piece of
  // runs() that the swizzle keeps together. The run is given by its number.
  using PieceVisitor =
      std::function<void(std::size_t, std::uint32_t, std::uint32_t, std::uint32_t)>;
  void for_each_piece(std::uint32_t shared_offset, const PieceVisitor& visit) const;

 private:
  using Position = TensorMap::ForDimensions<std::int64_t>;

  void add_tiled_rows();
  void add_im2col_rows(std::span<const std::int32_t> offsets);
  void add_row(const Position& first);
  std::optional<std::string> im2col_fault(bool is_store) const;

  TensorMap map_;
  Position corner_ = {};
  // The copy takes so many steps along each dimension.
  TensorMap::ForDimensions<std::uint32_t> steps_ = {};
  std::uint32_t rows_ = 0, row_bytes_ = 0, row_pitch_ = 0;
  std::vector<BoxRun> runs_;
};

}  // namespace course::sim
