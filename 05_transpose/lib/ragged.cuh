#pragma once

// This kernel is for *ragged* rows, which may start at any byte. It takes elements of any size, if
// neither side of the matrix is short.
//
// Small accesses are slow, and so is writing part of a sector. So the kernel loads and stores only
// whole words of 4 bytes. It also moves the tile's part of each output row back, to the start of a
// sector. The block loads a few rows above its tile to have those elements, and one more tile at
// the bottom takes what is left over.

#include "05_transpose/lib/tile.cuh"
#include "05_transpose/lib/words.cuh"

namespace course::transposing {

template <class E>
struct RaggedTile {
  static constexpr int kThreads = 256, kPart = sizeof(typename E::Part);
  // The block loads this much of each row. The first word may start up to 3 bytes before the tile.
  static constexpr int kRowBytes = E::kBytes < 4 ? 128 : 256;
  static constexpr int kWidth = (kRowBytes - 4 + kPart) / E::kBytes;
  static constexpr int kHeight = E::kBytes == 1 ? 256 : E::kBytes < 4 ? 128 : 64;
  // A sector of the output can reach back to this many rows above the tile.
  static constexpr int kAbove = (32 - kPart + E::kBytes - 1) / E::kBytes;
};

template <class E>
__global__ void __launch_bounds__(RaggedTile<E>::kThreads)
    by_ragged_rows(const Input in, Byte* __restrict__ out, int rows, int cols) {
  using T = RaggedTile<E>;
  constexpr int kBytes = E::kBytes, kRoom = T::kRowBytes + 8;
  __shared__ __align__(4) Byte bytes[(T::kAbove + T::kHeight) * kRoom];
  const Tile tile = tile_of_block<T::kHeight, T::kWidth>(rows, cols, T::kAbove);
  const int top = max(-T::kAbove, tile.height - rows), bottom = min(T::kHeight, tile.height);
  const int width = min(T::kWidth, tile.width);

  // The tile's rows are as far from whole words apart as the input's, so words map onto words.
  const std::int64_t in_pitch = std::int64_t{cols} * kBytes;
  const int pitch = T::kRowBytes + 4 + static_cast<int>(in_pitch % 4);
  const Byte* corner = in.begin + tile.in * kBytes;
  const int origin = T::kAbove * kRoom + past_multiple_of<4>(corner);

  constexpr int kRowWords = T::kRowBytes / 4, kAtOnce = T::kThreads / kRowWords;
  static_assert(kAtOnce % 4 == 0);  // So all of a thread's rows start equally far into a word.
  const bool inside =
      in.surrounds(corner + top * in_pitch, corner + (bottom - 1) * in_pitch + width * kBytes);
  const int row = top + static_cast<int>(threadIdx.x) / kRowWords, start = origin + row * pitch;
  const int offset = 4 * static_cast<int>(threadIdx.x % kRowWords) - (start & 3);
  if (offset < width * kBytes) {
    in.fetch(&bytes[start + offset], kAtOnce * pitch, corner + row * in_pitch + offset,
             kAtOnce * in_pitch, steps_below(bottom, row, kAtOnce), inside);
  }
  wait_for_fetches();

  // From here on, bytes are counted from the first of the rows above.
  constexpr int kLanes = 16, kBefore = T::kAbove * kBytes;
  const std::size_t out_pitch = std::size_t(rows) * kBytes;
  Byte* run = out + tile.out * kBytes + threadIdx.x / kLanes * out_pitch - kBefore;
  for (int col = threadIdx.x / kLanes; col < width;
       col += T::kThreads / kLanes, run += T::kThreads / kLanes * out_pitch) {
    const int first = kBefore - past_multiple_of<32>(run + kBefore);
    const Byte* column = &bytes[origin - T::kAbove * pitch + col * kBytes];
    store_run<E>(run, max(first, kBefore + top * kBytes),
                 min(first + T::kHeight * kBytes, kBefore + bottom * kBytes), threadIdx.x % kLanes,
                 kLanes, [&](unsigned byte, unsigned element) {
                   return column + (byte + element * (pitch - kBytes));
                 });
  }
}

}  // namespace course::transposing
