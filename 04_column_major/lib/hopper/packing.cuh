#pragma once

// As in chapter 01, the operands are first packed into the order in which they will be read. Every
// shape, transpose and alignment is dealt with here, once, and the main loop copies whole panels.

#include <algorithm>
#include <cstdint>

#include "04_column_major/lib/hopper/losses.hpp"
#include "04_column_major/lib/split.cuh"

namespace course::hopper {

inline constexpr int kDepth = 32;          // Of a panel in TF32, along K.
inline constexpr int kQuads = kDepth / 4;  // Of a panel, for each line.

// Of each quad, lane t of a fragment takes member t. K may be summed in any order, and in this one
// a lane loads four neighbours at once, and the four lanes that share a line two whole sectors.
__device__ __forceinline__ int place_along_k(int quad, int t) {
  return quad / 4 * 16 + 4 * t + quad % 4;
}

// For A, which passes through registers and is split there.
template <int kLines_>
struct WholePanel {
  static constexpr int kLines = kLines_;
  float4 values[kQuads][kLines];

  __device__ void set(int quad, int line, const float (&four)[4]) {
    values[quad][line] = make_float4(four[0], four[1], four[2], four[3]);
  }
};

// For B, which wgmma reads where it lies.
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

constexpr int kPackLines = 32, kPackThreads = kPackLines * kQuads;

// Neighbouring threads, and neighbouring pieces of work, go along the operand's stored rows.
template <class Panel>
__device__ __forceinline__ void fill_piece(const Operand& x, Panel* panels, int deep, int groups,
                                           int piece) {
  const int panel = x.lines_are_rows ? piece % deep : piece / groups;
  const int group = x.lines_are_rows ? piece / deep : piece % groups;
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
  for (int piece = blockIdx.x; piece < groups * deep; piece += gridDim.x)
    fill_piece(x, panels, deep, groups, piece);
}

// An operand in the workspace, as panels[tile][along K], with zeros beyond its edges.
template <class Panel>
struct Packed {
  static constexpr std::size_t kAlignment = 128;

  Packed(int lines, int k) : tiles((lines - 1) / Panel::kLines + 1), deep((k - 1) / kDepth + 1) {}

  std::size_t bytes() const { return sizeof(Panel) * tiles * deep + kAlignment; }

  // Takes bytes() from the start of `workspace`, and returns the rest.
  void* pack(const Operand& x, void* workspace, cudaStream_t stream, IfLossy only_if = {}) {
    const auto start = reinterpret_cast<std::uintptr_t>(workspace);
    panels = reinterpret_cast<Panel*>((start / kAlignment + 1) * kAlignment);
    constexpr int kIdleBlocks = 2048;  // Starting more would take long, if they have nothing to do.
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
