// This is step 2 for elements of any size, on all cores.

#include <algorithm>
#include <cstring>

#include "05_transpose/lib/arguments.hpp"

namespace course {
namespace {

using Index = std::int64_t;

constexpr Index kBlock = 64;                         // A block has 64×64 elements.
constexpr std::size_t kBytesWorthThreads = 1 << 18;  // Less than this stays on one thread.

// Like the GPU's tile, a buffer lets us walk both matrices along their rows. Walking down a column
// is very slow when the row length is a power of two, because all of the column's cache lines then
// compete for a few places in the cache.
template <int kBytes>
void transpose_block(const std::byte* in, std::byte* out, Index rows, Index cols, Index height,
                     Index width) {
  std::byte tile[kBlock][kBlock * kBytes];
  for (Index y = 0; y < height; ++y) std::memcpy(tile[y], in + y * cols * kBytes, width * kBytes);
  for (Index x = 0; x < width; ++x) {
    for (Index y = 0; y < height; ++y)
      std::memcpy(out + (x * rows + y) * kBytes, &tile[y][x * kBytes], kBytes);
  }
}

}  // namespace

void cpu_transpose(const TransposeOptions& options, const void* in, void* out) {
  const std::size_t bytes = checked_bytes(options, in, out);
  if (bytes == 0) return;
  const Index rows = options.rows, cols = options.cols, size = options.element_bytes;
  decltype(&transpose_block<1>) block = nullptr;
  with_constant_size(options.element_bytes,
                     [&](auto constant) { block = transpose_block<constant()>; });

#pragma omp parallel for collapse(3) if (bytes > kBytesWorthThreads)
  for (Index matrix = 0; matrix < options.batch; ++matrix) {
    for (Index left = 0; left < cols; left += kBlock) {
      for (Index top = 0; top < rows; top += kBlock) {
        block(static_cast<const std::byte*>(in) + ((matrix * rows + top) * cols + left) * size,
              static_cast<std::byte*>(out) + ((matrix * cols + left) * rows + top) * size, rows,
              cols, std::min(kBlock, rows - top), std::min(kBlock, cols - left));
      }
    }
  }
}

}  // namespace course
