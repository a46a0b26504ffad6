#pragma once

// Patches makes the lowered matrix an operand of chapter 04's loops, without ever storing it.
//
// The entry for one patch and one tap is the input at the patch's corner plus the tap's offset. So
// each of the two indices is turned into a Position by itself, and an entry costs only an addition.

#include <cstdint>

#include "04_column_major/shared/main_loop.cuh"
#include "06_im2col_conv/lib/strides.hpp"

namespace course::conv {

using course::Divisor;

// A Position is a place in the input: an offset in floats, a row and a column. The numbers are
// unsigned, so a negative row or column wraps round to a huge one. One comparison then finds the
// padding on both sides.
struct __align__(16) Position {
  unsigned offset, y, x;
};

template <bool kWhole>
__device__ __forceinline__ Position from_lane(const Position& position, int lane) {
  const auto take = [&](unsigned value) { return __shfl_sync(~0U, value, lane); };
  return {take(position.offset), kWhole ? take(position.y) : 0, kWhole ? take(position.x) : 0};
}

// Corners gives the top left corner of each patch, in the order n, p, q.
struct Corners {
  Corners(const ConvShape& z, Layout layout) : Corners(z, layout, z.p(), z.q()) {}
  Corners(const ConvShape& z, Layout layout, int p, int q)
      : z(z), in(layout, z.c, z.h, z.w), count(z.n * p * q), by_p(p), by_q(q) {}

  __device__ Position at(unsigned n, unsigned p, unsigned q) const {
    const unsigned y = p * z.stride_h - z.pad_h, x = q * z.stride_w - z.pad_w;
    return {n * in.outer + y * in.row + x * in.col, y, x};
  }
  __device__ Position operator()(unsigned index) const {
    const unsigned q = by_q.divmod(index), p = by_p.divmod(index);
    return at(index, p, q);
  }

  ConvShape z;
  Strides in;
  int count;
  Divisor by_p, by_q;
};

// Taps gives the step from a corner to each tap, in the order in which a filter stores the taps.
struct Taps {
  Taps(const ConvShape& z, Layout layout)
      : in(layout, z.c, z.h, z.w),
        count(z.taps()),
        dilation_h(z.dilation_h),
        dilation_w(z.dilation_w),
        by_c(layout == Layout::kNhwc ? z.c : 1),
        by_r(z.r),
        by_s(z.s) {}

  __device__ Position operator()(unsigned index) const {
    const unsigned last = by_c.divmod(index), s = by_s.divmod(index), r = by_r.divmod(index);
    const unsigned c = index + last;  // The layout makes one of these two terms 0.
    const unsigned y = r * dilation_h, x = s * dilation_w;
    return {c * in.channel + y * in.row + x * in.col, y, x};
  }

  Strides in;
  int count, dilation_h, dilation_w;
  Divisor by_c, by_r, by_s;
};

// Either Corners or Taps can be the operand's lines. The other then runs along K.
template <class Lines, class AlongK>
struct Patches {
  Patches(const ConvShape& z, Layout layout, const float* in)
      : Patches(z, layout, in, Lines(z, layout), z.pad_h > 0 || z.pad_w > 0) {}
  Patches(const ConvShape& z, Layout layout, const float* in, const Lines& lines, bool padded)
      : in(in), h(z.h), w(z.w), padded(padded), lines(lines), along_k(z, layout) {}

  __device__ bool is_inside(const Position& line, const Position& step) const {
    return (line.y + step.y < h) & (line.x + step.x < w);
  }
  __device__ const float* entry(const Position& line, const Position& step) const {
    return in + (line.offset + step.offset);
  }
  // Returns another lane's step. Only is_inside() needs the `whole` of it, with y and x.
  static __device__ Position of_lane(const Position& step, int lane, bool whole) {
    return whole ? from_lane<true>(step, lane) : from_lane<false>(step, lane);
  }

  static constexpr int kHeadStart = 2;  // The products then hide some of the Loader's arithmetic.
  const float* in;
  unsigned h, w;
  bool padded;
  Lines lines;
  AlongK along_k;

  template <int kLines, int kThreads>
  class Loader {
   public:
    __device__ Loader(const Patches& operand, int /*product*/, int first_line, int first_k)
        : operand_(operand), next_k_(first_k + threadIdx.x % 16) {
      for (int line = threadIdx.x; line < kLines; line += kThreads) {
        positions()[line] = operand.lines(min(first_line + line, operand.lines.count - 1));
      }
      __syncthreads();  // Each thread uses the positions of several lines.
    }

    __device__ void load(gemm::SharedTile<kLines>& tile, int zeros) {
      operand_.padded ? load<true>(tile, zeros) : load<false>(tile, zeros);
      next_k_ += gemm::kDepth;
    }

   private:
    // The lines' positions are kept in shared memory, because the main loop has no registers to
    // spare.
    static __device__ Position* positions() {
      __shared__ Position of_lines[kLines];
      return of_lines;
    }

    template <bool kPadded>
    __device__ void load(gemm::SharedTile<kLines>& tile, int zeros) const {
      const int x = threadIdx.x % 8, y = threadIdx.x / 8;
      // A lane needs two steps along K. It works out one, and the lane 8 away has the other.
      const Position mine = operand_.along_k(next_k_);
      const Position steps[] = {from_lane<kPadded>(mine, x), from_lane<kPadded>(mine, x + 8)};
#pragma unroll
      for (int pass = 0; pass < kLines; pass += kThreads / 8) {
        const Position position = positions()[pass + y];
#pragma unroll
        for (int i = 0; i < 2; ++i) {
          const bool inside = !kPadded || operand_.is_inside(position, steps[i]);
          ptx::copy_or_zero(tile[x + 8 * i][pass + y], operand_.entry(position, steps[i]),
                            inside && x + 8 * i >= zeros);
        }
      }
    }

    const Patches& operand_;
    unsigned next_k_;
  };
};

}  // namespace course::conv
