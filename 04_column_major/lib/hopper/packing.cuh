#pragma once

// As in chapter 01, step 9 first packs the operands into the order in which it will read them. This
// pass deals with every shape, transpose and alignment, so the kernel only copies whole panels.
//
// A *line* is a row of A, or a column of B. A *panel* has kDepth values of each line of a tile. A
// *quad* is four values of one line, which are stored together as one float4.

#include <algorithm>
#include <cstdint>

#include "04_column_major/lib/hopper/losses.hpp"
#include "04_column_major/lib/split.cuh"

namespace course::hopper {

inline constexpr int kDepth = 32;          // A panel in TF32 goes this far along K.
inline constexpr int kQuads = kDepth / 4;  // Each line of a panel has this many quads.

// Returns which index along K is value t of this quad. Four lanes of a fragment have the same line,
// and lane t of them takes value t of each quad. K may be summed in any order. In this order, a
// lane's values from four quads are neighbours in memory, so the lane can load them at once. The
// four lanes together then load two whole sectors.
__device__ __forceinline__ int place_along_k(int quad, int t) {
  return quad / 4 * 16 + 4 * t + quad % 4;
}

// A's panels hold whole floats, because A passes through registers and is split there.
template <int kLines_>
struct WholePanel {
  static constexpr int kLines = kLines_;
  float4 values[kQuads][kLines];

  __device__ void set(int quad, int line, const float (&four)[4]) {
    values[quad][line] = make_float4(four[0], four[1], four[2], four[3]);
  }
};

// B's panels hold high and low parts, because wgmma reads B straight from shared memory.
template <int kLines_>
struct SplitPanel {
  static constexpr int kLines = kLines_;
  float4 high[kQuads][kLines], low[kQuads][kLines];

  __device__ void set(int quad, int line, const float (&four)[4]) {
    SplitFragment<4> x;
#pragma unroll
    for (int t = 0; t < 4; ++t) x.set(t, four[t]);
    high[quad][line] = make_float4(x.high[0], x.high[1], x.high[2], x.high[3]);
    low[quad][line] = make_float4(x.low[0], x.low[1], x.low[2], x.low[3]);
  }
  __device__ void set(int quad, int line, int t, float value) {
    SplitFragment<1> x;
    x.set(0, value);
    (&high[quad][line].x)[t] = x.high[0];
    (&low[quad][line].x)[t] = x.low[0];
  }
};

struct Operand {
  const float* data;
  std::int64_t ld;
  int lines, k;
  bool lines_are_rows;
};

// A block packs one panel of 32 lines at a time, with a thread for each quad.
constexpr int kPackLines = 32, kPackThreads = kPackLines * kQuads;

// Packs one panel of one group of kPackLines lines. Neighbouring threads, and neighbouring blocks,
// go along the operand's stored rows.
template <class Panel>
__device__ __forceinline__ void fill_group(const Operand& x, Panel* panels, int deep, int groups,
                                           int index) {
  const int panel = x.lines_are_rows ? index % deep : index / groups;
  const int group = x.lines_are_rows ? index / deep : index % groups;
  const int quad = x.lines_are_rows ? threadIdx.x % 8 : threadIdx.x / kPackLines;
  const unsigned line =
      group * kPackLines + (x.lines_are_rows ? threadIdx.x / 8 : threadIdx.x % kPackLines);

  float four[4] = {};
#pragma unroll
  for (int t = 0; t < 4; ++t) {
    const int k = panel * kDepth + place_along_k(quad, t);
    if (line < x.lines && k < x.k) {
      four[t] = x.data[x.lines_are_rows ? line * x.ld + k : k * x.ld + line];
    }
  }
  panels[line / Panel::kLines * deep + panel].set(quad, line % Panel::kLines, four);
}

template <class Panel>
__global__ void __launch_bounds__(kPackThreads)
    fill_panels(Operand x, Panel* panels, int deep, int groups, IfLossy only_if) {
  if (!only_if.holds()) return;
  for (int index = blockIdx.x; index < groups * deep; index += gridDim.x)
    fill_group(x, panels, deep, groups, index);
}

// Packed is an operand in the workspace, as panels[tile][along K], with zeros beyond its edges.
template <class Panel>
struct Packed {
  static constexpr std::size_t kAlignment = 128;

  Packed(int lines, int k) : tiles((lines - 1) / Panel::kLines + 1), deep((k - 1) / kDepth + 1) {}

  std::size_t bytes() const { return sizeof(Panel) * tiles * deep + kAlignment; }

  // Takes bytes() from the start of `workspace`, and returns the rest.
  void* pack(const Operand& x, void* workspace, cudaStream_t stream, IfLossy only_if = {}) {
    const auto start = reinterpret_cast<std::uintptr_t>(workspace);
    panels = reinterpret_cast<Panel*>((start / kAlignment + 1) * kAlignment);
    // As step 10's fallback, this kernel usually has nothing to do. More blocks would only take
    // longer to start.
    constexpr int kIdleBlocks = 2048;
    const int groups = tiles * (Panel::kLines / kPackLines);
    const int blocks = only_if.of ? std::min(groups * deep, kIdleBlocks) : groups * deep;
    fill_panels<<<blocks, kPackThreads, 0, stream>>>(x, panels, deep, groups, only_if);
    return reinterpret_cast<void*>(start + bytes());
  }

  __device__ const Panel& at(int tile, int panel) const { return panels[tile * deep + panel]; }

  int tiles, deep;
  Panel* panels = nullptr;
};

}  // namespace course::hopper
