#pragma once

// To *gather* is to load from an operand as it lies in memory, straight into a lane's registers.
// operands.cuh defines line, place and run.
//
// A *panel* is the part of a tile's lines that one round of the loop multiplies: 32 entries of each
// line in TF32, or 64 in FP16. A warp is 8 *groups* of 4 *members*, as in a fragment of mma. Each
// group takes 2 lines of A, or 4 lines of B. Its members divide each line like this:
//
//   index along K    0-3  4-7  8-11  12-15   16-19  20-23  24-27  28-31  ...
//   member            0    1     2      3       0      1      2      3
//   its values       0-3  0-3   0-3    0-3     4-7    4-7    4-7    4-7
//
// place_along_k(value, member) in packing.cuh turns the last two rows into the first.

#include "04_column_major/lib/hopper/copies.cuh"
#include "04_column_major/lib/hopper/operands.cuh"
#include "04_column_major/lib/hopper/packing.cuh"

namespace course::hopper {

// Loads kRun neighbouring floats with one instruction.
template <int kRun>
__device__ __forceinline__ void load_run(float* to, const float* from) {
  struct alignas(sizeof(float) * kRun) Run {
    float values[kRun];
  };
  const Run run = *reinterpret_cast<const Run*>(from);
#pragma unroll
  for (int i = 0; i < kRun; ++i) to[i] = run.values[i];
}

// A lane loads from here when an entry counts as 0. A condition on each load would be slower,
// because the compiler would then wait for the first loads before it starts the others.
static __device__ __align__(16) float zeros[kLongestRun];

// A's values stay in the lane that loads them. B's values go on to shared memory, or to the
// workspace.
enum class Role { kA, kB };

// A Gatherer loads one lane's part of each panel: kValues from each of the lane's lines. Call
// aim_at() once for a tile, and then load() for each panel. All 32 lanes must call together.
template <class Operand, Role kRole, int kValues>
class Gatherer {
  static constexpr bool kAlongK = Operand::kNeighbours == Neighbours::kAlongK;
  static constexpr int kLines = kRole == Role::kA ? 2 : 4, kDepth = 4 * kValues;
  // Beyond the end of K, A's values are zeros. So B may repeat its last values there, which is
  // cheaper than a guard.
  static constexpr bool kRepeats = kRole == Role::kB && Operand::kIsMatrix;

 public:
  using Values = float[kLines][kValues];

  // wgmma decides which lane must hold each value of A. For B we are free to choose, so we let
  // neighbouring lanes load neighbouring entries.
  static constexpr int kLanesBetweenMembers = kRole == Role::kB && !kAlongK ? 8 : 1;
  static __device__ int member() { return threadIdx.x / kLanesBetweenMembers % 4; }
  static __device__ int group() { return threadIdx.x / (kLanesBetweenMembers == 1 ? 4 : 1) % 8; }

  // Returns which of the warp's 8 · kLines lines is this lane's line i.
  static __device__ int line(int i) {
    return kRole == Role::kA && kAlongK ? group() + 8 * i : group() * kLines + i;
  }

  // Works out the places of the lane's lines. The warp's lines start at `first_line`.
  __device__ __forceinline__ void aim_at(const Operand& x, int product, int first_line) {
#pragma unroll
    for (int i = 0; i < kLines; ++i) lines_[i] = x.place_of_line(product, first_line + line(i));
  }

  // Loads the panel that starts at `first_k`. Every branch gives the same values. A branch for
  // longer runs works out fewer addresses, so the first branch that fits is the fastest.
  __device__ __forceinline__ void load(const Operand& x, Values& into, unsigned first_k) {
    const bool is_whole = first_k + kDepth <= x.along_k.count;
    if constexpr (kAlongK) {
      if (x.run >= kDepth && is_whole) return load_long_runs<kDepth>(x, into, first_k);
      if constexpr (!Operand::kIsMatrix) {
        if (x.run >= 16) return load_long_runs<16>(x, into, first_k);
      }
      if (x.run > 1) return load_short_runs<1, 4, true>(x, into, first_k);
    } else {
      if constexpr (Operand::kIsMatrix) {
        if (x.run > 1 && is_whole) return load_short_runs<kLines, 1, false>(x, into, first_k);
      } else {
        if (x.run >= 8 * kLines) return load_one_run_for_each_k(x, into, first_k);
      }
      if (x.run > 1) return load_short_runs<kLines, 1, true>(x, into, first_k);
    }
    load_short_runs<1, 1, true>(x, into, first_k);
  }

