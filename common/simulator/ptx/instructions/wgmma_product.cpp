#include "common/simulator/ptx/instructions/wgmma_product.hpp"

#include <cstring>

#include "common/simulator/memory/matrix_descriptor.hpp"
#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/instructions/tensor_core.hpp"
#include "common/simulator/ptx/taint_flow.hpp"
#include "common/simulator/ptx/translator.hpp"
#include "common/simulator/ptx/unset_memory.hpp"

namespace course::sim::ptx {
namespace {

constexpr int kWidestWgmma = 256, kDeepestWgmma = 256;
constexpr int kStoredRowBits = 256;  // A row of A has this many, whatever its type.

MatrixShape take_wgmma_shape(Decoder& decoder) {
  decoder.take("mma_async");
  const MatrixShape shape = take_shape(decoder);
  if (decoder.types().size() != 3) decoder.refuse();
  const int row_bits = shape.k * bits_of(decoder.types()[1]) / (decoder.has("sp") ? 2 : 1);
  if (shape.m != 64 || shape.n < 8 || shape.n > kWidestWgmma || shape.n % 8 != 0 ||
      row_bits != kStoredRowBits)
    decoder.refuse();
  return shape;
}

// wgmma's fragments are those of several mma.m16n8 side by side.
FragmentLayout wgmma_accumulator(int columns, Type type) {
  return FragmentLayout(kBandRows, columns, type,
                        [](int lane, int element) {
                          return FragmentLayout::Position{
                              lane / 4 + element / 2 % 2 * 8,
                              element / 4 * 8 + lane % 4 * 2 + element % 2};
                        })
      .in_bands(kBandRows);
}

int first_row_of(const Warp& warp) { return static_cast<int>(warp.number % 4) * kBandRows; }

template <class Entry>
void unpack_chunk(const std::byte* chunk, std::uint32_t* entries, int step) {
  std::array<Entry, kSwizzleChunkBytes / sizeof(Entry)> packed;
  std::memcpy(packed.data(), chunk, kSwizzleChunkBytes);
  for (std::size_t i = 0; i < packed.size(); ++i) entries[i * step] = packed[i];
}

}  // namespace

// This calls visit(address, line, k) for each chunk. The last two say which entry the chunk starts
// with.
template <class Function>
void WgmmaProduct::SharedFactor::for_each_chunk(std::uint64_t descriptor, int first_line,
                                                Function visit) const {
  const MatrixDescriptor matrix(descriptor);
  const int entries_in_chunk = 8 * kSwizzleChunkBytes / bits;
  if (is_transposed) {
    for (int line = 0; line < lines; line += entries_in_chunk) {
      for (int k = 0; k < depth; ++k)
        visit(matrix.chunk_across_lines(first_line + line, k), line, k);
    }
    return;
  }
  for (int chunk = 0; chunk * entries_in_chunk < depth; ++chunk) {
    for (int line = 0; line < lines; ++line)
      visit(matrix.chunk_of_line(first_line + line, chunk), line, chunk * entries_in_chunk);
  }
}

// The entries are given one line after another.
void WgmmaProduct::SharedFactor::read(std::span<const std::byte> shared_memory,
                                      std::uint64_t descriptor, int first_line,
                                      std::uint32_t* entries) const {
  static constexpr std::array<std::byte, kSwizzleChunkBytes> kZeros{};
  const auto read_with = [&, depth = depth](auto unpack) {
    for_each_chunk(descriptor, first_line, [&](std::uint32_t address, int line, int k) {
      const bool is_inside = address + kSwizzleChunkBytes <= shared_memory.size();
      unpack(is_inside ? &shared_memory[address] : kZeros.data(), entries + line * depth + k);
    });
  };
  if (is_transposed) {
    read_with(
        [step = depth](auto chunk, auto to) { unpack_chunk<std::uint16_t>(chunk, to, step); });
  } else if (bits == 32) {
    read_with([](auto chunk, auto to) { unpack_chunk<std::uint32_t>(chunk, to, 1); });
  } else if (bits == 16) {
    read_with([](auto chunk, auto to) { unpack_chunk<std::uint16_t>(chunk, to, 1); });
  } else if (bits == 8) {
    read_with([](auto chunk, auto to) { unpack_chunk<std::uint8_t>(chunk, to, 1); });
  } else {
    read_with([](const std::byte* chunk, std::uint32_t* to) {
      for (std::uint32_t i = 0; i < 8 * kSwizzleChunkBytes; ++i)
        to[i] = std::to_integer<std::uint32_t>(chunk[i / 8]) >> i % 8 & 1;
    });
  }
}

UnsetPlaces WgmmaProduct::SharedFactor::unset_lines(const Warp& warp,
                                                    std::span<const AsyncRange> chunks) const {
  const BlockMemory& memory = warp.block.memory;
  const std::size_t entry_bytes = std::max(1, bits / 8);
  UnsetPlaces unset;
  auto next = chunks.begin();
  for_each_chunk(0, 0, [&](std::uint32_t /*address*/, int first_line, int /*k*/) {
    const RegionPart& chunk = *next++;
    if (memory.count_set(chunk) == chunk.bytes) return;
    for (std::size_t entry = 0; entry * entry_bytes < chunk.bytes; ++entry) {
      const RegionPart part = chunk.part(entry * entry_bytes, entry_bytes);
      const std::size_t line = first_line + (is_transposed ? entry : 0);
      if (!unset.at(line) && memory.count_set(part) == 0)
        unset.add(line, after_arithmetic(origin_of_unset(warp, 0, part)));
    }
  });
  return unset;
}

// A descriptor may start anywhere in the pattern's first row, since that is how a kernel steps
// along K.
std::optional<SwizzledTile> WgmmaProduct::SharedFactor::swizzled_tile(
    std::uint64_t descriptor, const RegionPart& first_chunk) const {
  const MatrixDescriptor matrix(descriptor);
  const Swizzle swizzle = matrix.swizzle();
  if (swizzle == Swizzle::kNone) return std::nullopt;
  const std::uint32_t into_pattern =
      (matrix.start() - matrix.pattern_shift()) % pattern_bytes_of(swizzle);
  const std::uint32_t bytes_in_row = is_transposed ? kSwizzleChunkBytes : kStoredRowBits / 8;
  // The swizzle may have moved the first chunk away from the tile's start.
  const Region& region = *first_chunk.region;
  const std::size_t region_start = shared_address::offset(region.start);
  const std::size_t offset = std::max<std::size_t>(matrix.start(), region_start) - region_start;
  return SwizzledTile{{&region, offset, first_chunk.bytes},
                      swizzle,
                      into_pattern + bytes_in_row <= row_bytes_of(swizzle),
                      matrix.pattern_shift()};
}

WgmmaProduct::WgmmaProduct(Decoder& decoder)
    : shape_(take_wgmma_shape(decoder)),
      is_sparse_(decoder.take("sp")),
      b_type_(decoder.types()[2]),
      a_(FragmentLayout::of_a({kBandRows, 8, kStoredRowBits / bits_of(b_type_)}, decoder.types()[1])
             .in_bands(kBandRows)),
      d_(wgmma_accumulator(shape_.n, decoder.types()[0])),
      shared_a_{a_.bits(), kBandRows, a_.columns()},
      shared_b_{a_.bits(), shape_.n, shape_.k} {
  decoder.take("sync");
  decoder.take("aligned");
  saturates_ = decoder.take("satfinite");
  if (b_type_ == Type::kB1 && !(decoder.take("and") && decoder.take("popc"))) decoder.refuse();
  take_operands(decoder);
}

void WgmmaProduct::take_operands(Decoder& decoder) {
  std::vector<Operand> accumulators;
  for (int i = 0; i < d_.registers(); ++i) {
    accumulators.push_back(decoder.translator().input(decoder.next_term(), Type::kB32));
    decoder.output<std::uint32_t>();
  }
  a_is_in_registers_ = decoder.length_of(1) > 1;
  decoder.input<std::uint32_t>(a_registers());
  decoder.input<std::uint64_t>(a_is_in_registers_ ? 1 : 2);
  if (is_sparse_) {
    decoder.input<std::uint32_t>();
    sparsity_selector_ = static_cast<int>(decoder.immediate());
  }
  decoder.input<bool>();
  for (const Operand& accumulator : accumulators) decoder.add_input(accumulator);

  if (is_integer(b_type_)) return;
  const bool negates_a = decoder.immediate() < 0, negates_b = decoder.immediate() < 0;
  negates_ = negates_a != negates_b;
  if (a_.bits() != 16) return;
  shared_a_.is_transposed = !a_is_in_registers_ && decoder.immediate() != 0;
  shared_b_.is_transposed = decoder.immediate() != 0;
}

WgmmaProduct::Issued WgmmaProduct::issue(const Warp& warp, const Instruction& instruction) const {
  const Operand* next = instruction.inputs().data();
  const auto next_register = [&] {
    const auto words = warp.read<std::uint32_t>(*next++);
    return for_lanes([&](int lane) { return words[lane]; });
  };
  Issued issued;
  for (int i = 0; i < a_registers(); ++i) issued.a_registers[i] = next_register();
  if (!a_is_in_registers_) issued.a_descriptor = warp.read<std::uint64_t>(*next++)[0];
  issued.b_descriptor = warp.read<std::uint64_t>(*next++)[0];
  if (is_sparse_) issued.metadata = next_register();
  issued.adds_to_d = warp.read<bool>(*next)[0];
  return issued;
}

std::vector<std::uint32_t> WgmmaProduct::chunks(const Warp& warp, const Issued& issued) const {
  std::vector<std::uint32_t> addresses;
  const auto add = [&](std::uint32_t address, int, int) { addresses.push_back(address); };
  if (!a_is_in_registers_) shared_a_.for_each_chunk(issued.a_descriptor, first_row_of(warp), add);
  shared_b_.for_each_chunk(issued.b_descriptor, 0, add);
  return addresses;
}

// Only the first warp of a warpgroup reads the first rows of A, so it stands for all four.
std::vector<SwizzledTile> WgmmaProduct::swizzled_tiles(const Warp& warp, const Issued& issued,
                                                       std::span<const AsyncRange> chunks) const {
  std::vector<SwizzledTile> tiles;
  if (first_row_of(warp) > 0) return tiles;
  if (const auto a = shared_a_.swizzled_tile(issued.a_descriptor, chunks.front()))
    tiles.push_back(*a);
  if (const auto b = shared_b_.swizzled_tile(issued.b_descriptor,
                                             chunks.last(shared_b_.chunk_count()).front()))
    tiles.push_back(*b);
  return tiles;
}

void WgmmaProduct::follow_unset_values(Warp& warp, const Instruction& instruction,
                                       const Issued& issued,
                                       std::span<const AsyncRange> chunks) const {
  const std::span<const Operand> inputs = instruction.inputs();
  const std::size_t first_accumulator = inputs.size() - instruction.output_count;
  for (std::size_t i = a_registers(); warp.has_taints && i < first_accumulator; ++i)
    announce_use(warp, inputs[i], Use::kOperand);

  UnsetFactors unset;
  if (a_is_in_registers_) {
    for_each_unset_entry(warp, a_, inputs.data(), [&](int index, const UnsetOrigin& origin) {
      unset.rows_of_a.add(index % kBandRows, origin);
    });
  } else {
    unset.rows_of_a = shared_a_.unset_lines(warp, chunks);
  }
  unset.columns_of_b = shared_b_.unset_lines(warp, chunks.last(shared_b_.chunk_count()));
  if (issued.adds_to_d)
    for_each_unset_entry(warp, d_, &inputs[first_accumulator],
                         std::bind_front(&UnsetPlaces::add, &unset.entries_of_c));
  if (unset.empty()) return clear_taints(warp, instruction.outputs());
  taint_fragment(warp, d_, instruction.outputs(), [&](int index) {
    return unset.in_result(index, index % kBandRows, index / kBandRows);
  });
}

void WgmmaProduct::read_a(const Warp& warp, const Issued& issued,
                          std::span<const std::byte> shared_memory, std::uint32_t* entries) const {
  if (a_is_in_registers_) {
    a_.read_entries(issued.a_registers, entries);
    return;
  }
  std::array<std::uint32_t, kBandRows * kDeepestWgmma> by_rows;
  shared_a_.read(shared_memory, issued.a_descriptor, first_row_of(warp), by_rows.data());
  for (int k = 0, depth = a_.columns(); k < depth; ++k) {
    for (int row = 0; row < kBandRows; ++row)
      entries[k * kBandRows + row] = by_rows[row * depth + k];
  }
}

void WgmmaProduct::multiply(Warp& warp, const Instruction& instruction, const Issued& issued,
                            std::span<const std::byte> shared_memory) const {
  std::array<std::uint32_t, kBandRows * kDeepestWgmma> a;
  std::array<std::uint32_t, kBandRows * kWidestWgmma> d;
  static thread_local std::vector<std::uint32_t>
      b;  // For single bits, it is too large for a stack.
  b.resize(std::max<std::size_t>(b.size(), shape_.n * shape_.k));
  read_a(warp, issued, shared_memory, a.data());
  shared_b_.read(shared_memory, issued.b_descriptor, 0, b.data());
  if (issued.adds_to_d) {
    d_.read_entries(warp, instruction.outputs().data(), d.data());
  } else {
    std::fill_n(d.begin(), kBandRows * shape_.n, 0);
  }

  SparseColumns rows_of_b;
  if (is_sparse_) rows_of_b = sparse_columns(a_, {issued.metadata.data()}, sparsity_selector_);
  const BandProduct product{shape_.n, a_.columns(), a.data(),
                            b.data(), d.data(),     is_sparse_ ? rows_of_b.data() : nullptr};
  if (is_integer(b_type_)) {
    add_products(IntegerAdder{a_.type(), b_type_, saturates_}, product);
  } else {
    add_products(FloatAdder{a_.type(), b_type_, d_.type(), d_.type(), a_.columns(), negates_},
                 product);
  }
  d_.write_entries(warp, instruction.outputs(), d.data());
}

}  // namespace course::sim::ptx
