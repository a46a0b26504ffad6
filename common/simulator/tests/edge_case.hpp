#pragma once

// What edge_values.cu and its test hand to each other, in two binary files.

#include <cstddef>
#include <cstdint>

namespace course::edge {

// Each form runs on this many cases, which its checksums see as a square.
inline constexpr int kSide = 48, kCases = kSide * kSide;

struct Operands {
  std::uint64_t bits[4];
};

struct alignas(16) Result {
  std::uint64_t first, second;
};

// After it come the sets of kCases operands, and then an int for each form, which names its set.
struct Header {
  std::size_t set_count, form_count;
};

}  // namespace course::edge
