#pragma once

#include "04_column_major/lib/divisor.cuh"

namespace course {

// TileOrder numbers the tiles of C. It cuts C into *bands* that are `band` tiles high, and goes
// through each band column by column. Blocks that run together then cover a nearly square part of
// C. They find more of each other's A and B in the L2 than they would in one long row of tiles.
class TileOrder {
 public:
  struct Place {
    int row, col;
  };

  TileOrder(int down, int across, int band)
      : count_(down * across),
        band_(band < down ? band : down),
        last_band_((down - 1) / band_),
        by_band_(band_ * across),
        by_height_(band_),
        by_last_height_(down - last_band_ * band_) {}

  __host__ __device__ int count() const { return count_; }

  __device__ Place operator[](unsigned index) const {
    unsigned band = index, col = by_band_.divmod(band);
    const unsigned row = band == last_band_ ? by_last_height_.divmod(col) : by_height_.divmod(col);
    return {static_cast<int>(band * band_ + row), static_cast<int>(col)};
  }

 private:
  int count_;
  unsigned band_, last_band_;
  Divisor by_band_, by_height_, by_last_height_;  // The last band may be lower than the others.
};

}  // namespace course
