#pragma once

// This is the first pass for gathered_fp16.cuh. It splits B, and stores each panel in the workspace
// in the order that wgmma reads. B is usually the smaller operand, so the pass is short.
//
// The pass also decides for each panel whether FP16 has enough range. If not, it stores that panel
// in TF32.

#include "04_column_major/lib/gathered_schedule.hpp"
#include "04_column_major/lib/hopper/launch.cuh"
#include "04_column_major/lib/hopper/line_scales.cuh"
#include "04_column_major/lib/hopper/split_neighbours.cuh"

namespace course::hopper {

// A low part is about 2^11 times smaller than its high part, so it would be the first to fall out
// of FP16's range. We multiply B's low parts by this to prevent that. Two halves then keep 22 bits
// of every value down to 2^-29 of the largest. That range is wide enough for one scale to serve all
// the lines of a panel.
inline constexpr float kLowScale = 0x1p11F;

// A *slot* is what one bulk copy brings into one stage. A panel, 64 deep, takes one slot in FP16,
// and two slots in TF32.
template <int kCols>
struct alignas(128) Slot {
  struct Halves {
    // The indices are [chunk][row][member]. A *chunk* is 16 bytes of one line: two halves from each
    // member. The row is the line's stored_row().
    __half2 high[8][kCols][4], low[8][kCols][4];
  };
  union {
    Halves fp16;
    SplitPanel<kCols> tf32;
  };
  float unscale;  // This factor undoes the scaling. The value 0 marks a panel in TF32.
};

template <int kCols>
struct PackedB {
  static_assert(2 * sizeof(Slot<kCols>) == packed_panel_bytes(kCols));

  // Returns a panel's first slot. Every panel has room for two. If K is split, the last slice may
  // ask for panels beyond the end of K. A has zeros there, so we can return the last panel again.
  __device__ Slot<kCols>* at(int product, int tile, int panel) const {
    return slots + 2 * ((std::int64_t{product} * tiles + tile) * panels + min(panel, panels - 1));
  }

