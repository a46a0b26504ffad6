#pragma once

// Loads that go from an operand, as it lies in memory, straight into a lane's registers.
//
// A warp is 8 *groups* of 4 *members*, as in a fragment of mma. A group takes a few lines, and its
// members share out each line's part of a panel.

#include "04_column_major/lib/hopper/copies.cuh"
#include "04_column_major/lib/hopper/operands.cuh"
#include "04_column_major/lib/hopper/packing.cuh"

namespace course::hopper {

template <int kRun>
__device__ __forceinline__ void load_run(float* to, const float* from) {
  struct alignas(sizeof(float) * kRun) Run {
    float values[kRun];
  };
  const Run run = *reinterpret_cast<const Run*>(from);
#pragma unroll
  for (int i = 0; i < kRun; ++i) to[i] = run.values[i];
}

// Entries that count as 0 are loaded from here. Given a condition on each load instead, the
// compiler waits for the first loads before it starts the rest.
static __device__ __align__(16) float zeros[kLongestRun];

// A's values stay in the lane that loads them. B's go on to shared memory.
enum class Role { kA, kB };

// Loads a lane's share of panel after panel: kValues from each of its lines.
template <class Operand, Role kRole, int kValues>
class Gatherer {
  static constexpr bool kAlongK = Operand::kNeighbours == Neighbours::kAlongK;
  static constexpr int kLines = kRole == Role::kA ? 2 : 4, kDepth = 4 * kValues;
  // Beyond the end of K, B may as well repeat its last values, since they meet zeros in A.
  static constexpr bool kRepeats = kRole == Role::kB && Operand::kIsMatrix;

 public:
  using Values = float[kLines][kValues];

  // A's fragments fix its lanes. For B, neighbouring lanes can always load neighbouring entries.
  static constexpr int kLanesBetweenMembers = kRole == Role::kB && !kAlongK ? 8 : 1;
  static __device__ int member() { return threadIdx.x / kLanesBetweenMembers % 4; }
  static __device__ int group() { return threadIdx.x / (kLanesBetweenMembers == 1 ? 4 : 1) % 8; }

  // Which of the warp's 8 · kLines lines is the lane's line i.
  static __device__ int line(int i) {
    return kRole == Role::kA && kAlongK ? group() + 8 * i : group() * kLines + i;
  }

  __device__ __forceinline__ void aim_at(const Operand& x, int product, int first_line) {
#pragma unroll
    for (int i = 0; i < kLines; ++i) lines_[i] = x.place_of_line(product, first_line + line(i));
  }

  // The longer the operand's runs are, the fewer addresses have to be worked out.
  __device__ __forceinline__ void load(const Operand& x, Values& into, unsigned first_k) {
    const bool is_whole = first_k + kDepth <= x.along_k.count;
    if constexpr (kAlongK) {
      if (x.run >= kDepth && is_whole) return load_long_runs<kDepth>(x, into, first_k);
      if constexpr (!Operand::kIsMatrix) {
        if (x.run >= 16) return load_long_runs<16>(x, into, first_k);
      }
      if (x.run > 1) return load_pieces<1, 4, true>(x, into, first_k);
    } else {
      if constexpr (Operand::kIsMatrix) {
        if (x.run > 1 && is_whole) return load_pieces<kLines, 1, false>(x, into, first_k);
      } else {
        if (x.run >= 8 * kLines) return load_one_run_for_each_k(x, into, first_k);
      }
      if (x.run > 1) return load_pieces<kLines, 1, true>(x, into, first_k);
    }
    load_pieces<1, 1, true>(x, into, first_k);
  }

 private:
  // Each address serves a whole run of one line, which is the same run for the whole warp.
  template <int kRun>
  __device__ __forceinline__ void load_long_runs(const Operand& x, Values& into, unsigned first_k) {
    constexpr int kKept = 16 * 32;
    if (!Operand::kIsMatrix && first_k / kKept != kept_stretch_) {
      kept_stretch_ = first_k / kKept;
      kept_ = x.along_k(kept_stretch_ * kKept + threadIdx.x % 32 * 16);
    }
#pragma unroll
    for (int first = 0; first < kValues; first += kRun / 4) {
      const unsigned k = first_k + place_along_k(first, 0);
      auto step = x.along_k(k);
      if constexpr (!Operand::kIsMatrix) step = Operand::of_lane(kept_, k / 16, true);
#pragma unroll
      for (int i = 0; i < kLines; ++i) {
        const bool exists = (kRun == kDepth || k < x.along_k.count) & x.is_inside(lines_[i], step);
        const float* const entry = x.entry(lines_[i], step) + place_along_k(0, member());
        const float* const from = exists ? entry : zeros;
#pragma unroll
        for (int value = 0; value < kRun / 4; value += 4)
          load_run<4>(&into[i][first + value], from + place_along_k(value, 0));
      }
    }
  }

