// This file has the instructions that move fragments: ldmatrix, stmatrix, movmatrix, wmma.load and
// wmma.store.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "common/simulator/ptx/instructions/unset_fragments.hpp"
#include "common/simulator/ptx/non_finite.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {
namespace {

// A tile has 8 rows of 16 bytes. One register of each lane holds it, four lanes to a row.
constexpr int kTileRows = 8, kTileRowBytes = 16;
using TileRegister = Lanes<std::uint32_t>;

TileRegister transposed_tile(const TileRegister& tile) {
  const auto before = std::bit_cast<std::array<std::uint16_t, 64>>(tile);
  std::array<std::uint16_t, 64> after;
  for (int i = 0; i < 64; ++i) after[i] = before[i % 8 * 8 + i / 8];
  return std::bit_cast<TileRegister>(after);
}

TileRegister read_tile(const Warp& warp, const Operand& from) {
  const auto words = warp.read<std::uint32_t>(from);
  return for_lanes([&](int lane) { return words[lane]; });
}

// In ldmatrix and stmatrix, each group of eight lanes names the rows of one tile.
Mask lanes_that_name_rows(int tiles) { return kAllLanes >> (kLanes - kTileRows * tiles); }

// The tiles lie one below the other in a matrix of 16-bit entries.
FragmentLayout layout_of_tiles(int tiles, bool transposes) {
  return {kTileRows * tiles, kTileRows, Type::kB16, [=](int lane, int element) {
            const int top = element / 2 * kTileRows, line = lane / 4,
                      along = lane % 4 * 2 + element % 2;
            return transposes ? FragmentLayout::Position{top + along, line}
                              : FragmentLayout::Position{top + line, along};
          }};
}

// This gives the unset bytes of the matrix that an instruction is about to store.
UnsetPlaces unset_bytes_in(const Warp& warp, const FragmentLayout& layout,
                           const Operand* registers) {
  UnsetPlaces unset;
  for_each_unset_entry(warp, layout, registers,
                       [&, bytes = layout.bits() / 8](int index, const UnsetOrigin& origin) {
                         for (int byte = 0; byte < bytes; ++byte)
                           unset.add(index * bytes + byte, origin);
                       });
  return unset;
}

void taint_loaded(Warp& warp, const FragmentLayout& layout, std::span<const Operand> registers,
                  const UnsetPlaces& unset_bytes) {
  if (unset_bytes.empty()) return clear_taints(warp, registers);
  taint_fragment(warp, layout, registers,
                 [&](int index) { return unset_bytes.at(index * layout.bits() / 8); });
}

Lanes<std::byte*> locate_tile_rows(Warp& warp, Action action, int tiles, UnsetPlaces& unset) {
  static constexpr Lanes<int> kPlaces = for_lanes([](int lane) { return lane * kTileRowBytes; });
  const AccessKind kind{
      .action = action, .width = kTileRowBytes, .fragment_move = FragmentMove::kByRows};
  return locate_matrix(warp, kind, warp.addresses(warp.instruction->in(0)),
                       lanes_that_name_rows(tiles), kPlaces, unset);
}

void load_tiles(Warp& warp, const Instruction& instruction, const FragmentLayout& layout,
                bool transposes) {
  UnsetPlaces unset;
  const Lanes<std::byte*> rows =
      locate_tile_rows(warp, Action::kRead, instruction.output_count, unset);
  taint_loaded(warp, layout, instruction.outputs(), unset);
  for (int i = 0; i < instruction.output_count; ++i) {
    TileRegister tile;
    for (int row = 0; row < kTileRows; ++row)
      std::memcpy(&tile[4 * row], rows[kTileRows * i + row], kTileRowBytes);
    warp.write_bits(instruction.out(i), transposes ? transposed_tile(tile) : tile, warp.active);
  }
  warp.count(CountedWork::kLdmatrixBytes, instruction.output_count * kTileRows * kTileRowBytes);
}

void store_tiles(Warp& warp, const Instruction& instruction, const FragmentLayout& layout,
                 bool transposes) {
  const int tiles = instruction.input_count - 1;
  UnsetPlaces unset = unset_bytes_in(warp, layout, &instruction.in(1));
  const Lanes<std::byte*> rows = locate_tile_rows(warp, Action::kWrite, tiles, unset);
  for (int i = 0; i < tiles; ++i) {
    TileRegister tile = read_tile(warp, instruction.in(1 + i));
    if (transposes) tile = transposed_tile(tile);
    for (int row = 0; row < kTileRows; ++row)
      std::memcpy(rows[kTileRows * i + row], &tile[4 * row], kTileRowBytes);
  }
}

bool take_shared_space(Decoder& decoder) {
  return decoder.take_one_of({"shared", "shared::cta"}) >= 0;
}

void decode_tile_move(Decoder& decoder) {
  if (!decoder.take("m8n8") || decoder.type() != Type::kB16) decoder.refuse();
  const bool transposes = decoder.take("trans");
  if (decoder.is("movmatrix")) {
    decoder.output<std::uint32_t>();
    decoder.input<std::uint32_t>();
    decoder.run([before = layout_of_tiles(1, false), after = layout_of_tiles(1, true)](
                    Warp& warp, const Instruction& instruction) {
      taint_loaded(warp, after, instruction.outputs(),
                   unset_bytes_in(warp, before, &instruction.in(0)));
      const TileRegister tile = read_tile(warp, instruction.in(0));
      warp.write_bits(instruction.out(0), transposed_tile(tile), warp.active);
    });
    return;
  }
  const int log_tiles = decoder.take_one_of({"x1", "x2", "x4"});
  if (log_tiles < 0) decoder.refuse();
  const bool loads = decoder.is("ldmatrix");
  if (loads) decoder.output<std::uint32_t>(1 << log_tiles);
  decoder.address(take_shared_space(decoder));
  if (!loads) decoder.input<std::uint32_t>(1 << log_tiles);
  decoder.run([loads, transposes, layout = layout_of_tiles(1 << log_tiles, transposes)](
                  Warp& warp, const Instruction& instruction) {
    (loads ? load_tiles : store_tiles)(warp, instruction, layout, transposes);
  });
}

// This is one of the memory instructions that wmma.load or wmma.store becomes in machine code. A
// line is a row of a row-major matrix, or a column of a column-major one.
struct FragmentRequest {
  int width;
  Mask lanes = kAllLanes;
  Lanes<int> lines = {}, offsets = {};  // The offsets are in bytes, along the line.
};

// This is wmma.load or wmma.store. It passes the matrix through a buffer with no gaps between the
// lines.
class FragmentTransfer {
 public:
  // The layout's rows are the lines in memory.
  FragmentTransfer(FragmentLayout layout, bool may_use_ldmatrix)
      : layout_(std::move(layout)), line_bytes_(layout_.columns() * layout_.bits() / 8) {
    const bool runs_lie_along_lines = layout_.index(1, 0) < layout_.columns();
    // Tiles of 16-bit entries can be transposed in the registers. Other types cannot.
    const bool moves_tiles = layout_.bits() == 16 || (layout_.bits() < 16 && runs_lie_along_lines);
    if (moves_tiles && may_use_ldmatrix) {
      plan_ldmatrix();
    } else if (moves_tiles) {
      plan_tiles();
    } else {
      const bool moves_pairs = layout_.elements() > 1 && runs_lie_along_lines &&
                               layout_.index(0, 1) == layout_.index(0, 0) + 1;
      plan_entries(moves_pairs ? 2 : 1);
    }
  }

