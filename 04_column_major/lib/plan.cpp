#include "04_column_major/lib/plan.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <limits>

#include "04_column_major/lib/tiles.hpp"
#include "common/device/check.hpp"

namespace course::gemm {
namespace {

static_assert(GpuTuning::kTileShapes == std::tuple_size_v<Tiles>);

template <class Tile>
int resident(Math math) {
  return math == Math::kFp32 ? Tile::kResident : Tile::kSplitResident;
}

// Estimates a plan's time in clock cycles. The constants are fitted to an H100's times for some
// forty shapes, each with every tile and many splits. The estimate only has to put the plans in the
// right order.
template <class Tile>
double cycles(const Plan& plan, int processors) {
  // The loop of each of the Tiles reaches this fraction of the peak rate.
  constexpr std::array kShareOfPeak = {0.875, 0.847, 0.872, 0.754, 0.72, 0.544};
  constexpr double kLanes = 128;       // A multiprocessor does this many multiply-adds in a cycle.
  constexpr double kEndsInDepth = 30;  // A block's start and end cost as much as this much K.
  constexpr double kIdleWarps = 2;     // Each round of blocks wastes the time of this many warps.
  // The kernel that adds the slices takes kJoinCycles to start. Each multiprocessor then reads
  // partial sums at kJoinBytesPerCycle.
  constexpr double kJoinCycles = 2500, kJoinBytesPerCycle = 13;

  // Tensor cores make the loop kSplitGain times as fast, but they lengthen a block's start and end.
  constexpr double kSplitGain = 1.15, kSplitEndsInDepth = 50;

  const bool split = plan.math == Math::kSplitTf32;
  const double depth =
      split ? plan.slice / kSplitGain + kSplitEndsInDepth : plan.slice + kEndsInDepth;
  const double block = Tile::kRows * Tile::kCols * depth / kLanes / kShareOfPeak.at(plan.tile);
  const int blocks = ceil_div(plan.blocks(), processors);  // The busiest multiprocessor runs these.
  const double idle =
      ceil_div(blocks, resident<Tile>(plan.math)) * kIdleWarps * 32 / Tile::kThreads;
  const double join =
      kJoinCycles + static_cast<double>(plan.workspace_bytes()) / processors / kJoinBytesPerCycle;
  return (blocks + idle) * block + (plan.splits > 1 ? join : 0);
}

// A very small product spends most of its time being launched. Tensor cores could not even win back
// the time that the host would need to plan for them. So Math::kSplit stays in FP32 there.
bool is_too_small(Math math, int m, int n, double depth, const GpuTuning& tuning) {
  constexpr double kFewest = 1 << 26;  // These multiply-adds are a product of about 400 cubed.
  constexpr int kSmallestTile = 32;    // A narrower C takes as long as one of this side.
  const double multiply_adds = depth * std::max(m, kSmallestTile) * std::max(n, kSmallestTile);
  return math == Math::kSplit && multiply_adds < kFewest && tuning.tile < 0 && !tuning.wgmma;
}

}  // namespace

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0, value = 0;
  check(cudaGetDevice(&device), "asking for the device");
  check(cudaDeviceGetAttribute(&value, attribute, device), "asking about the device");
  return value;
}

bool may_take_wgmma(Math math, const Plan& rival, const GpuTuning& tuning, int shortest_k) {
  if (is_too_small(math, rival.m, rival.n, 1.0 * rival.k * rival.products, tuning)) return false;
  return math != Math::kFp32 && rival.k >= shortest_k && tensor_cores() == TensorCores::kWgmma &&
         tuning.wgmma.value_or(tuning.tile < 0 && tuning.splits == 0);
}

std::size_t Plan::workspace_bytes() const {
  if (splits == 1) return 0;
  // Each row is rounded up to whole float4s. One extra float4 leaves room to align the first.
  return (std::size_t{1} * splits * products * m * ceil_div(n, 4) + 1) * sizeof(float4);
}

Plan make_plan(int m, int n, int k, std::int64_t products, const GpuTuning& tuning, Math math) {
  if (tuning.tile < -1 || tuning.tile >= GpuTuning::kTileShapes) {
    throw BadArgument("tuning.tile", "names no tile shape");
  }
  if (tuning.splits < 0) throw BadArgument("tuning.splits", "is negative");
  const int processors = device_attribute(cudaDevAttrMultiProcessorCount);
  if (is_too_small(math, m, n, k * static_cast<double>(products), tuning)) math = Math::kFp32;
  if (math == Math::kSplit && tuning.tile < 0) {
    return std::ranges::min(make_plan(m, n, k, products, tuning, Math::kFp32),
                            make_plan(m, n, k, products, tuning, Math::kSplitTf32), {},
                            &Plan::cycles);
  }
  const bool splits_floats =
      math != Math::kFp32 && k >= kShortestSplit && tensor_cores() != TensorCores::kNone;
  math = splits_floats ? Math::kSplitTf32 : Math::kFp32;
  // Where wgmma is asked for, the tile is one of Hopper's.
  const int asked_tile = splits_floats && tuning.wgmma.value_or(false) ? -1 : tuning.tile;

  Plan best{};
  double least = std::numeric_limits<double>::infinity();
  for (int index = 0; index < GpuTuning::kTileShapes; ++index) {
    if (asked_tile >= 0 && asked_tile != index) continue;
    with_tile(index, [&]<class Tile>(Tile) {
      if (resident<Tile>(math) == 0) {
        if (asked_tile < 0) return;
        throw BadArgument("tuning.tile", "names a shape that tensor cores do not have");
      }
      const int down = ceil_div(m, Tile::kRows), across = ceil_div(n, Tile::kCols);
      const double tiles = 1.0 * down * across * static_cast<double>(products);
      const auto consider = [&](int wanted) {
        const int slice = static_cast<int>(std::min<std::int64_t>(
            k, std::int64_t{ceil_div(ceil_div(k, wanted), kDepth)} * kDepth));
        const int splits = ceil_div(k, slice);
        if (tiles * splits > INT_MAX) return;
        const Plan plan{m,      n,     k,   static_cast<int>(products), index, down, across,
                        splits, slice, math};
        if (tuning.splits == 0 && plan.workspace_bytes() > tuning.most_workspace_bytes) return;
        const double time = cycles<Tile>(plan, processors);
        if (time < least) {
          least = time;
          best = plan;
        }
      };
      if (tuning.splits > 0) return consider(tuning.splits);
      for (const int splits : {1, 2, 3}) consider(splits);
      // The only other splits worth trying give each multiprocessor exactly 1, 2 ... blocks.
      for (int blocks = 1; blocks <= 2 * resident<Tile>(math); ++blocks) {
        const int splits = static_cast<int>(blocks * processors / tiles);
        if (splits > 3) consider(splits);
      }
    });
  }
  if (best.splits == 0) throw BadArgument("batch.count", "is too large for one launch");
  best.cycles = least;
  return best;
}

}  // namespace course::gemm