  // All the warp's lines are in one run. So for each place along K, one lane finds out for all.
  __device__ __forceinline__ void load_one_run_for_each_k(const Operand& x, Values& into,
                                                          unsigned first_k) const {
#pragma unroll
    for (int first = 0; first < kValues; first += 8) {  // These values span 32 places.
      const unsigned k = first_k + place_along_k(first, 0) + threadIdx.x % 32;
      const auto mine = x.along_k(k);
      const unsigned exist =
          __ballot_sync(~0U, (k < x.along_k.count) & x.is_inside(lines_[0], mine));
#pragma unroll
      for (int value = 0; value < 8; ++value) {
        const float* const entry =
            x.entry(lines_[0], Operand::of_lane(mine, place_along_k(value, member()), false));
        const bool exists = (exist >> place_along_k(0, member())) & (1 << place_along_k(value, 0));
        load_piece<kLines, 1>(into, 0, first + value, exists ? entry : zeros);
      }
    }
  }

  // Each address serves kAcross lines, or else kAlong values of one line.
  template <int kAcross, int kAlong, bool kGuarded>
  __device__ __forceinline__ void load_pieces(const Operand& x, Values& into,
                                              unsigned first_k) const {
    decltype(x.along_k(
        0)) mine{};  // Where places are costly, each lane works out one of the next 32.
#pragma unroll
    for (int value = 0; value < kValues; value += kAlong) {
      const unsigned place = place_along_k(value, member());
      unsigned k = first_k + place;
      if (kGuarded && kRepeats) k = min(k, x.along_k.count - kAlong);
      auto step = x.along_k(k);
      if constexpr (!Operand::kIsMatrix) {
        if (value % (8 * kAlong) == 0)
          mine = x.along_k(first_k + place_along_k(value, 0) + threadIdx.x % 32 * kAlong);
        step = Operand::of_lane(mine, place / kAlong % 32, true);
      }
#pragma unroll
      for (int i = 0; i < kLines; i += kAcross) {
        // With && the compiler takes a fifth more instructions, to skip the second test.
        const bool exists = (k < x.along_k.count) & x.is_inside(lines_[i], step);
        const float* const entry = x.entry(lines_[i], step);
        load_piece<kAcross, kAlong>(into, i, value,
                                    exists || !kGuarded || kRepeats ? entry : zeros);
      }
    }
  }

  template <int kAcross, int kAlong>
  static __device__ __forceinline__ void load_piece(Values& into, int first_line, int first_value,
                                                    const float* from) {
    float piece[kAcross * kAlong];
    load_run<kAcross * kAlong>(piece, from);
#pragma unroll
    for (int i = 0; i < kAcross * kAlong; ++i)
      into[first_line + i % kAcross][first_value + i / kAcross] = piece[i];
  }

  decltype(std::declval<Operand>().lines(0)) lines_[kLines];
  // Costly places along K are worked out for a stretch of 32 runs at once, one in each lane.
  decltype(std::declval<Operand>().along_k(0)) kept_{};
  unsigned kept_stretch_ = ~0U;
};

// Asks the L2 for a panel of so many lines of a matrix, so that loading it later will be quick.
// `thread` is one of kThreads that share the work.
template <int kLines, int kDepth, int kThreads, class Operand>
__device__ __forceinline__ void prefetch_panel(const Operand& x, int product, int first_line,
                                               int first_k, int thread) {
  constexpr int kFloats = 32;  // Of a line of the cache.
  constexpr bool kAlongK = Operand::kNeighbours == Neighbours::kAlongK;
  constexpr int kAcross = (kAlongK ? kDepth : kLines) / kFloats;
#pragma unroll 1
  for (int i = thread; i < kLines * kDepth / kFloats; i += kThreads) {
    const int within = i % kAcross * kFloats, among = i / kAcross;
    const int line = first_line + (kAlongK ? among : within),
              k = first_k + (kAlongK ? within : among);
    if (line < x.lines.count && k < x.along_k.count)
      ptx::prefetch_to_l2(x.entry(x.place_of_line(product, line), x.along_k(k)));
  }
}

// One warp of the producer gathers 32 lines of B, which are a *slab*. They go into a stage in
// another order, and each lane of the consumers then has the sums of four neighbouring columns.
inline constexpr int kSlab = 32;
__device__ __forceinline__ int stored_row(int line) {
  return line % 4 * 8 + line / 4 % 4 * 2 + line / 16;
}

// So a lane has four neighbours among each 16 columns. This finds one of them in its sums.
__device__ __forceinline__ int index_of_sum(int row, int sixteen, int column) {
  return sixteen / 2 * 16 + 4 * column + 2 * row + sixteen % 2;
}

}  // namespace course::hopper
