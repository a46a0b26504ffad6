#pragma once

// Inline PTX: the tensor cores' instructions, which C++ has no words for. hopper/ has more.
//
// They work on fragments: a warp's lanes hold a small matrix between them, a few entries each. With
// g = lane / 4 and t = lane % 4, a lane holds these [row][column]:
//
//   of A, 16×8    [g][t]    [g + 8][t]   [g][t + 4]    [g + 8][t + 4]
//   of B, 8×8     [t][g]    [t + 4][g]
//   of C, 16×8    [g][2t]   [g][2t + 1]  [g + 8][2t]   [g + 8][2t + 1]

#include <cuda_pipeline.h>

namespace course::ptx {

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// All 32 lanes together compute C += A·B. The inputs' last 13 bits are ignored, and the sum is
// rounded towards zero. The instruction needs compute capability 8.0.
__device__ __forceinline__ void mma([[maybe_unused]] float (&c)[4],
                                    [[maybe_unused]] const float (&a)[4],
                                    [[maybe_unused]] const float (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
        "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
#else
  __trap();
#endif
}

// These are the same for narrower numbers. A register then holds 2 BF16 or 4 bytes, which are
// neighbours along K, so the fragments are 16 or 32 deep. Read each [.][t] above as such a group.
__device__ __forceinline__ void mma_bf16([[maybe_unused]] float (&c)[4],
                                         [[maybe_unused]] const unsigned (&a)[4],
                                         [[maybe_unused]] unsigned b0,
                                         [[maybe_unused]] unsigned b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#else
  __trap();
#endif
}

// The sums are exact, and wrap around at 2^32.
__device__ __forceinline__ void mma_u8([[maybe_unused]] unsigned (&c)[4],
                                       [[maybe_unused]] const unsigned (&a)[4],
                                       [[maybe_unused]] unsigned b0, [[maybe_unused]] unsigned b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#else
  __trap();
#endif
}

// Loads four small matrices from shared memory, each of 8 rows of 16 bytes. Lanes 8i to 8i + 7 name
// the rows of matrix i, and each lane gets word t of its row g, as words[i].
__device__ __forceinline__ void ldmatrix(unsigned (&words)[4], const uint4& row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(shared_address(&row))
               : "memory");
}

// This is ldmatrix with each of the four matrices transposed: a lane gets two neighbours from
// column g.
__device__ __forceinline__ void ldmatrix_trans(unsigned (&words)[4], const uint4& row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(shared_address(&row))
               : "memory");
}

// Starts an asynchronous copy, or stores zeros if there is nothing to copy. It needs no branch.
template <class T>
__device__ __forceinline__ void copy_or_zero(T& shared, const T* global, bool exists) {
#if __CUDA_ARCH__ >= 800
  const unsigned to = shared_address(&shared), bytes = exists ? sizeof(T) : 0;
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(global), "r"(bytes)
                 : "memory");
  } else {
    static_assert(sizeof(T) == 4);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(global), "r"(bytes)
                 : "memory");
  }
#else
  __pipeline_memcpy_async(&shared, global, sizeof(T), exists ? 0 : sizeof(T));
#endif
}

}  // namespace course::ptx
