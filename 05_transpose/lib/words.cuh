#pragma once

// These functions move aligned *words*, of 4 bytes, whichever elements the bytes belong to. A *run*
// is bytes that lie side by side in global memory.

#include <cuda_pipeline.h>

#include <cstddef>
#include <cstdint>

namespace course::transposing {

using Byte = std::uint8_t;

// An element is kParts of the widest Part, up to a word, that its size and its address allow.
template <class Part_, int kParts_>
struct Parts {
  using Part = Part_;
  static constexpr int kBytes = kParts_ * sizeof(Part);
};

// For small numbers, __umulhi(x, reciprocal(d)) is x / d, in one instruction. d is at least 2.
__host__ __device__ constexpr unsigned reciprocal(unsigned divisor) {
  return 0xFFFFFFFF / divisor + 1;
}

template <int kBytes>
__device__ __forceinline__ int past_multiple_of(const Byte* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % kBytes);
}

// This is the whole input. Only its first and last words can reach outside it.
struct Input {
  const Byte *begin, *end;

  __device__ bool surrounds(const Byte* first, const Byte* last) const {
    return first - begin >= 4 && end - last >= 4;
  }

  // Starts to copy `count` aligned words to shared memory, with these steps between them.
  __device__ __forceinline__ void fetch(Byte* shared, int shared_step, const Byte* word,
                                        std::int64_t step, int count, bool surely_inside) const {
    if (surely_inside) {
#pragma unroll 4
      for (; count > 0; --count, shared += shared_step, word += step)
        __pipeline_memcpy_async(shared, word, 4);
      return;
    }
#pragma unroll 1
    for (; count > 0; --count, shared += shared_step, word += step) {
      const int first = word < begin ? static_cast<int>(begin - word) : 0,
                last = end - word < 4 ? static_cast<int>(end - word) : 4;
      if (last - first == 4) {
        __pipeline_memcpy_async(shared, word, 4);
      } else {
        for (int i = first; i < last; ++i) shared[i] = word[i];
      }
    }
  }
};

// Returns how many of first, first + step ... lie below `end`.
__device__ __forceinline__ int steps_below(int end, int first, int step) {
  return (end - first + step - 1) / step;
}

__device__ __forceinline__ void wait_for_fetches() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();  // Every thread's words have arrived.
}

// `lanes` threads store bytes `first` to `last` of a run, as words that start at a sector.
// find(byte, element) gives the place in shared memory of what belongs at that byte of the run.
template <class E, class Find>
__device__ __forceinline__ void store_run(Byte* run, int first, int last, int lane, int lanes,
                                          Find find) {
  using Part = typename E::Part;
  const auto part = [&](unsigned byte) {
    constexpr bool kShifts = 8 % E::kBytes == 0;
    const unsigned element = kShifts ? byte / E::kBytes : __umulhi(byte, reciprocal(E::kBytes));
    return *reinterpret_cast<const Part*>(find(byte, element));
  };
  const auto store_parts = [&](int from, int to) {
#pragma unroll 1
    for (int byte = from; byte < to; byte += sizeof(Part))
      *reinterpret_cast<Part*>(run + byte) = part(byte);
  };

  int at = first - past_multiple_of<32>(run + first) + 4 * lane;
  if (at < first) {
    store_parts(first, min(last, at + 4));
    at += 4 * lanes;
  }
  auto* words = reinterpret_cast<std::uint32_t*>(run + at);
#pragma unroll 2
  for (; at + 4 <= last; at += 4 * lanes, words += lanes) {
    std::uint32_t word = 0;
#pragma unroll
    for (int i = 0; i < 4; i += sizeof(Part)) word |= std::uint32_t{part(at + i)} << 8 * i;
    *words = word;
  }
  if (sizeof(Part) < 4) store_parts(at, last);
}

}  // namespace course::transposing
