#pragma once

// This file wraps Hopper's PTX for multiplying. With wgmma, a *warpgroup* of four warps starts C =
// A·B, or C += A·B. A has 64 rows, 16 for each warp, and both A and B are 32 bytes deep. C is the
// *accumulator*. A lane holds its fragments side by side: entries 4j to 4j + 3 of `c` are fragment
// j. If `scale_d` is false, the old C is dropped.

#include <cstdint>

#include "04_column_major/lib/ptx.cuh"

namespace course::ptx {

// A *matrix descriptor* tells wgmma where an operand lies in shared memory, and in which order. Its
// fields count units of 16 bytes:
//
//   low,  bits 0 to 13     the start address
//   low,  bits 16 to 29    the leading dimension byte offset
//   high, bits 0 to 13     the stride dimension byte offset
//   high, bits 30 and 31   the swizzle mode: 0 for none, and 1 for rows of 128 bytes
struct MatrixDescriptor {
  unsigned low, high;

  __device__ MatrixDescriptor after(unsigned bytes) const { return {low + bytes / 16, high}; }
  __device__ std::uint64_t bits() const { return std::uint64_t{high} << 32 | low; }
};

// In a cluster, an address's top bits name its block, and those must go.
__device__ __forceinline__ unsigned start_address(const void* pointer) {
  return shared_address(pointer) % (1 << 18) / 16;
}

// Describes an array in which chunks[i][line] has bytes 16i to 16i + 15 of that line.
template <class Chunk, int kLines>
__device__ __forceinline__ MatrixDescriptor descriptor_no_swizzle(const Chunk (*chunks)[kLines]) {
  // The leading offset leads to the next chunk, and the stride offset to the next 8 lines.
  return {start_address(chunks) | kLines << 16, 8};
}

// Describes rows with TMA's *128-byte swizzle*, from this chunk of the first row on. The stride
// offset leads to the next 8 rows. Only an MN-major operand uses the leading offset, which leads to
// its next 64 lines, a whole box further.
__device__ __forceinline__ MatrixDescriptor descriptor_128b(const uint4& first, int box_rows = 64) {
  return {start_address(&first) | box_rows * 128 / 16 << 16, 1024 / 16 | 1 << 30};
}

// This says which way an operand's rows run in shared memory: along K, or along M or N. Only
// numbers of 16 bits can be MN-major.
enum class Major { kK, kMn };

// An instruction has to name each of its registers.
// clang-format off
#define COURSE_NAMES_16 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define COURSE_NAMES_32 COURSE_NAMES_16 ", " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define COURSE_NAMES_48 COURSE_NAMES_32 ", " \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define COURSE_NAMES_64 COURSE_NAMES_48 ", " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define COURSE_NAMES_96 COURSE_NAMES_64 ", " \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define COURSE_NAMES_128 COURSE_NAMES_96 ", " \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define COURSE_4(kind, i) kind(c[i]), kind(c[i + 1]), kind(c[i + 2]), kind(c[i + 3])
#define COURSE_16(kind, i) COURSE_4(kind, i), COURSE_4(kind, i + 4), COURSE_4(kind, i + 8), COURSE_4(kind, i + 12)
#define COURSE_32(kind, i) COURSE_16(kind, i), COURSE_16(kind, i + 16)
#define COURSE_48(kind, i) COURSE_32(kind, i), COURSE_16(kind, i + 32)
#define COURSE_64(kind, i) COURSE_32(kind, i), COURSE_32(kind, i + 32)
#define COURSE_96(kind, i) COURSE_64(kind, i), COURSE_32(kind, i + 64)
#define COURSE_128(kind, i) COURSE_64(kind, i), COURSE_64(kind, i + 64)
#define COURSE_WGMMA(add, form, operands) \
  "{ .reg .pred add; setp.ne.b32 add, " add ", 0; wgmma.mma_async.sync.aligned." form operands "; }"
// clang-format on

// These multiply TF32 and FP16, with 32, 64, 96 or 128 columns. A is in registers, as for mma. The
// strings name the instruction's operands that follow the sums.
// clang-format off
#define COURSE_FROM_REGISTERS(count, shape, operands, adds, rest)                                  \
  if constexpr (kCount == count)                                                                   \
  asm volatile(COURSE_WGMMA(adds, shape, "{" COURSE_NAMES_##count "}, " operands ", add, 1, 1" rest) \
               : COURSE_##count("+f", 0)                                                           \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b.bits()), "r"(int{scale_d}))
#define COURSE_EACH_WIDTH(depth_and_types, rest)                                                   \
  static_assert(kCount % 16 == 0 && kCount <= 64);                                                 \
  COURSE_FROM_REGISTERS(16, "m64n32" depth_and_types, "{%16, %17, %18, %19}, %20", "%21", rest);   \
  COURSE_FROM_REGISTERS(32, "m64n64" depth_and_types, "{%32, %33, %34, %35}, %36", "%37", rest);   \
  COURSE_FROM_REGISTERS(48, "m64n96" depth_and_types, "{%48, %49, %50, %51}, %52", "%53", rest);   \
  COURSE_FROM_REGISTERS(64, "m64n128" depth_and_types, "{%64, %65, %66, %67}, %68", "%69", rest)
// clang-format on

template <int kCount>
__device__ __forceinline__ void wgmma_tf32(float (&c)[kCount], const float (&floats)[4],
                                           MatrixDescriptor b, bool scale_d) {
  const unsigned a[4] = {__float_as_uint(floats[0]), __float_as_uint(floats[1]),
                         __float_as_uint(floats[2]), __float_as_uint(floats[3])};
  COURSE_EACH_WIDTH("k8.f32.tf32.tf32", "");
}

template <int kCount>
__device__ __forceinline__ void wgmma_fp16(float (&c)[kCount], const unsigned (&a)[4],
                                           MatrixDescriptor b, bool scale_d) {
  COURSE_EACH_WIDTH("k16.f32.f16.f16", ", 0");
}
#undef COURSE_EACH_WIDTH
#undef COURSE_FROM_REGISTERS

// These multiply BF16 and bytes, with 64, 128, 192 or 256 columns. Both operands are in shared
// memory.
template <Major kOfA = Major::kK, Major kOfB = Major::kK, int kCount>
__device__ __forceinline__ void wgmma_bf16(float (&c)[kCount], MatrixDescriptor a,
                                           MatrixDescriptor b, bool scale_d) {
#define COURSE_BF16(count, cols, descriptors, adds, majors)                                     \
  if constexpr (kCount == count)                                                                \
  asm volatile(COURSE_WGMMA(adds, "m64n" #cols "k16.f32.bf16.bf16",                             \
                            "{" COURSE_NAMES_##count "}, " descriptors ", add, 1, 1, " majors)  \
               : COURSE_##count("+f", 0)                                                        \
               : "l"(a.bits()), "l"(b.bits()), "r"(int{scale_d}), "n"(int{kOfA == Major::kMn}), \
                 "n"(int{kOfB == Major::kMn}))
  static_assert(kCount % 32 == 0 && kCount <= 128);
  COURSE_BF16(32, 64, "%32, %33", "%34", "%35, %36");
  COURSE_BF16(64, 128, "%64, %65", "%66", "%67, %68");
  COURSE_BF16(96, 192, "%96, %97", "%98", "%99, %100");
  COURSE_BF16(128, 256, "%128, %129", "%130", "%131, %132");
#undef COURSE_BF16
}

// Multiplies BF16, with 64 or 128 columns. A is in registers.
template <Major kOfB, int kCount>
__device__ __forceinline__ void wgmma_bf16(float (&c)[kCount], const unsigned (&a)[4],
                                           MatrixDescriptor b, bool scale_d) {
  constexpr int kTransposed = kOfB == Major::kMn;
  if constexpr (kCount == 32) {
    asm volatile(COURSE_WGMMA("%37", "m64n64k16.f32.bf16.bf16",
                              "{" COURSE_NAMES_32 "}, {%32, %33, %34, %35}, %36, add, 1, 1, %38")
                 : COURSE_32("+f", 0)
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b.bits()), "r"(int{scale_d}),
                   "n"(kTransposed));
  } else {
    static_assert(kCount == 64);
    asm volatile(COURSE_WGMMA("%69", "m64n128k16.f32.bf16.bf16",
                              "{" COURSE_NAMES_64 "}, {%64, %65, %66, %67}, %68, add, 1, 1, %70")
                 : COURSE_64("+f", 0)
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b.bits()), "r"(int{scale_d}),
                   "n"(kTransposed));
  }
}

template <int kCount>
__device__ __forceinline__ void wgmma_u8(unsigned (&c)[kCount], MatrixDescriptor a,
                                         MatrixDescriptor b, bool scale_d) {
#define COURSE_U8(count, cols, descriptors, adds)                               \
  if constexpr (kCount == count)                                                \
  asm volatile(COURSE_WGMMA(adds, "m64n" #cols "k32.s32.u8.u8",                 \
                            "{" COURSE_NAMES_##count "}, " descriptors ", add") \
               : COURSE_##count("+r", 0)                                        \
               : "l"(a.bits()), "l"(b.bits()), "r"(int{scale_d}))
  static_assert(kCount % 32 == 0 && kCount <= 128);
  COURSE_U8(32, 64, "%32, %33", "%34");
  COURSE_U8(64, 128, "%64, %65", "%66");
  COURSE_U8(96, 192, "%96, %97", "%98");
  COURSE_U8(128, 256, "%128, %129", "%130");
#undef COURSE_U8
}

// Keeps the compiler from moving work on these registers past this point. It makes no instruction.
template <int kCount>
__device__ __forceinline__ void fence_operands(float (&values)[kCount]) {
#pragma unroll
  for (float& value : values) asm volatile("" : "+f"(value)::"memory");
}
template <int kCount>
__device__ __forceinline__ void fence_operands(unsigned (&values)[kCount]) {
#pragma unroll
  for (unsigned& value : values) asm volatile("" : "+r"(value)::"memory");
}

// These go around some wgmma. The fence makes earlier writes to their registers visible to them,
// and the commit makes them one *wgmma-group*. Until that group has completed, nothing else may
// touch its registers, or change its operands in shared memory.
__device__ __forceinline__ void wgmma_fence() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}
__device__ __forceinline__ void wgmma_commit_group() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all of this warp's groups but the latest kPending.
template <int kPending, class Sums>
__device__ __forceinline__ void wgmma_wait_group(Sums& c) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
  if (kPending == 0) fence_operands(c);
}

// A warpgroup that needs few registers can hand them to the others of its block.
template <int kCount>
__device__ __forceinline__ void setmaxnreg_dec() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kCount));
}
template <int kCount>
__device__ __forceinline__ void setmaxnreg_inc() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kCount));
}

}  // namespace course::ptx
