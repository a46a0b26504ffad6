#include "common/simulator/ptx/instructions/fragment.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

#include "common/simulator/ptx/instructions/tensor_core.hpp"

namespace course::sim::ptx {
namespace {

// The hardware multiplies 16 rows of A by 8 columns of B at once. A lane's tiles are numbered down
// such a band of rows first, then across it, and then on to the next band.
FragmentLayout tiled_layout(int rows, int columns, Type type, int run, int band) {
  const int tiles_down = std::min(rows, band) / 8, tiles_across = columns / (4 * run);
  return {rows, columns, type, [&](int lane, int element) {
            const int tile = element / run;
            const int tile_row =
                tile / (tiles_down * tiles_across) * tiles_down + tile % tiles_down;
            const int tile_column = tile / tiles_down % tiles_across;
            return FragmentLayout::Position{tile_row * 8 + lane / 4,
                                            (tile_column * 4 + lane % 4) * run + element % run};
          }};
}

int run_of_factor(Type type) { return std::max(1, 32 / bits_of(type)); }

// The hardware finds a product that is wider than it is tall as its transpose, with A and B
// swapped.
bool is_found_transposed(const MatrixShape& shape) { return shape.n > shape.m; }

// The pragmas in this file keep g++ from unrolling a loop, which it then would not vectorise.
void transpose_into(const std::uint32_t* words, int shift, std::uint32_t mask,
                    std::uint32_t* __restrict first, std::ptrdiff_t step) {
#pragma GCC unroll 1
#ifndef __clang__
#pragma GCC ivdep  // The columns do not overlap.
#endif
  for (int row = 0; row < 8; ++row) {
    for (int column = 0; column < 4; ++column)
      first[column * step + row] = words[4 * row + column] >> shift & mask;
  }
}

}  // namespace

MatrixShape take_shape(Decoder& decoder) {
  const std::string modifier(decoder.take_starting_with("m"));
  MatrixShape shape;
  if (std::sscanf(modifier.c_str(), "m%3dn%3dk%3d", &shape.m, &shape.n, &shape.k) != 3)
    decoder.refuse();
  return shape;
}

bool is_wmma_shape(const MatrixShape& shape, Type factor) {
  switch (factor) {
    case Type::kF16:
    case Type::kBf16:
    case Type::kS8:
    case Type::kU8:
      return shape == MatrixShape{16, 16, 16} || shape == MatrixShape{32, 8, 16} ||
             shape == MatrixShape{8, 32, 16};
    case Type::kTf32:
      return shape == MatrixShape{16, 16, 8};
    case Type::kF64:
      return shape == MatrixShape{8, 8, 4};
    case Type::kS4:
    case Type::kU4:
      return shape == MatrixShape{8, 8, 32};
    case Type::kB1:
      return shape == MatrixShape{8, 8, 128};
    default:
      return false;
  }
}

FragmentLayout::FragmentLayout(int rows, int columns, Type type,
                               const std::function<Position(int, int)>& position_of)
    : rows_(rows),
      columns_(columns),
      type_(type),
      bits_(bits_of(type)),
      elements_per_register_(std::max(1, 32 / bits_)) {
  for (int element = 0; element < rows * columns / kLanes; ++element) {
    indices_.push_back(for_lanes([&](int lane) {
      const auto [row, column] = position_of(lane, element);
      return static_cast<std::uint16_t>(row * columns + column);
    }));
  }
}

FragmentLayout FragmentLayout::of_a(const MatrixShape& shape, Type type) {
  return tiled_layout(shape.m, shape.k, type, run_of_factor(type), 16);
}

FragmentLayout FragmentLayout::of_b(const MatrixShape& shape, Type type) {
  const int band = is_found_transposed(shape) ? 16 : 8;
  return tiled_layout(shape.n, shape.k, type, run_of_factor(type), band).transposed();
}

FragmentLayout FragmentLayout::of_accumulator(const MatrixShape& shape, Type type) {
  if (is_found_transposed(shape)) return tiled_layout(shape.n, shape.m, type, 2, 16).transposed();
  return tiled_layout(shape.m, shape.n, type, 2, 16);
}

FragmentLayout FragmentLayout::transposed() const {
  return {columns_, rows_, type_, [&](int lane, int element) {
            return Position{index(lane, element) % columns_, index(lane, element) / columns_};
          }};
}

FragmentLayout FragmentLayout::in_bands(
    int band_rows, const std::function<Position(Position)>& new_position) const {
  FragmentLayout banded = *this;
  for (Lanes<std::uint16_t>& indices : banded.indices_) {
    for (std::uint16_t& index : indices) {
      const Position old{index / columns_, index % columns_};
      const auto [row, column] = new_position ? new_position(old) : old;
      index = (row / band_rows * columns_ + column) * band_rows + row % band_rows;
    }
  }
  const int step = banded.index(1, 0) - banded.index(0, 0);
  const auto lies_in_columns = [&](const Lanes<std::uint16_t>& indices) {
    return !lanes_where(
        [&](int lane) { return indices[lane] != indices[0] + lane % 4 * step + lane / 4; });
  };
  banded.step_across_ = std::ranges::all_of(banded.indices_, lies_in_columns) ? step : 0;
  return banded;
}

// A register is a tile of 8 rows and 4 columns. Its transposition takes a few vector instructions.
void FragmentLayout::unpack_register(int number, const std::uint32_t* words,
                                     std::uint32_t* entries) const {
  const int count = elements_per_register();
  const std::uint32_t mask = ~0U >> (32 - bits_);
  for (int part = 0; part < count; ++part) {
    const Lanes<std::uint16_t>& indices = indices_[number * count + part];
    const int shift = part * bits_;
    if (step_across_) {
      transpose_into(words, shift, mask, entries + indices[0], step_across_);
      continue;
    }
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; ++lane) entries[indices[lane]] = words[lane] >> shift & mask;
  }
}

