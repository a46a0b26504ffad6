#pragma once

// This is the gathering loop's arithmetic in FP16. As in step 10, each float is scaled and split
// into two *halves*, which are FP16 numbers: a high part and a low part. But here only B has a
// first pass. A is scaled and split as it arrives, with new scales for every panel of 64.
//
// FP16 has a small range, so a value can reach the sums in three ways:
//
//   in FP16, in add_halves()   nearly all values
//   in TF32, by mma            a rare value of A that is out of range (outliers.cuh)
//   in TF32, by wgmma          a whole panel, if the first pass has chosen that (packed_b.cuh)

#include "04_column_major/lib/hopper/outliers.cuh"
#include "04_column_major/lib/hopper/pipeline.cuh"
#include "04_column_major/lib/hopper/tile_scheduler.cuh"
#include "04_column_major/lib/hopper/warp_group.cuh"

namespace course::hopper {

template <int kCols>
struct GatheredFp16 {
  static constexpr int kValues = kHalfValues;
  // One thread fills the ring's 4 stages by TMA, so the producer keeps as few registers as it may.
  static constexpr int kFillingWarps = 1, kProducerRegisters = 24;
  using Ring = Pipeline<Slot<kCols>, 4>;

  template <class A, class B>
  static PackedB<kCols> prepare(const A& a, const B& b, const gemm::Plan& plan, void* space,
                                cudaStream_t stream) {
    return pack<kCols>(a, b, plan, space, stream);
  }

  template <int kRows, class A>
  static __device__ __forceinline__ void produce(Ring& ring, const TileScheduler& scheduler,
                                                 const A& /*a*/, const PackedB<kCols>& b,
                                                 int warp) {
    if (warp > 0 || !ptx::elect_one()) return;
    unsigned turn = 0;
    const auto fetch = [&](const Slot<kCols>& from) {
      ring.fill(turn++,
                [&](Slot<kCols>& to, ptx::Mbarrier& full) { ptx::bulk_copy(to, from, full); });
    };
    for (Piece now = scheduler.first(); now.exists(); now = scheduler.after(now)) {
#pragma unroll 1
      for (int panel = 0; panel < now.panels; ++panel) {
        const Slot<kCols>* slots =
            b.at(now.product, now.across, now.first_k / (4 * kValues) + panel);
        const bool in_tf32 = slots[0].unscale == 0;
        fetch(slots[0]);
        if (in_tf32) fetch(slots[1]);
      }
    }
  }

  template <class Rows>
  static __device__ __forceinline__ void add_panel(float* sums, float (&part)[kCols / 2], Rows& a,
                                                   Ring& ring, unsigned& turn) {
    const Slot<kCols>& b = ring.consumer_wait(turn);
    const float unscale = b.unscale;
    // A panel in TF32 takes two stages, each 32 deep. All the lanes read the same `unscale`, but
    // only the vote tells the compiler so.
    if (__any_sync(~0U, unscale == 0)) {
      const auto half = [&](int first) {
        return FragmentsOfA([&](int row, int quad) { return a.values[row][first + quad]; });
      };
      add_product(sums, part, half(0), b.tf32, [] {});
      ring.consumer_release(turn++);
      add_product(sums, part, half(kQuads), ring.consumer_wait(turn).tf32, [&] { a.load_next(); });
    } else {
      add_halves(sums, part, a, b, unscale);
    }
    ring.consumer_release(turn++);
  }

 private:
  static constexpr int kSteps = kValues / 4;  // One wgmma goes 16 along K.
  // A narrow tile has more warps, and so fewer registers for each. They are too few to hold the
  // next panel of A while the tensor cores still read this one.
  static constexpr bool kLoadsEarly = kCols > 64;

  template <class Rows>
  static __device__ __forceinline__ void add_halves(float* sums, float (&part)[kCols / 2], Rows& a,
                                                    const Slot<kCols>& b, float unscale) {
    TwoRows& values = a.values;
    LineScales scales(values);
    const std::uint64_t outliers = leave_out_outliers(values, scales);

    // The three products are low · b_high, lowered · b_low and high · b_high. The first pass has
    // multiplied B's low parts by kLowScale. To cancel that, `lowered` is A's high part divided by
    // kLowScale.
    unsigned high[kSteps][4], low[kSteps][4], lowered[kSteps][4];
    const auto bits = [](const __half2& two) { return reinterpret_cast<const unsigned&>(two); };
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const float *x = &values[i % 2][4 * step + i / 2 * 2], scale = scales.scale(i % 2);
        const SplitNeighbours two({x[0] * scale, x[1] * scale});
        high[step][i] = bits(two.high);
        low[step][i] = bits(two.low);
        lowered[step][i] = bits(__hmul2(two.high, __float2half2_rn(1 / kLowScale)));
      }
      ptx::fence_operands(high[step]);
      ptx::fence_operands(low[step]);
      ptx::fence_operands(lowered[step]);
    }

    const ptx::MatrixDescriptor first = ptx::descriptor_no_swizzle(b.fp16.high);
    const auto b_high = [&](int step) { return first.after(2 * step * sizeof(b.fp16.high[0])); };
    const auto b_low = [&](int step) { return b_high(step).after(sizeof(b.fp16.high)); };
    ptx::wgmma_fence();
#pragma unroll
    // The small terms go first, while `part` is still small enough to keep their bits.
    for (int step = 0; step < kSteps; ++step) {
      ptx::wgmma_fp16(part, low[step], b_high(step), step > 0);
      ptx::wgmma_fp16(part, lowered[step], b_low(step), true);
    }
#pragma unroll
    for (int step = 0; step < kSteps; ++step) ptx::wgmma_fp16(part, high[step], b_high(step), true);
    ptx::wgmma_commit_group();
    if (kLoadsEarly) a.load_next();
    ptx::wgmma_wait_group<0>(part);
    if (!kLoadsEarly) a.load_next();

#pragma unroll
    for (int i = 0; i < kCols / 2; ++i)  // Here, sums are rounded to nearest.
      sums[i] = fmaf(part[i], scales.unscale(i / 2 % 2) * unscale, sums[i]);
    add_outliers(
        sums, outliers, [&](int row, int place) { return a.reload(row, place); }, b);
  }
};

}  // namespace course::hopper
