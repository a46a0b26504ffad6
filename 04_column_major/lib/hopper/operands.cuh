#pragma once

// The operands of the gathering loop. An operand is a set of *lines*, which are the rows of A or
// the columns of B. An entry is found from two *places*, one for its line and one along K:
//
//   lines(index), along_k(index)     the places; each of the two members also has a `count`
//   is_inside(line, step)            false for an entry that counts as 0
//   entry(line, step)                its address
//   of_lane(step, lane)              a shuffle of a place, if places are costly to work out
//
// This file has plain matrices. Chapter 06 adds the patches of a convolution.

#include <type_traits>

#include "04_column_major/lib/batch.cuh"
#include "04_column_major/lib/divisor.cuh"

namespace course::hopper {

// The matrices of a batch, which together span fewer than 2^31 floats.
struct Matrix {
  struct Strided {
    int count;
    unsigned apart;
    __device__ unsigned operator()(unsigned index) const { return index * apart; }
  };

  __device__ bool is_inside(unsigned /*line*/, unsigned /*step*/) const { return true; }
  __device__ const float* entry(unsigned line, unsigned step) const { return data + (line + step); }

  // What a product of the batch adds to the places of its lines.
  __device__ unsigned start_of(unsigned product) const {
    const unsigned inner = by_batch.divmod(product);
    return inner * stride + product * outer_stride;
  }

  const float* data;
  Strided lines, along_k;
  Divisor by_batch;
  unsigned stride, outer_stride;
};

enum class Neighbours { kAlongK, kAcrossLines };  // Which entries lie side by side in memory.

inline constexpr int kLongestRun = 64;

template <class Operand, Neighbours kNeighbours_>
struct Gathered : Operand {
  static constexpr Neighbours kNeighbours = kNeighbours_;
  static constexpr bool kIsMatrix = std::is_same_v<Operand, Matrix>;

  // The neighbours come in *runs* of this many. A run starts on 16 bytes, and lies wholly inside
  // or wholly outside. It is 1, or a power of two from 4 to kLongestRun.
  int run;

  // Lines beyond the edge repeat the first, so that they need no guard. They are never delivered.
  __device__ auto place_of_line(int product, unsigned line) const {
    auto place = this->lines(line < this->lines.count ? line : 0);
    if constexpr (kIsMatrix) place += this->start_of(product);
    return place;
  }
};

// An operand of either of two types. Choosing between them as a kernel runs spares compiling it
// twice.
template <class First, class Second>
struct OneOf {
  explicit OneOf(const First& first) : first(first), is_first(true) {}
  explicit OneOf(const Second& second) : second(second), is_first(false) {}

  union {
    First first;
    Second second;
  };
  bool is_first;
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
          x.rows_are_aligned() && (kRows ? k : lines) % 4 == 0 ? kLongestRun : 1};
}

}  // namespace course::hopper
