#pragma once

// These kernels are for a matrix with a few columns or a few rows. An example is a picture, stored
// either as RGB pixels or as three planes. So we call each index of the long side a *pixel*, and
// each index of the short side a *plane*.
//
// A square tile would be mostly empty. Instead, a block takes a *stretch* of the pixels, with all
// their planes. A *run* is bytes that lie side by side in memory. A stretch is one run when it is
// stored as pixels, and one run in each plane otherwise.

#include "05_transpose/lib/words.cuh"

namespace course::transposing {

// A block has 256 threads, and moves up to 16 KB. The short side is never longer than kMostPlanes.
constexpr int kNarrowThreads = 256, kNarrowBytes = 16384, kMostPlanes = 128;

struct Stretches {
  Stretches(int planes, int pixels, int element_bytes) : planes(planes), pixels(pixels) {
    const int grain = planes <= 32 ? 32 : 4;  // We keep sectors whole if we can, and else words.
    length = kNarrowBytes / element_bytes / planes / grain * grain;
    count = (pixels - 1) / length + 1;
  }

  __device__ std::size_t matrix_start() const {
    return std::size_t{blockIdx.x / count} * planes * pixels;
  }
  __device__ int first() const { return blockIdx.x % count * length; }
  __device__ int my_length() const { return min(length, pixels - first()); }

  int planes, pixels;
  int length, count;  // A stretch has `length` pixels, and a matrix has `count` stretches.
  // This many threads work on one plane together.
  int lanes = planes <= 4 ? 256 : planes <= 8 ? 128 : planes <= 16 ? 32 : 16;
  unsigned per_plane = reciprocal(planes);
};

// A word of padding after every 32 spreads any power-of-two stride over the banks.
__host__ __device__ constexpr unsigned padded(unsigned byte) { return byte + byte / 128 * 4; }

template <class E>
__global__ void __launch_bounds__(kNarrowThreads)
    to_planes(const Input in, Byte* __restrict__ out, const Stretches s) {
  constexpr int kBytes = E::kBytes;
  __shared__ __align__(4) Byte bytes[padded(kNarrowBytes + 8)];
  const int pixel_bytes = s.planes * kBytes, run_bytes = s.my_length() * kBytes;

  const Byte* run = in.begin + (s.matrix_start() + std::size_t(s.first()) * s.planes) * kBytes;
  const int shift = past_multiple_of<4>(run);
  const bool inside = in.surrounds(run, run + run_bytes * s.planes);
  const int at = 4 * static_cast<int>(threadIdx.x), step = 4 * kNarrowThreads;
  in.fetch(&bytes[padded(at)], padded(step), run - shift + at, step,
           steps_below(shift + run_bytes * s.planes, at, step), inside);
  wait_for_fetches();

  out += (s.matrix_start() + s.first()) * kBytes;
  for (int plane = threadIdx.x / s.lanes; plane < s.planes; plane += kNarrowThreads / s.lanes) {
    store_run<E>(
        out + std::size_t(plane) * s.pixels * kBytes, 0, run_bytes, threadIdx.x % s.lanes, s.lanes,
        [&](unsigned byte, unsigned element) {
          return &bytes[padded(shift + plane * kBytes + byte + element * (pixel_bytes - kBytes))];
        });
  }
}

template <class E>
__global__ void __launch_bounds__(kNarrowThreads)
    from_planes(const Input in, Byte* __restrict__ out, const Stretches s) {
  constexpr int kBytes = E::kBytes;
  __shared__ __align__(4) Byte bytes[kNarrowBytes + kMostPlanes * 8 + 4];
  const int run_bytes = s.my_length() * kBytes;

  // The planes are as far from whole words apart here as in the input, so words map onto words.
  const std::size_t in_pitch = std::size_t(s.pixels) * kBytes;
  const int pitch = s.length * kBytes + 4 + static_cast<int>(in_pitch % 4);
  const Byte* corner = in.begin + (s.matrix_start() + s.first()) * kBytes;
  const int origin = past_multiple_of<4>(corner);
  const bool inside = in.surrounds(corner, corner + (s.planes - 1) * in_pitch + run_bytes);
  const int step = 4 * s.lanes, step_bits = __ffs(step) - 1;
  for (int plane = threadIdx.x / s.lanes; plane < s.planes; plane += kNarrowThreads / s.lanes) {
    const int start = origin + plane * pitch,
              offset = 4 * static_cast<int>(threadIdx.x % s.lanes) - (start & 3);
    const int count = (run_bytes - offset + step - 1) >> step_bits;
    in.fetch(&bytes[start + offset], step, corner + plane * in_pitch + offset, step, count, inside);
  }
  wait_for_fetches();

  Byte* run = out + (s.matrix_start() + std::size_t(s.first()) * s.planes) * kBytes;
  store_run<E>(run, 0, run_bytes * s.planes, threadIdx.x, kNarrowThreads,
               [&](unsigned byte, unsigned element) {
                 const unsigned pixel = __umulhi(element, s.per_plane);
                 return &bytes[origin + byte + element * (pitch - kBytes) +
                               pixel * (kBytes - s.planes * pitch)];
               });
}

}  // namespace course::transposing