  void load(Warp& warp, const Instruction& instruction, const Operand* stride) const {
    Buffer buffer;
    UnsetPlaces unset;
    transfer(warp, instruction.in(0), stride, Action::kRead, buffer, unset);
    taint_loaded(warp, layout_, instruction.outputs(), unset);
    std::memset(&buffer[layout_.rows() * line_bytes_], 0, sizeof(std::uint64_t));
    layout_.write(warp, instruction.outputs(), [&, bits = layout_.bits()](int index) {
      std::uint64_t word;
      std::memcpy(&word, &buffer[index * bits / 8], sizeof word);
      return word >> index * bits % 8;
    });
  }

  void store(Warp& warp, const Instruction& instruction, const Operand* stride) const {
    Buffer buffer;
    const int bytes = layout_.bits() / 8;
    layout_.read(warp, &instruction.in(1), [&](int index, std::uint64_t value) {
      std::memcpy(&buffer[index * bytes], &value, bytes);
    });
    UnsetPlaces unset = unset_bytes_in(warp, layout_, &instruction.in(1));
    transfer(warp, instruction.in(0), stride, Action::kWrite, buffer, unset);
    if (warp.has_taints) announce_non_finite_entries(warp, instruction);
  }

 private:
  using Buffer = std::array<std::byte, 1024 + sizeof(std::uint64_t)>;