  Slot<kCols>* slots;
  int tiles, panels;
};

inline constexpr int kSamplingWarps = 4;  // Each of these warps looks at 16 rows of A.

// Returns whether this lane finds an outlier in a sample of 16 neighbouring rows of A, in the panel
// that starts at `first_k`. The number `sample` chooses the rows.
template <class A>
__device__ __forceinline__ bool sample_has_outliers(const A& a, int product, int first_k,
                                                    int sample) {
  // This is 2^32 divided by the golden ratio. Its multiples spread evenly over all 32-bit numbers.
  constexpr unsigned kGoldenRatio = 0x9E37'79B9;
  Gatherer<A, Role::kA, kHalfValues> gatherer;
  gatherer.aim_at(a, product, __umulhi(sample * kGoldenRatio, a.lines.count) / 16 * 16);
  TwoRows values;
  gatherer.load(a, values, first_k);
  return LineScales(values).has_outliers();
}

// A block packs one panel of one tile. It has a warp for each slab of B, and kSamplingWarps more
// that look at A. Each outlier in A slows the FP16 product down. If so small a sample has one, they
// are probably common, and so that panel is stored in TF32 too.
template <int kCols, class A, class B>
__global__ void __launch_bounds__(kCols + 32 * kSamplingWarps)
    pack_b(const __grid_constant__ A a, const __grid_constant__ B b, const PackedB<kCols> out) {
  using Gatherer = hopper::Gatherer<B, Role::kB, kHalfValues>;
  constexpr int kSlabs = kCols / kSlab;
  __shared__ unsigned largest_of_slab[kSlabs];
  const int panel = blockIdx.x % out.panels, tile = blockIdx.x / out.panels % out.tiles;
  const int product = blockIdx.x / out.panels / out.tiles, first_k = panel * 4 * kHalfValues;
  const int warp = ptx::uniform(threadIdx.x / 32);
  ptx::griddepcontrol_wait();

  typename Gatherer::Values values;
  // These are the bits of absolute values. We subtract 1 for the smallest, so that 0 wraps round.
  unsigned largest = 0, smallest = ~0U;
  bool needs_tf32 = false;
  if (warp < kSlabs) {
    Gatherer gatherer;
    gatherer.aim_at(b, product, tile * kCols + warp * kSlab);
    gatherer.load(b, values, first_k);
#pragma unroll
    for (int i = 0; i < 4 * kHalfValues; ++i) {
      const unsigned size = __float_as_uint(values[i % 4][i / 4]) & 0x7FFF'FFFF;
      largest = max(largest, size);
      smallest = min(smallest, size - 1);
    }
    largest = __reduce_max_sync(~0U, largest);
    if (threadIdx.x % 32 == 0) largest_of_slab[warp] = largest;
  } else {
    needs_tf32 = sample_has_outliers(a, product, first_k, blockIdx.x * kSamplingWarps + warp);
  }
  __syncthreads();  // Every warp has stored the largest value of its slab.

  for (const unsigned of_slab : largest_of_slab) largest = max(largest, of_slab);
  // A value just under a power of two would be scaled to almost 2^16, and round to infinity in
  // FP16. Adding kRoundUp to its bits carries it into the next exponent. kBias is the bias of a
  // float's exponent, and kLowScale explains kKeptBelowTop.
  constexpr unsigned kRoundUp = 0x8000, kBias = 127, kKeptBelowTop = 29;
  const int exponent = max(static_cast<int>(((largest + kRoundUp) >> 23) - kBias), -kMostExponent);
  needs_tf32 |= exponent > kMostExponent || smallest < (exponent + kBias - kKeptBelowTop) << 23;
  needs_tf32 = __syncthreads_or(needs_tf32);
  if (warp >= kSlabs) return;

  Slot<kCols>* const slots = out.at(product, tile, panel);
  const float scale = ldexpf(1, kTopExponent - exponent);
  if (threadIdx.x == 0) slots[0].unscale = needs_tf32 ? 0 : 1 / scale;
  const int member = Gatherer::member();
#pragma unroll
  for (int line = 0; line < 4; ++line) {
    const int row = warp * kSlab + stored_row(Gatherer::line(0)) + stored_row(line);
    const float* const x = values[line];
    if (needs_tf32) {
#pragma unroll
      for (int i = 0; i < kHalfValues; ++i)
        slots[i / kQuads].tf32.set(i % kQuads, row, member, x[i]);
    } else {
#pragma unroll
      for (int chunk = 0; chunk < 8; ++chunk) {
        const SplitNeighbours two({x[2 * chunk] * scale, x[2 * chunk + 1] * scale}, kLowScale);
        slots[0].fp16.high[chunk][row][member] = two.high;
        slots[0].fp16.low[chunk][row][member] = two.low;
      }
    }
  }
}

// Launches the first pass. `space` must have schedule.packed_bytes.
template <int kCols, class A, class B>
PackedB<kCols> pack(const A& a, const B& b, const gemm::Plan& plan, void* space,
                    cudaStream_t stream) {
  const PackedB<kCols> packed{gemm::aligned<Slot<kCols>>(space), plan.across,
                              gemm::ceil_div(plan.k, 4 * kHalfValues)};
  const Grid grid{dim3(plan.products * packed.tiles * packed.panels), kCols + 32 * kSamplingWarps};
  launch_dependent(pack_b<kCols, A, B>, grid, stream, a, b, packed);
  return packed;
}

template <int kCols, class A, class First, class Second>
PackedB<kCols> pack(const A& a, const OneOf<First, Second>& b, const gemm::Plan& plan, void* space,
                    cudaStream_t stream) {
  return b.is_first ? pack<kCols>(a, b.first, plan, space, stream)
                    : pack<kCols>(a, b.second, plan, space, stream);
}

}  // namespace course::hopper
