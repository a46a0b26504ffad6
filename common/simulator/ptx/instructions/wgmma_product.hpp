#pragma once

// This file has the arithmetic of wgmma.mma_async. The four warps of a warpgroup each work out 16
// of the 64 rows of D. A is in shared memory or in registers, and B is always in shared memory.

#include <optional>

#include "common/simulator/memory/asynchronous.hpp"
#include "common/simulator/ptx/instructions/unset_fragments.hpp"

namespace course::sim::ptx {

class WgmmaProduct {
 public:
  // This is what the instruction's inputs held when it was issued.
  struct Issued {
    std::uint64_t a_descriptor = 0, b_descriptor = 0;
    bool adds_to_d = false;  // This is scale-d. Without it, the sums start from zero.
    std::array<Lanes<std::uint32_t>, 4> a_registers;
    Lanes<std::uint32_t> metadata;
  };

  // This takes the modifiers and the operands. The accumulators are the outputs, and the last
  // inputs too. The first inputs are A's registers or its descriptor, and then B's descriptor.
  explicit WgmmaProduct(Decoder& decoder);

  int a_registers() const { return a_is_in_registers_ ? a_.registers() : 0; }
  std::uint64_t multiply_adds() const {
    return std::uint64_t{16} * shape_.n * shape_.k;
  }  // This counts those of one warp.

  Issued issue(const Warp& warp, const Instruction& instruction) const;

  // This gives the addresses that a GPU would read for this warp. Each chunk has 16 bytes.
  std::vector<std::uint32_t> chunks(const Warp& warp, const Issued& issued) const;

  // These take the chunks in that order, once they have been found in their regions.
  std::vector<SwizzledTile> swizzled_tiles(const Warp& warp, const Issued& issued,
                                           std::span<const AsyncRange> chunks) const;
  void follow_unset_values(Warp& warp, const Instruction& instruction, const Issued& issued,
                           std::span<const AsyncRange> chunks) const;

  // This reads shared memory and the accumulators, and writes the accumulators. It announces no
  // access, and takes a chunk beyond the block's shared memory to be zero.
  void multiply(Warp& warp, const Instruction& instruction, const Issued& issued,
                std::span<const std::byte> shared_memory) const;

 private:
  // Some rows of A or columns of B, in shared memory.
  struct SharedFactor {
    int bits, lines, depth;
    bool is_transposed = false;

    template <class Function>
    void for_each_chunk(std::uint64_t descriptor, int first_line, Function visit) const;
    void read(std::span<const std::byte> shared_memory, std::uint64_t descriptor, int first_line,
              std::uint32_t* entries) const;

    std::size_t chunk_count() const { return lines * depth * bits / (8 * kSwizzleChunkBytes); }
    UnsetPlaces unset_lines(const Warp& warp, std::span<const AsyncRange> chunks) const;
    std::optional<SwizzledTile> swizzled_tile(std::uint64_t descriptor,
                                              const RegionPart& first_chunk) const;
  };

  void take_operands(Decoder& decoder);
  void read_a(const Warp& warp, const Issued& issued, std::span<const std::byte> shared_memory,
              std::uint32_t* entries) const;

  MatrixShape shape_;
  bool is_sparse_;
  Type b_type_;
  FragmentLayout a_, d_;
  SharedFactor shared_a_, shared_b_;
  bool a_is_in_registers_ = false, negates_ = false, saturates_ = false;
  int sparsity_selector_ = 0;
};

}  // namespace course::sim::ptx
