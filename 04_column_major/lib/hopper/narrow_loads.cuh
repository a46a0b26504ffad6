#pragma once

// With this file, the producer of narrow.cu makes TMA fetch one operand's panels.
//
// A *line* is a row of A, or a column of B, and a stage has 128 bytes for each line of the tile.
// One copy by TMA brings a *box*, which is a rectangle of the stored matrix. If the operand's lines
// are its stored rows, it is *K-major*, and a panel is one box. Otherwise it is *MN-major*: a box
// then has the panel's stored rows for 64 lines. wgmma reads such a box of BF16 transposed, and
// byte_transposer.cuh transposes a box of bytes. So neither needs a first pass.

#include <algorithm>

#include "04_column_major/lib/divisor.cuh"
#include "04_column_major/lib/hopper/copies.cuh"
#include "04_column_major/lib/hopper/tensor_map.hpp"
#include "04_column_major/lib/hopper/tile_scheduler.cuh"
#include "04_column_major/lib/narrow/product.cuh"
#include "04_column_major/lib/narrow_schedule.hpp"

namespace course::narrow {

using StageRow = uint4[kPanelBytes / 16];

// This describes the matrices of a batch to TMA.
struct TmaMatrices {
  TmaMatrices() = default;
  template <class Element>
  TmaMatrices(const gemm::Matrices<Element>& matrices, int rows, int cols, int box_rows, int count,
              unsigned box_bytes = kPanelBytes)
      : map(hopper::tensor_map(matrices, rows, cols, box_rows, count, box_bytes)),
        by_batch(matrices.batch),
        has_inner(matrices.stride != 0),
        has_outer(matrices.outer_stride != 0) {}

  __device__ ptx::TensorCoords coords_of(unsigned product) const {
    const unsigned inner = by_batch.divmod(product);
    return {0, 0, has_inner ? static_cast<int>(inner) : 0,
            has_outer ? static_cast<int>(product) : 0};
  }

  CUtensorMap map = {};
  Divisor by_batch{1};
  bool has_inner = false, has_outer = false;
};

// If both blocks of a cluster use the same panels, each fetches half of every box for both.
enum class Sharing { kNone, kWithCluster };

// TMA fills in zeros beyond an operand's last line, but it does so slowly. They are not needed,
// since the sums of such lines are never stored. So a tile at the edge asks for less, and the rest
// of its stage may hold anything.
template <class T>
class PanelLoader {
 public:
  PanelLoader(const Operand<T>& x, int count, int tile_lines, Sharing sharing)
      : k_major(x.lines_are_rows), lines_(x.lines) {
    const auto in_boxes = [&](int rows) {
      return TmaMatrices(x.matrices, x.rows(), x.cols(), rows, count,
                         k_major ? kPanelBytes : kBytesOf64Lines);
    };
    if (sharing == Sharing::kWithCluster) {
      source = in_boxes((k_major ? tile_lines : kDepth) / 2);
      return;
    }
    source = in_boxes(k_major ? std::min(tile_lines, x.lines) : kDepth);
    if (k_major && x.lines > tile_lines && x.lines % tile_lines != 0)
      edge_ = in_boxes(x.lines % tile_lines).map;
  }

  // Returns how many MN-major boxes a tile of kLines has, from `first_line` on.
  template <int kLines>
  __device__ int mn_major_boxes(int first_line) const {
    return k_major ? 0 : (lines_from<kLines>(first_line) + 63) / 64;
  }

  // Fetches a piece's panels into the ring, from each stage's row `rows_before` on.
  template <int kLines, Sharing kSharing, class Ring>
  __device__ __forceinline__ void fill(Ring& ring, typename Ring::State& turn, int rows_before,
                                       int first_line, const hopper::Piece& piece) const {
    constexpr bool kShared = kSharing == Sharing::kWithCluster;
    const int lines = lines_from<kLines>(first_line);
    const int boxes = k_major ? lines > 0 : mn_major_boxes<kLines>(first_line);
    const int rows = !k_major ? 64 * boxes : kShared ? kLines : lines;
    const CUtensorMap& map = k_major && rows < kLines && first_line > 0 ? edge_ : source.map;
    const int half = kShared ? ptx::cluster_rank() : 0;
    const int own_row = half * (k_major ? kLines : 64) / 2;

    ptx::TensorCoords panel = source.coords_of(piece.product);
    panel.row = k_major ? first_line + own_row : piece.first_k + half * kDepth / 2;
    panel.byte = (k_major ? piece.first_k : first_line) * sizeof(T);
    const auto load = [&](StageRow* stage, ptx::Mbarrier& barrier) {
#pragma unroll
      for (int box = 0; box < kLines / 64 && box < boxes; ++box) {
        StageRow* const to = stage + rows_before + 64 * box + own_row;
        const ptx::TensorCoords at{panel.row, panel.byte + box * kBytesOf64Lines, panel.inner,
                                   panel.outer};
        kShared ? ptx::tma_load_multicast(to, map, at, barrier)
                : ptx::tma_load(to, map, at, barrier);
      }
    };
#pragma unroll 1
    for (int left = piece.panels; left > 0; --left, turn = turn.next()) {
      ring.fill(turn, load, rows * kPanelBytes);
      k_major ? panel.byte += kPanelBytes : panel.row += kDepth;
    }
  }

  TmaMatrices source;
  bool k_major;

 private:
  static constexpr int kDepth = kPanelBytes / sizeof(T), kBytesOf64Lines = 64 * sizeof(T);

  // The second block of a cluster may lie wholly beyond the edge.
  template <int kLines>
  __device__ int lines_from(int first_line) const {
    return max(0, min(kLines, lines_ - first_line));
  }

  int lines_;
  CUtensorMap edge_ = {};  // This map is for the last of several tiles, if that is not whole.
};

}  // namespace course::narrow
