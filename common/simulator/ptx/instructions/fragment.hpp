#pragma once

// A fragment is a lane's share of a matrix that a whole warp holds in its registers.

#include <functional>
#include <vector>

#include "common/simulator/ptx/decoder.hpp"

namespace course::sim::ptx {

// These are the three sizes of a product: A is m by k, B is k by n, and the accumulator is m by n.
struct MatrixShape {
  int m = 0, n = 0, k = 0;
  bool operator==(const MatrixShape&) const = default;
};

MatrixShape take_shape(Decoder& decoder);  // It reads a modifier such as m16n8k16.

// This says which entry of a matrix each lane has in each part of each register.
class FragmentLayout {
 public:
  struct Position {
    int row, column;
  };

  FragmentLayout(int rows, int columns, Type type,
                 const std::function<Position(int lane, int element)>& position_of);

  // Tensor cores cut a matrix into tiles of 8 rows. Four lanes share a row of a tile, and each has
  // a run of neighbouring entries: a register's worth of A or B, or two of an accumulator.
  static FragmentLayout of_a(const MatrixShape& shape, Type type);
  static FragmentLayout of_b(const MatrixShape& shape, Type type);
  static FragmentLayout of_accumulator(const MatrixShape& shape, Type type);

  FragmentLayout transposed() const;

  // The same fragment, whose indices are in the order that a tensor core takes: column-major within
  // each band of so many rows. `new_position` may move the entries about first.
  FragmentLayout in_bands(int band_rows,
                          const std::function<Position(Position)>& new_position = {}) const;

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  Type type() const { return type_; }
  int bits() const { return bits_; }
  int elements() const { return static_cast<int>(indices_.size()); }  // Each lane has this many.
  int elements_per_register() const { return elements_per_register_; }
  int registers() const { return elements() / elements_per_register(); }
  // The indices are row-major at first.
  int index(int lane, int element) const { return indices_[element][lane]; }

  // This takes the next `count` operands as the registers of such a fragment.
  void take_inputs(Decoder& decoder, int count) const;
  void take_outputs(Decoder& decoder, int count) const;

  // This calls set(index, bits) for each entry of the matrix.
  template <class Function>
  void read(const Warp& warp, const Operand* registers, Function set) const {
    for (int element = 0; element < elements(); ++element) {
      const Operand& from = registers[element / elements_per_register()];
      if (bits_ == 64) {
        const auto values = warp.read<std::uint64_t>(from);
        for (int lane = 0; lane < kLanes; ++lane) set(index(lane, element), values[lane]);
      } else {
        const auto words = warp.read<std::uint32_t>(from);
        for (int lane = 0; lane < kLanes; ++lane)
          set(index(lane, element), entry_in(words[lane], element));
      }
    }
  }

  // This fills the registers with bits_at(index). If there are more than the matrix needs, it
  // repeats.
  template <class Function>
  void write(Warp& warp, std::span<const Operand> registers, Function bits_at) const {
    int element = 0;
    for (const Operand& to : registers) {
      element %= elements();
      if (bits_ == 64) {
        warp.write(to, [&](int lane) -> std::uint64_t { return bits_at(index(lane, element)); });
        ++element;
        continue;
      }
      Lanes<std::uint32_t> words{};
      const std::uint32_t mask = ~0U >> (32 - bits_);
      for (int shift = 0; shift < 32; shift += bits_, ++element) {
        for (int lane = 0; lane < kLanes; ++lane)
          words[lane] |= (static_cast<std::uint32_t>(bits_at(index(lane, element))) & mask)
                         << shift;
      }
      warp.write_bits(to, words, warp.active);
    }
  }

  // These do the same more quickly, for an array that has a word for each entry of up to 32 bits.
  void read_entries(const Warp& warp, const Operand* registers, std::uint32_t* entries) const;
  void read_entries(std::span<const Lanes<std::uint32_t>> registers, std::uint32_t* entries) const;
  void write_entries(Warp& warp, std::span<const Operand> registers,
                     const std::uint32_t* entries) const;

 private:
  std::uint32_t entry_in(std::uint32_t word, int element) const {
    return word >> (element * bits_ % 32) & ~0U >> (32 - bits_);
  }
  void unpack_register(int number, const std::uint32_t* words, std::uint32_t* entries) const;
  Lanes<std::uint32_t> pack_register(int number, const std::uint32_t* entries) const;

  int rows_, columns_;
  Type type_;
  int bits_, elements_per_register_;
  std::vector<Lanes<std::uint16_t>> indices_;

  // If every fourth lane has the next index, as in a band's column, then this is the step from one
  // lane's index to its neighbour's. Otherwise it is 0.
  int step_across_ = 0;
};

// For each entry of a sparse A with 16 rows, in column-major order, this has the row of B that it
// meets. The selector says which lanes have the metadata.
using SparseColumns = std::array<std::uint8_t, 16 * 64>;
SparseColumns sparse_columns(const FragmentLayout& a, Values<std::uint32_t> metadata, int selector);

// WMMA gives every fragment of half-precision A or B eight registers, though most need fewer.
inline int wmma_factor_registers(const FragmentLayout& layout) {
  return layout.type() == Type::kF16 ? 8 : layout.registers();
}

// This tells whether wmma has that shape for A and B of that type.
bool is_wmma_shape(const MatrixShape& shape, Type factor);

bool decode_matrix_product(Decoder& decoder);  // This is for mma and wmma.mma.
// This is for wmma.load, wmma.store, ldmatrix, stmatrix and movmatrix.
bool decode_matrix_move(Decoder& decoder);
bool decode_tensor_map_edit(Decoder& decoder);  // This is for tensormap.replace and cp_fenceproxy.

}  // namespace course::sim::ptx
