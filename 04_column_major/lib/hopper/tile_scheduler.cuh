#pragma once

// A worker's way through a Schedule. Its producer and its consumers each walk it by themselves, and
// so agree on the order without a word between them.

#include "04_column_major/lib/hopper/copies.cuh"
#include "04_column_major/lib/schedule.hpp"
#include "04_column_major/lib/tile_order.cuh"

namespace course::hopper {

// The panels of one tile that one worker multiplies. After the worker's last piece, there are none.
struct Piece {
  int start, panels;  // In the row of all the tiles' panels.
  int skipped;        // The tile's panels that earlier shares have.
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

  // Shares are numbered against the workers. A worker then waits only for some that started before
  // it.
  __device__ int own_share() const { return workers_ - 1 - ptx::cluster_id(); }

  // Whether this later share has panels of the tile that `piece` starts.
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
  int end_of_whole_, wave_;  // In panels: all the whole tiles, and one for each worker.
  int each_, longer_;        // A share has so many panels, and so many shares have one more.
  TileOrder order_;
  Divisor by_panels_, by_tiles_, by_products_;
};

}  // namespace course::hopper
