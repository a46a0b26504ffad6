#pragma once

// TileScheduler takes a worker through a Schedule (see schedule.hpp). The producer and the
// consumers each ask it for the same pieces, so they agree on the order without any communication.

#include "04_column_major/lib/hopper/copies.cuh"
#include "04_column_major/lib/schedule.hpp"
#include "04_column_major/lib/tile_order.cuh"

namespace course::hopper {

// A *piece* is the panels of one tile that one worker multiplies. After the worker's last piece
// comes one with no panels.
struct Piece {
  int start, panels;  // `start` counts along the row of all the tiles' panels.
  int skipped;        // Earlier shares have this many of the tile's panels.
  // These give the slice of K, the product of the batch, the tile's row and column among the tiles
  // of C, and the piece's first index along K.
  int split, product, down, across, first_k;

  __device__ bool exists() const { return panels > 0; }
};

class TileScheduler {
 public:
  explicit TileScheduler(const Schedule& schedule)
      : plan(schedule.plan),
        panels_(schedule.panels),
        depth_(schedule.tiling.depth),
        workers_(schedule.workers),
        end_of_whole_(schedule.whole * panels_),
        wave_(std::min(schedule.whole, workers_) * panels_),
        each_((schedule.tiles() - schedule.whole) * panels_ / workers_),
        longer_((schedule.tiles() - schedule.whole) * panels_ % workers_),
        order_(plan.down, plan.across, schedule.tiling.band),
        by_panels_(panels_),
        by_tiles_(order_.count()),
        by_products_(plan.products) {}

  __device__ __forceinline__ Piece first() const {
    return piece_at(end_of_whole_ > 0 ? ptx::cluster_id() * panels_ : start_of(own_share()));
  }

  __device__ __forceinline__ Piece after(const Piece& piece) const {
    if (piece.start >= end_of_whole_) return piece_at(piece.start + piece.panels);
    return piece_at(piece.start + wave_ < end_of_whole_ ? piece.start + wave_
                                                        : start_of(own_share()));
  }

  // Worker 0 has the last share, worker 1 the share before it, and so on. A worker then waits only
  // for workers that started before it.
  __device__ int own_share() const { return workers_ - 1 - ptx::cluster_id(); }

  // Returns whether this later share has panels of the tile that `piece` starts.
  __device__ bool continues(const Piece& piece, int share) const {
    return piece.panels < panels_ && start_of(share) < piece.start + panels_;
  }

  gemm::Plan plan;

 private:
  __device__ int start_of(int share) const {
    return end_of_whole_ + share * each_ + min(share, longer_);
  }

  __device__ __forceinline__ Piece piece_at(int start) const {
    Piece piece{.start = start};
    unsigned index = start;
    piece.skipped = by_panels_.divmod(index);
    piece.panels = min(panels_ - piece.skipped, start_of(own_share() + 1) - start);
    const TileOrder::Place place = order_[by_tiles_.divmod(index)];
    piece.down = place.row;
    piece.across = place.col;
    piece.product = by_products_.divmod(index);
    piece.split = index;
    piece.first_k = piece.exists() ? piece.split * plan.slice + piece.skipped * depth_ : plan.k;
    return piece;
  }

  int panels_, depth_, workers_;
  int end_of_whole_, wave_;  // These count the panels of all whole tiles, and of one wave.
  int each_, longer_;        // A share has each_ panels. The first longer_ have one more.
  TileOrder order_;
  Divisor by_panels_, by_tiles_, by_products_;
};

}  // namespace course::hopper
