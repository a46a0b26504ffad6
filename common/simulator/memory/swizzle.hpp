#pragma once

// A swizzle moves the 16-byte chunks of a tile about within each row, so that the chunks of one
// column lie in different banks. TMA writes tiles in this way, and wgmma reads them.

#include <cstdint>

namespace course::sim {

inline constexpr std::uint32_t kSwizzleChunkBytes = 16;

// These are named after the length of a row, and are in the order of CUtensorMapSwizzle.
enum class Swizzle : std::uint8_t { kNone, k32Bytes, k64Bytes, k128Bytes };

constexpr std::uint32_t row_bytes_of(Swizzle swizzle) {
  return kSwizzleChunkBytes << static_cast<int>(swizzle);
}

// The pattern repeats after eight rows.
constexpr std::uint32_t pattern_bytes_of(Swizzle swizzle) { return 8 * row_bytes_of(swizzle); }

// The hardware swizzles the address in shared memory, and not the offset into the tile. So the
// pattern starts anew at each multiple of 1024 bytes, wherever the tile starts.
constexpr std::uint32_t swizzled(Swizzle swizzle, std::uint32_t address) {
  return address ^ (address >> 3 & (row_bytes_of(swizzle) - kSwizzleChunkBytes));
}

}  // namespace course::sim