  void announce_non_finite_entries(const Warp& warp, const Instruction& store) const {
    if (window_of(warp.addresses(store.in(0))[0]) == kSharedWindow) return;
    for (const Operand& value : store.inputs().subspan(1, layout_.registers())) {
      if (const TaintedLanes taint = taint_in(warp, value); taint.as<NonFiniteValue>())
        announce_non_finite_store(warp, value, taint);
    }
  }

  // This gives a lane of a request the place that lies so far down and along from an entry.
  void aim(FragmentRequest& request, int lane, int index, int lines_down, int bytes_along) const {
    request.lines[lane] = index / layout_.columns() + lines_down;
    request.offsets[lane] = index % layout_.columns() * layout_.bits() / 8 + bytes_along;
  }

  int corner_of_tile(int tile) const { return layout_.index(0, tile * 32 / layout_.bits()); }

  void plan_ldmatrix() {
    const int at_once = std::min(layout_.registers(), layout_.bits() == 16 ? 4 : 2);
    for (int first = 0; first < layout_.registers(); first += at_once) {
      FragmentRequest request{kTileRowBytes, lanes_that_name_rows(at_once)};
      for (const int lane : EachLane(request.lanes))
        aim(request, lane, corner_of_tile(first + lane / kTileRows), lane % kTileRows, 0);
      requests_.push_back(request);
    }
  }

  void plan_tiles() {
    for (int tile = 0; tile < layout_.registers(); ++tile) {
      FragmentRequest request{4};
      for (int lane = 0; lane < kLanes; ++lane)
        aim(request, lane, corner_of_tile(tile), lane / 4, lane % 4 * 4);
      requests_.push_back(request);
    }
  }

  void plan_entries(int at_once) {
    for (int element = 0; element < layout_.elements(); element += at_once) {
      FragmentRequest request{at_once * layout_.bits() / 8};
      for (int lane = 0; lane < kLanes; ++lane)
        aim(request, lane, layout_.index(lane, element), 0, 0);
      requests_.push_back(request);
    }
  }

  // Matrices with short lines must be allowed to lie side by side, so they need less alignment.
  std::optional<std::string> misuse(const Lanes<Address>& starts,
                                    const Lanes<Address>& pitches) const {
    if (lanes_where(
            [&](int lane) { return starts[lane] != starts[0] || pitches[lane] != pitches[0]; }))
      return "the lanes do not all name one matrix";
    const int alignment = std::min(32, line_bytes_);
    if (const Address excess = starts[0] % alignment)
      return fmt::format("the matrix starts {} bytes past a multiple of {}", excess, alignment);
    if (pitches[0] % std::min(16, line_bytes_))
      return fmt::format("its rows are {} bytes apart", pitches[0]);
    return std::nullopt;
  }