 private:
  // This is for runs of kRun along K. One address serves all of the lane's values in a run.
  template <int kRun>
  __device__ __forceinline__ void load_long_runs(const Operand& x, Values& into, unsigned first_k) {
    // The warp keeps the places of 512 indices along K: each lane has the place that starts one 16.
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

  // This is for runs across the lines, so long that all of the warp's lines lie in one. For each
  // index along K, the lines are then all inside or all outside. One lane tests that index, and a
  // ballot tells the others.
  __device__ __forceinline__ void load_one_run_for_each_k(const Operand& x, Values& into,
                                                          unsigned first_k) const {
#pragma unroll
    for (int first = 0; first < kValues; first += 8) {  // Eight values span 32 indices.
      const unsigned k = first_k + place_along_k(first, 0) + threadIdx.x % 32;
      const auto mine = x.along_k(k);
      const unsigned exist =
          __ballot_sync(~0U, (k < x.along_k.count) & x.is_inside(lines_[0], mine));
#pragma unroll
      for (int value = 0; value < 8; ++value) {
        const float* const entry =
            x.entry(lines_[0], Operand::of_lane(mine, place_along_k(value, member()), false));
        const bool exists = (exist >> place_along_k(0, member())) & (1 << place_along_k(value, 0));
        load_short_run<kLines, 1>(into, 0, first + value, exists ? entry : zeros);
      }
    }
  }

  // This is for all other operands. One load brings a value of each of kAcross lines, or else
  // kAlong values of one line. Without kGuarded, every entry must exist.
  template <int kAcross, int kAlong, bool kGuarded>
  __device__ __forceinline__ void load_short_runs(const Operand& x, Values& into,
                                                  unsigned first_k) const {
    // A convolution's places are costly. So each lane works out one of the next 32, and the lanes
    // exchange them by shuffles.
    decltype(x.along_k(0)) mine{};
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
        // With && in place of &, the compiler would take a fifth more instructions.
        const bool exists = (k < x.along_k.count) & x.is_inside(lines_[i], step);
        const float* const entry = x.entry(lines_[i], step);
        load_short_run<kAcross, kAlong>(into, i, value,
                                        exists || !kGuarded || kRepeats ? entry : zeros);
      }
    }
  }

  template <int kAcross, int kAlong>
  static __device__ __forceinline__ void load_short_run(Values& into, int first_line,
                                                        int first_value, const float* from) {
    float loaded[kAcross * kAlong];
    load_run<kAcross * kAlong>(loaded, from);
#pragma unroll
    for (int i = 0; i < kAcross * kAlong; ++i)
      into[first_line + i % kAcross][first_value + i / kAcross] = loaded[i];
  }

  decltype(std::declval<Operand>().lines(0)) lines_[kLines];
  // load_long_runs() keeps this lane's place here, with the number of the 512 that it belongs to.
  decltype(std::declval<Operand>().along_k(0)) kept_{};
  unsigned kept_stretch_ = ~0U;
};

// Asks the L2 cache for one panel of kLines lines of a matrix, so that a later load is quick.
// kThreads threads call this, and `thread` numbers them.
template <int kLines, int kDepth, int kThreads, class Operand>
__device__ __forceinline__ void prefetch_panel(const Operand& x, int product, int first_line,
                                               int first_k, int thread) {
  constexpr int kFloats = 32;  // One prefetch brings 128 bytes.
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

// A *slab* is the 32 lines of B that one warp gathers.
inline constexpr int kSlab = 32;
// Returns the row of shared memory in which a slab's line is stored. wgmma gives each lane the sums
// of rows 2t and 2t + 1 of every 8, where t is its member. In this order, those rows are four
// neighbouring columns of C in every 16, which the lane can store as one float4.
__device__ __forceinline__ int stored_row(int line) {
  return line % 4 * 8 + line / 4 % 4 * 2 + line / 16;
}

// This undoes stored_row(). It returns the index in a lane's sums for its `row` (0 or 1), and for
// its `column` (0 to 3) among the tile's columns from 16 · `sixteen` on.
__device__ __forceinline__ int index_of_sum(int row, int sixteen, int column) {
  return sixteen / 2 * 16 + 4 * column + 2 * row + sixteen % 2;
}

}  // namespace course::hopper
