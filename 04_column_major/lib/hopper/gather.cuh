#pragma once

// Loads that go from an operand, as it lies in memory, straight into a lane's registers.
//
// An entry of the operand is found from two places, one for its line and one along K:
//
//   lines(index), along_k(index)     the places; each of the two members also has a `count`
//   is_inside(line, step)            false for an entry that counts as 0
//   entry(line, step)                its address
//   of_lane(step, lane)              a shuffle of a place, if places are costly to work out
//   kRun                             how many neighbours along K one address may serve

#include "04_column_major/lib/divisor.cuh"
#include "04_column_major/lib/hopper/warp_group.cuh"
#include "04_column_major/lib/matrices.cuh"

namespace course::hopper {

// Such an operand for plain matrices, which together span fewer than 2^31 floats.
struct Matrix {
  struct Evenly {
    int count;
    unsigned apart;
    __device__ unsigned operator()(unsigned index) const { return index * apart; }
    __device__ unsigned or_first(unsigned index) const { return index < count ? index * apart : 0; }
  };

  __device__ bool is_inside(unsigned /*line*/, unsigned /*step*/) const { return true; }
  __device__ const float* entry(unsigned line, unsigned step) const { return data + (line + step); }

  // What a product of the batch adds to the places of its lines.
  __device__ unsigned start_of(unsigned product) const {
    const unsigned inner = by_batch.take_from(product);
    return inner * stride + product * outer_stride;
  }

  static constexpr int kRun = 4;
  const float* data;
  Evenly lines, along_k;
  Divisor by_batch;
  unsigned stride, outer_stride;
};

enum class Neighbours { kAlongK, kAcrossLines };  // Which entries lie side by side in memory.

template <class Operand, Neighbours kNeighbours>
struct Gathered : Operand {
  bool wide;  // Whether they come in aligned runs, each wholly inside or outside.
};

template <Neighbours kNeighbours>
Gathered<Matrix, kNeighbours> gathered(const gemm::Matrices<const float>& x, int lines, int k) {
  constexpr bool kRows = kNeighbours == Neighbours::kAlongK;
  const auto ld = static_cast<unsigned>(x.ld);
  return {{x.data,
           {lines, kRows ? ld : 1},
           {k, kRows ? 1 : ld},
           Divisor(x.batch),
           static_cast<unsigned>(x.stride),
           static_cast<unsigned>(x.outer_stride)},
          x.rows_are_aligned() && (kRows ? k : lines) % 4 == 0};
}

// Of each 64 lines, a lane of a group has this one and the next.
__device__ __forceinline__ int first_of_pair() {
  return threadIdx.x / 32 % 4 * 16 + threadIdx.x % 32 / 4 * 2;
}

template <int kRun>
__device__ __forceinline__ void load_run(float* to, const float* from) {
  struct alignas(sizeof(float) * (kRun < 4 ? kRun : 4)) Run {
    float values[kRun];
  };
  const Run run = *reinterpret_cast<const Run*>(from);
#pragma unroll
  for (int i = 0; i < kRun; ++i) to[i] = run.values[i];
}

// Entries that count as 0 are loaded from here. Given a condition on each load instead, the
// compiler waits for the first loads before it starts the rest.
static __device__ __align__(16) float zeros[kQuads];

// A lane's share of a panel of A, as [line][quad].
template <int kPairs>
struct Gathering {
  float values[2 * kPairs][kQuads];
};

template <class Operand, Neighbours kNeighbours, int kPairs>
class Gatherer {
 public:
  __device__ explicit Gatherer(const Gathered<Operand, kNeighbours>& operand) : x_(operand) {}

  // Lines beyond the edge repeat the first, so that they need no guard.
  __device__ __forceinline__ void aim_at(int product, int first_line) {
#pragma unroll
    for (int i = 0; i < 2 * kPairs; ++i) {
      const unsigned line = first_line + i / 2 * 64 + first_of_pair() + i % 2;
      lines_[i] = x_.lines(line < x_.lines.count ? line : 0);
      if constexpr (std::is_same_v<Operand, Matrix>) lines_[i] += x_.start_of(product);
    }
  }

  __device__ __forceinline__ void load(Gathering<kPairs>& into, unsigned first_k) const {
    if (!x_.wide) return load<1, 1>(into, first_k);
    kNeighbours == Neighbours::kAlongK ? load<1, Operand::kRun>(into, first_k)
                                       : load<2, 1>(into, first_k);
  }

 private:
  // Each address serves so many lines, or so many quads.
  template <int kLines, int kRun>
  __device__ __forceinline__ void load(Gathering<kPairs>& into, unsigned first_k) const {
    // Where a lane needs eight costly places along K, the warp works out one in each lane.
    const auto mine = x_.along_k(first_k + threadIdx.x % 32);
#pragma unroll
    for (int quad = 0; quad < kQuads; quad += kRun) {
      const unsigned place = place_along_k(quad, threadIdx.x % 4), k = first_k + place;
      auto step = x_.along_k(k);
      if constexpr (kRun == 1 && !std::is_same_v<Operand, Matrix>)
        step = Operand::of_lane(mine, place);
#pragma unroll
      for (int line = 0; line < 2 * kPairs; line += kLines) {
        // With && the compiler takes a fifth more instructions, to skip the second test.
        const bool exists = (k < x_.along_k.count) & x_.is_inside(lines_[line], step);
        const float* const entry = x_.entry(lines_[line], step);
        float run[kLines * kRun];
        load_run<kLines * kRun>(run, exists ? entry : zeros);
#pragma unroll
        for (int i = 0; i < kLines * kRun; ++i)
          into.values[line + i % kLines][quad + i / kLines] = run[i];
      }
    }
  }

  const Gathered<Operand, kNeighbours>& x_;
  decltype(x_.lines(0)) lines_[2 * kPairs];
};

}  // namespace course::hopper
