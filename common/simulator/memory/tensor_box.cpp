#include "common/simulator/memory/tensor_box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace course::sim {
namespace {

// No tile with this many rows fits in shared memory. Only a kernel can make a map that has more.
constexpr std::uint32_t kMostRows = 1 << 18;

// This gives the bytes that one step along dimension 0 covers.
std::uint32_t innermost_bytes(const TensorMap& map) {
  if (!map.is_interleaved()) return bytes_of(map.element);
  return map.interleave == Interleave::k16Bytes ? 16 : 32;
}

// This gives where the bounding box of an im2col copy ends, along one axis of the image.
std::int64_t end_of_bounding_box(const TensorMap& map, int axis) {
  return static_cast<std::int64_t>(map.sizes[map.image_dimension(axis)]) + map.upper_corner[axis];
}

// This calls move(offset into the run, offset into the swizzled tile, bytes) for each part of the
// run that the swizzle keeps together.
template <class Function>
void for_each_chunk(const BoxRun& run, Swizzle swizzle, std::uint32_t shared_offset,
                    Function move) {
  if (swizzle == Swizzle::kNone) return move(0, run.offset, run.bytes);
  for (std::uint32_t done = 0; done < run.bytes;) {
    const std::uint32_t address = shared_offset + run.offset + done;
    const std::uint32_t bytes =
        std::min(run.bytes - done, kSwizzleChunkBytes - address % kSwizzleChunkBytes);
    move(done, swizzled(swizzle, address) - shared_offset, bytes);
    done += bytes;
  }
}

// A copy of a size that the compiler knows is a single instruction.
void copy_chunk(std::byte* to, const std::byte* from, std::uint32_t bytes) {
  if (bytes == kSwizzleChunkBytes) {
    std::memcpy(to, from, kSwizzleChunkBytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

std::byte* global_bytes(const BoxRun& run) { return reinterpret_cast<std::byte*>(run.global); }

void round_to_tf32(std::byte* floats, std::uint32_t bytes) {
  for (std::byte* place = floats; place < floats + bytes; place += sizeof(float)) {
    std::uint32_t bits;
    std::memcpy(&bits, place, sizeof bits);
    const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    bits = (is_nan ? 0x7fffffff : bits + 0xfff + (bits >> 13 & 1)) & 0xffffe000;
    std::memcpy(place, &bits, sizeof bits);
  }
}

}  // namespace

TensorBox::TensorBox(const TensorMap& map, std::span<const std::int32_t> coordinates,
                     std::span<const std::int32_t> im2col_offsets)
    : map_(map) {
  std::ranges::copy(coordinates, corner_.begin());
  // A copy takes neighbouring channels, whatever their stride, or else a single group of them.
  map_.element_strides[map.channel_dimension()] = 1;
  if (map.is_interleaved()) map_.box[map.is_im2col ? 0 : map.channel_dimension()] = 1;
  for (int i = 0; i < map.rank; ++i) steps_[i] = (map_.box[i] - 1) / map_.element_strides[i] + 1;

  row_bytes_ = steps_[0] * innermost_bytes(map);
  row_pitch_ = map.is_interleaved() ? row_bytes_ : std::max(row_bytes_, row_bytes_of(map.swizzle));
  if (map.is_im2col) {
    add_im2col_rows(im2col_offsets);
  } else {
    add_tiled_rows();
  }
}

void TensorBox::add_tiled_rows() {
  std::uint64_t rows = 1;
  for (int i = 1; i < map_.rank; ++i) rows *= steps_[i];
  rows = std::min<std::uint64_t>(rows, kMostRows);
  runs_.reserve(rows);
  for (Position row = corner_; rows_ < rows;) {
    add_row(row);
    for (int i = 1; i < map_.rank; ++i) {
      row[i] += map_.element_strides[i];
      if (row[i] < corner_[i] + map_.box[i]) break;
      row[i] = corner_[i];
    }
  }
}

// The walk goes along a row of the bounding box, then on to its next row, and at last on to the
// next image. The offsets say which pixel of the filter's window is wanted at each place.
void TensorBox::add_im2col_rows(std::span<const std::int32_t> offsets) {
  for (Position pixel = corner_; rows_ < map_.box[1];) {
    Position wanted = pixel;
    for (int axis = 0; axis < std::ssize(offsets); ++axis)
      wanted[map_.image_dimension(axis)] += offsets[axis];
    add_row(wanted);

    int axis = 0;
    for (; axis < map_.image_axes(); ++axis) {
      const int i = map_.image_dimension(axis);
      pixel[i] += map_.element_strides[i];
      if (pixel[i] < end_of_bounding_box(map_, axis)) break;
      pixel[i] = map_.lower_corner[axis];
    }
    if (axis == map_.image_axes()) pixel[map_.rank - 1] += map_.element_strides[map_.rank - 1];
  }
}

void TensorBox::add_row(const Position& first) {
  const std::uint32_t offset = rows_++ * row_pitch_;
  Address row = map_.start;
  for (int i = 1; i < map_.rank; ++i) {
    if (static_cast<std::uint64_t>(first[i]) >= map_.sizes[i]) return;
    row += first[i] * map_.strides[i];
  }
  const std::uint32_t bytes = innermost_bytes(map_), stride = map_.element_strides[0];
  const std::uint32_t at_once = stride == 1 ? map_.box[0] : 1;
  for (std::uint32_t step = 0; step < steps_[0]; step += at_once) {
    const std::int64_t left = first[0] + std::int64_t{step} * stride;
    const std::int64_t from = std::max<std::int64_t>(left, 0);
    const std::int64_t to = std::min<std::int64_t>(left + at_once, map_.sizes[0]);
    if (from >= to) continue;
    runs_.push_back({row + from * bytes,
                     offset + static_cast<std::uint32_t>(step + from - left) * bytes,
                     static_cast<std::uint32_t>(to - from) * bytes});
  }
}

std::vector<BoxRun> TensorBox::stored_runs() const {
  std::vector<BoxRun> runs = runs_;
  for (BoxRun& run : runs) run.bytes += -run.bytes % kSwizzleChunkBytes;
  return runs;
}

std::optional<std::string> TensorBox::fault(bool is_store) const {
  if (const std::int64_t bytes = corner_[0] * innermost_bytes(map_); bytes % 16 != 0) {
    return fmt::format("the box starts {} bytes into a row, which is no multiple of 16", bytes);
  }
  if (row_bytes_ % 16 != 0)
    return fmt::format("a row of the box has {} bytes, which is no multiple of 16", row_bytes_);
  for (int i = 0; is_store && i < map_.rank; ++i) {
    if (corner_[i] < 0)
      return fmt::format("coordinate {} is {}, and only a load may have a negative one", i,
                         corner_[i]);
  }
  return map_.is_im2col ? im2col_fault(is_store) : std::nullopt;
}

std::optional<std::string> TensorBox::im2col_fault(bool is_store) const {
  for (int axis = 0; axis < map_.image_axes(); ++axis) {
    const int i = map_.image_dimension(axis);
    if (corner_[i] < map_.lower_corner[axis] || corner_[i] >= end_of_bounding_box(map_, axis))
      return fmt::format("coordinate {} is {}, which is outside the bounding box", i, corner_[i]);
    if (is_store && (map_.lower_corner[axis] < 0 || map_.upper_corner[axis] > 0))
      return "the bounding box goes beyond the image, as only a load's may";
  }
  return std::nullopt;
}

void TensorBox::load(std::byte* tile, std::uint32_t shared_offset) const {
  std::uint32_t bytes_inside = 0;
  for (const BoxRun& run : runs_) bytes_inside += run.bytes;
  if (bytes_inside < transaction_bytes()) {
    std::array<std::uint16_t, kSwizzleChunkBytes / 2> fill;
    fill.fill(map_.fills_with_nan ? kOutOfBoundsNan : 0);
    for (std::uint32_t row = 0; row < rows_; ++row) {
      for (std::uint32_t done = 0; done < row_bytes_; done += kSwizzleChunkBytes) {
        const std::uint32_t address = shared_offset + row * row_pitch_ + done;
        std::memcpy(tile + (swizzled(map_.swizzle, address) - shared_offset), fill.data(),
                    std::min(kSwizzleChunkBytes, row_bytes_ - done));
      }
    }
  }
  const bool rounds = map_.element >= TensorElement::kTf32;
  for (const BoxRun& run : runs_) {
    for_each_chunk(run, map_.swizzle, shared_offset,
                   [&](std::uint32_t in_run, std::uint32_t in_tile, std::uint32_t bytes) {
                     copy_chunk(tile + in_tile, global_bytes(run) + in_run, bytes);
                     if (rounds) round_to_tf32(tile + in_tile, bytes);
                   });
  }
}

void TensorBox::store(const std::byte* tile, std::uint32_t shared_offset) const {
  for (const BoxRun& run : stored_runs()) {
    for_each_chunk(run, map_.swizzle, shared_offset,
                   [&](std::uint32_t in_run, std::uint32_t in_tile, std::uint32_t bytes) {
                     copy_chunk(global_bytes(run) + in_run, tile + in_tile, bytes);
                   });
  }
}

void TensorBox::for_each_piece(std::uint32_t shared_offset, const PieceVisitor& visit) const {
  for (std::size_t run = 0; run < runs_.size(); ++run)
    for_each_chunk(runs_[run], map_.swizzle, shared_offset, std::bind_front(std::cref(visit), run));
}

std::vector<std::byte> TensorBox::unswizzled(const std::byte* tile,
                                             std::uint32_t shared_offset) const {
  std::vector<std::byte> plain(tile_bytes());
  for (const BoxRun& run : stored_runs()) {
    for_each_chunk(run, map_.swizzle, shared_offset,
                   [&](std::uint32_t in_run, std::uint32_t in_tile, std::uint32_t bytes) {
                     copy_chunk(&plain[run.offset + in_run], tile + in_tile, bytes);
                   });
  }
  return plain;
}

}  // namespace course::sim
