#pragma once

// This file says how the gathering loop (gathering_loop.cuh) finds the entries of A and B.
//
// The loop treats A and B alike. An operand is a set of *lines*, which all run along K: the rows of
// A, or the columns of B. The loop finds an entry from two *places*. One place depends only on the
// line, and the other only on the index along K. In a row-major A, for example, entry [i][k] is at
// data + i·ld + k, and its places are i·ld and k. So a lane can work out the place of its line
// once, and use it for all of K.
//
// Every type of operand has these members. `line` is a line's place, and `step` a place along K.
//
//   lines(index), along_k(index)   return the two places; both also have a `count`
//   is_inside(line, step)          returns false for an entry that counts as 0, such as padding
//   entry(line, step)              returns the entry's address
//   of_lane(step, lane, whole)     returns another lane's `step`; a Matrix does not need it
//
// This file has plain matrices. Chapter 06 adds the patches of a convolution, whose places take
// several divisions each.

#include <type_traits>

#include "04_column_major/lib/batch.cuh"
#include "04_column_major/lib/divisor.cuh"

namespace course::hopper {

// A Matrix is a plain matrix, or a batch of them. Its places have 32 bits, so the whole batch must
// span fewer than 2^31 floats.
struct Matrix {
  struct Strided {
    int count;
    unsigned apart;  // The floats from one index to the next.
    __device__ unsigned operator()(unsigned index) const { return index * apart; }
  };

  __device__ bool is_inside(unsigned /*line*/, unsigned /*step*/) const { return true; }
  __device__ const float* entry(unsigned line, unsigned step) const { return data + (line + step); }

  // Returns where this product's matrix starts, in floats from `data`.
  __device__ unsigned start_of(unsigned product) const {
    const unsigned inner = by_batch.divmod(product);
    return inner * stride + product * outer_stride;
  }

  const float* data;
  Strided lines, along_k;
  Divisor by_batch;
  unsigned stride, outer_stride;
};

// This says which entries lie side by side in memory: those of one line, or those of one index
// along K.
enum class Neighbours { kAlongK, kAcrossLines };

// A *run* is a set of entries that lie side by side in memory, so that one address finds them all.
// No load needs a longer run than the deepest panel.
inline constexpr int kLongestRun = 64;

// Gathered adds to an operand what the loads must know about its order in memory.
template <class Operand, Neighbours kNeighbours_>
struct Gathered : Operand {
  static constexpr Neighbours kNeighbours = kNeighbours_;
  static constexpr bool kIsMatrix = std::is_same_v<Operand, Matrix>;

  // The neighbours come in runs of this many: 1, or a power of two from 4 to kLongestRun. A run of
  // 4 or more starts at a multiple of 16 bytes. Either all of a run is padding, or none is. In a
  // Matrix, the last run may be shorter, but it is still a multiple of 4.
  int run;

  // A line beyond the edge repeats line 0, so its loads need no guard. Its sums are never stored.
  __device__ auto place_of_line(int product, unsigned line) const {
    auto place = this->lines(line < this->lines.count ? line : 0);
    if constexpr (kIsMatrix) place += this->start_of(product);
    return place;
  }
};

// OneOf holds an operand of either of two types. The kernel chooses between them while it runs, so
// nvcc has to compile the kernel only once.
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

// Describes stored matrices as an operand of `lines` lines, each with `k` entries.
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