Lanes<std::uint32_t> FragmentLayout::pack_register(int number, const std::uint32_t* entries) const {
  Lanes<std::uint32_t> words;
  if (step_across_ && bits_ == 32) {
    const std::uint32_t* const first = entries + index(0, number);
    const std::ptrdiff_t step = step_across_;
#pragma GCC unroll 1
    for (int row = 0; row < 8; ++row) {
      for (int column = 0; column < 4; ++column)
        words[4 * row + column] = first[column * step + row];
    }
    return words;
  }
  words = {};
  for (int part = 0, count = elements_per_register(); part < count; ++part) {
    for (int lane = 0; lane < kLanes; ++lane)
      words[lane] |= entries[index(lane, number * count + part)] << part * bits_;
  }
  return words;
}

void FragmentLayout::read_entries(const Warp& warp, const Operand* registers,
                                  std::uint32_t* entries) const {
  with_widest_vectors([&] {
    for (int i = 0; i * elements_per_register() < elements(); ++i)
      unpack_register(i, warp.read<std::uint32_t>(registers[i]).bits, entries);
  });
}

void FragmentLayout::read_entries(std::span<const Lanes<std::uint32_t>> registers,
                                  std::uint32_t* entries) const {
  for (int i = 0; i < this->registers(); ++i) unpack_register(i, registers[i].data(), entries);
}

void FragmentLayout::write_entries(Warp& warp, std::span<const Operand> registers,
                                   const std::uint32_t* entries) const {
  with_widest_vectors([&] {
    for (int i = 0; i < std::ssize(registers); ++i)
      warp.write_bits(registers[i], pack_register(i, entries), warp.active);
  });
}

void FragmentLayout::take_inputs(Decoder& decoder, int count) const {
  if (type_ == Type::kF64) {
    decoder.input<double>(count);
  } else if (type_ == Type::kF32) {
    decoder.input<float>(count);
  } else {
    decoder.input<std::uint32_t>(count);
  }
}

void FragmentLayout::take_outputs(Decoder& decoder, int count) const {
  if (type_ == Type::kF64) {
    decoder.output<double>(count);
  } else {
    decoder.output<std::uint32_t>(count);
  }
}

SparseColumns sparse_columns(const FragmentLayout& a, Values<std::uint32_t> metadata,
                             int selector) {
  // Two of every four places are kept, and each has an index of two bits. A place is one entry, or
  // half of a tf32, or a pair of 4-bit entries.
  const int entry_bits = a.bits(), place_bits = std::clamp(entry_bits, 8, 16);
  const int lanes_for_two_rows = a.columns() * entry_bits / place_bits / 8;
  SparseColumns columns;
  for (int column = 0; column < a.columns(); ++column) {
    const int place = column * entry_bits / place_bits;
    for (int row = 0; row < a.rows(); ++row) {
      // Rows r and r + 8 have their indices in the same group of four lanes. With 16-bit places
      // they share each word. With 8-bit places they take words in turn.
      const int lower = row / 8;
      const int word = place_bits == 16 ? place / 8 : place / 16 * 2 + lower;
      const int shift = place_bits == 16 ? place % 8 * 2 + lower * 16 : place % 16 * 2;
      const int lane = row % 8 * 4 + (selector * lanes_for_two_rows + word) % 4;
      const int index = metadata[lane] >> shift & 3;
      columns[column * a.rows() + row] =
          ((place / 2 * 4 + index) * place_bits + column * entry_bits % place_bits) / entry_bits;
    }
  }
  return columns;
}

bool decode_matrix(Decoder& decoder) {
  if (decode_tensor_map_edit(decoder)) return true;
  if (!decode_matrix_product(decoder) && !decode_matrix_move(decoder)) return false;
  decoder.take("sync");
  decoder.take("aligned");
  decoder.set_flow(Flow::kWholeWarp);

  return true;
}

}  // namespace course::sim::ptx
