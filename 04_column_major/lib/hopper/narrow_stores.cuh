#pragma once

// With this file, the consumers of narrow.cu store a tile's sums.

#include "04_column_major/lib/hopper/narrow_loads.cuh"
#include "04_column_major/lib/hopper/tile_scheduler.cuh"
#include "04_column_major/lib/narrow/store.cuh"
#include "04_column_major/lib/slices.cuh"

namespace course::narrow {

template <class Epilogue>
struct Destination {
  using Out = typename Epilogue::Out;
  using Sum = typename Epilogue::Sum;

  Destination(const Epilogue& epilogue, int count, void* workspace)
      : epilogue(epilogue),
        slices(gemm::Slices<Sum>::in(workspace)),
        by_tma(hopper::tma_can_address(epilogue.c) && epilogue.n * sizeof(Out) % 16 == 0) {
    if (by_tma) c = TmaMatrices(epilogue.c, epilogue.m, epilogue.n, 16, count);
  }

  TmaMatrices c;
  Epilogue epilogue;
  gemm::Slices<Sum> slices;
  bool by_tma;
};

// If the lanes stored to global memory, they would have to wait, and the tensor cores would wait
// with them. So the warp only fills boxes in shared memory (see narrow/store.cuh). TMA stores
// those, while the warp goes on to the next tile.
template <int kBoxes>
class Storer {
 public:
  __device__ explicit Storer(Staging (&boxes)[kBoxes]) : boxes_(boxes) {}

  // The warp's fragments lie side by side from (top, left) on.
  template <class Epilogue, int kCount>
  __device__ __forceinline__ void store(const typename Epilogue::Sum (&sums)[kCount], int product,
                                        int top, int left, const Destination<Epilogue>& to) {
    using Out = typename Epilogue::Out;
    if constexpr (kBoxCols<Out, 2 * kCount> * sizeof(Out) == 128) {  // A tensor map is this wide.
      if (to.by_tma && to.epilogue.is_plain()) return store_by_tma(sums, product, top, left, to);
    }
    store_rows(sums, top, left, to.epilogue.of_product(product), boxes_[0]);
  }

  // The boxes must last until TMA has read them.
  __device__ void finish() const { ptx::tma_store_wait<0>(); }

 private:
  template <class Epilogue, int kCount>
  __device__ __forceinline__ void store_by_tma(const typename Epilogue::Sum (&sums)[kCount],
                                               int product, int top, int left,
                                               const Destination<Epilogue>& to) {
    constexpr int kSize = sizeof(typename Epilogue::Out), kWidth = 128 / kSize;
    const bool leads = threadIdx.x % 32 == 0;
    ptx::TensorCoords coords = to.c.coords_of(product);
    coords.row = top;
#pragma unroll
    for (int x = 0; x < 2 * kCount; x += kWidth) {
      if (left + x >= to.epilogue.n) return;
      Staging& box = boxes_[turn_++ % kBoxes];
      if (leads) ptx::tma_store_wait<kBoxes - 1>();
      __syncwarp();  // TMA has read what this box held before.
      fill_box<true, kWidth>(box, &sums[x / 2], top, left + x, to.epilogue);
      ptx::fence_proxy_async();
      __syncwarp();  // Every lane's entries are in the box.
      coords.byte = (left + x) * kSize;
      if (leads) ptx::tma_store(to.c.map, coords, &box);
    }
  }

  Staging (&boxes_)[kBoxes];
  unsigned turn_ = 0;
};

// Where K is split, a warp leaves its sums as they are. Four lanes fill a sector.
template <class Sum, int kCount>
__device__ __forceinline__ void store_slice(const Sum (&sums)[kCount], const hopper::Piece& piece,
                                            int top, int left, const gemm::Plan& plan,
                                            const gemm::Slices<Sum>& slices) {
  struct alignas(2 * sizeof(Sum)) Pair {
    Sum first, second;
  };
  const int first_col = left + threadIdx.x % 4 * 2;
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const int row = top + threadIdx.x % 32 / 4 + 8 * i;
    if (row >= plan.m) return;
    auto* const pairs = reinterpret_cast<Pair*>(slices.row(plan, piece.split, piece.product, row));
#pragma unroll
    for (int x = 0; x < 2 * kCount; x += 8) {
      // A row is filled up to whole fours, since the join loads them whole.
      if ((first_col + x) / 4 * 4 < plan.n)
        pairs[(first_col + x) / 2] = {sums[x / 2 + 2 * i], sums[x / 2 + 2 * i + 1]};
    }
  }
}

// ByFours gives an epilogue the form that add_slices() calls.
template <class Epilogue>
struct ByFours {
  Epilogue all;

  __device__ void operator()(int product, int row, int col,
                             gemm::Four<typename Epilogue::Sum> sums) const {
    const Epilogue epilogue = all.of_product(product);
    const typename Epilogue::Sum four[4] = {sums.x, sums.y, sums.z, sums.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i < epilogue.n - col) store_entry(epilogue, row, col + i, four[i]);
    }
  }
};

}  // namespace course::narrow