  void transfer(Warp& warp, const Operand& address, const Operand* stride, Action action,
                Buffer& buffer, UnsetPlaces& unset) const {
    if (stride && warp.has_taints) announce_use(warp, *stride, Use::kAddress);
    const Lanes<Address> starts = warp.addresses(address);
    const Lanes<Address> pitches = for_lanes([&](int lane) -> Address {
      if (!stride) return line_bytes_;
      return Address{warp.read<std::uint32_t>(*stride)[lane]} * layout_.bits() / 8;
    });
    if (const std::optional<std::string> cause = misuse(starts, pitches))
      warp.announce({.kind = Misuse::Kind::kBadFragment, .cause = *cause}, warp.active);

    for (const FragmentRequest& request : requests_) {
      const Lanes<Address> addresses = for_lanes([&](int lane) -> Address {
        return starts[lane] + request.lines[lane] * pitches[lane] + request.offsets[lane];
      });
      const Lanes<int> in_buffer = for_lanes(
          [&](int lane) { return request.lines[lane] * line_bytes_ + request.offsets[lane]; });
      const AccessKind kind{
          .action = action, .width = request.width, .fragment_move = FragmentMove::kWmma};
      const Lanes<std::byte*> places =
          locate_matrix(warp, kind, addresses, request.lanes, in_buffer, unset);
      for (const int lane : EachLane(request.lanes)) {
        std::byte* const kept = &buffer[in_buffer[lane]];
        if (action == Action::kRead) {
          std::memcpy(kept, places[lane], request.width);
        } else {
          std::memcpy(places[lane], kept, request.width);
        }
      }
    }
  }

  FragmentLayout layout_;
  int line_bytes_;
  std::vector<FragmentRequest> requests_;
};

FragmentLayout wmma_layout(Decoder& decoder, int matrix) {
  const MatrixShape shape = take_shape(decoder);
  const Type type = decoder.type();
  if (matrix == 0 && is_wmma_shape(shape, type)) return FragmentLayout::of_a(shape, type);
  if (matrix == 1 && is_wmma_shape(shape, type)) return FragmentLayout::of_b(shape, type);
  const bool is_accumulator = matrix >= 2 && bits_of(type) >= 16 && shape.m % 8 == 0 &&
                              (shape.m * shape.n == 64 || shape.m * shape.n == 256);
  if (!is_accumulator) decoder.refuse();
  return FragmentLayout::of_accumulator(shape, type);
}

void decode_fragment_transfer(Decoder& decoder, bool loads) {
  const int matrix = decoder.take_one_of({"a", "b", "c", "d"});
  const bool is_factor = matrix < 2;
  const FragmentLayout layout = wmma_layout(decoder, matrix);
  const bool is_column_major = decoder.take_one_of({"row", "col"}) == 1;
  const bool is_shared = take_shared_space(decoder);
  decoder.take("global");

  const int registers = is_factor ? wmma_factor_registers(layout) : layout.registers();
  if (loads) layout.take_outputs(decoder, registers);
  decoder.address(is_shared);
  if (!loads) layout.take_inputs(decoder, registers);
  const bool has_stride = decoder.operands_left() > 0;
  if (has_stride) decoder.input<std::uint32_t>();

  const FragmentTransfer transfer(is_column_major ? layout.transposed() : layout,
                                  is_factor && is_shared);
  decoder.run([transfer, loads, has_stride](Warp& warp, const Instruction& instruction) {
    const Operand* const stride = has_stride ? &instruction.inputs().back() : nullptr;
    if (loads) {
      transfer.load(warp, instruction, stride);
    } else {
      transfer.store(warp, instruction, stride);
    }
  });
}

}  // namespace

bool decode_matrix_move(Decoder& decoder) {
  if (decoder.is("ldmatrix") || decoder.is("stmatrix") || decoder.is("movmatrix")) {
    decode_tile_move(decoder);
  } else if (const int direction = decoder.is("wmma") ? decoder.take_one_of({"load", "store"}) : -1;
             direction >= 0) {
    decode_fragment_transfer(decoder, direction == 0);
  } else {
    return false;
  }
  decoder.set_taint_rule(TaintRule::kOwn);
  return true;
}

}  // namespace course::sim::ptx
