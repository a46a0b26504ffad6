#pragma once

// Cooperative groups, within a block. A group is the whole block, or some lanes of one warp.

#include <cstddef>
#include <type_traits>

#include "cuda_pipeline.h"
#include "sim/synchronisation.hpp"

namespace course::sim {
// Between a warp's lanes, and their ranks in a group.
int lane_of_rank(unsigned group, int rank);
unsigned lanes_of_ranks(unsigned group, int first, int count);
unsigned ranks_of_lanes(unsigned group, unsigned lanes);
}  // namespace course::sim

// NOLINTBEGIN(readability-identifier-naming)
namespace cooperative_groups {

class thread_group {
 public:
  COURSE_SIM_INLINE explicit thread_group(unsigned lanes) : lanes(lanes) {}

  COURSE_SIM_INLINE void sync() const { lanes ? __syncwarp(lanes) : __syncthreads(); }
  COURSE_SIM_INLINE unsigned num_threads() const {
    return lanes ? __builtin_popcount(lanes) : blockDim.x * blockDim.y * blockDim.z;
  }
  COURSE_SIM_INLINE unsigned size() const { return num_threads(); }
  COURSE_SIM_INLINE unsigned thread_rank() const {
    if (lanes) return __builtin_popcount(lanes & ((1U << course::sim::lane()) - 1));
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }

  unsigned lanes;  // 0 for the whole block.
};

class thread_block : public thread_group {
 public:
  COURSE_SIM_INLINE thread_block() : thread_group(0) {}

  COURSE_SIM_INLINE static dim3 group_index() { return blockIdx; }
  COURSE_SIM_INLINE static dim3 thread_index() { return threadIdx; }
  COURSE_SIM_INLINE static dim3 dim_threads() { return blockDim; }
  COURSE_SIM_INLINE static dim3 group_dim() { return blockDim; }
};

class coalesced_group : public thread_group {
 public:
  COURSE_SIM_INLINE explicit coalesced_group(unsigned lanes, unsigned rank = 0,
                                             unsigned siblings = 1)
      : thread_group(lanes), rank_(rank), siblings_(siblings) {}

  COURSE_SIM_INLINE unsigned meta_group_rank() const { return rank_; }
  COURSE_SIM_INLINE unsigned meta_group_size() const { return siblings_; }

  template <class T>
  COURSE_SIM_INLINE T shfl(T value, unsigned rank) const {
    const int source = course::sim::lane_of_rank(lanes, static_cast<int>(rank % size()));
    if constexpr (course::sim::Shuffled<T>) {
      return __shfl_sync(lanes, value, source);
    } else {
      unsigned words[(sizeof(T) + 3) / 4] = {};
      __builtin_memcpy(words, static_cast<void*>(&value), sizeof(T));
      for (unsigned& word : words) word = __shfl_sync(lanes, word, source);
      __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
      return value;
    }
  }
  template <class T>
  COURSE_SIM_INLINE T shfl_up(T value, unsigned by) const {
    return shfl(value, thread_rank() - (thread_rank() >= by ? by : 0));
  }
  template <class T>
  COURSE_SIM_INLINE T shfl_down(T value, unsigned by) const {
    return shfl(value, thread_rank() + (thread_rank() + by < size() ? by : 0));
  }

  COURSE_SIM_INLINE int any(int predicate) const { return __any_sync(lanes, predicate); }
  COURSE_SIM_INLINE int all(int predicate) const { return __all_sync(lanes, predicate); }
  COURSE_SIM_INLINE unsigned ballot(int predicate) const {
    return course::sim::ranks_of_lanes(lanes, __ballot_sync(lanes, predicate));
  }
  template <class T>
  COURSE_SIM_INLINE unsigned match_any(T value) const {
    return course::sim::ranks_of_lanes(lanes, __match_any_sync(lanes, value));
  }
  template <class T>
  COURSE_SIM_INLINE unsigned match_all(T value, int& all) const {
    return course::sim::ranks_of_lanes(lanes, __match_all_sync(lanes, value, &all));
  }

 private:
  unsigned rank_, siblings_;
};

template <unsigned kSize, class Parent = void>
class thread_block_tile : public coalesced_group {
 public:
  static_assert(
      kSize <= 32,
      "the simulator cannot run tiles of more than 32 threads; use a GPU, or a whole block");
  COURSE_SIM_INLINE explicit thread_block_tile(const coalesced_group& group)
      : coalesced_group(group) {}
  template <class Other>
  COURSE_SIM_INLINE thread_block_tile(const thread_block_tile<kSize, Other>& other)
      : coalesced_group(other) {}

  static constexpr unsigned num_threads() { return kSize; }
  static constexpr unsigned size() { return kSize; }
  template <class T>
  COURSE_SIM_INLINE T shfl_xor(T value, unsigned bits) const {
    return shfl(value, thread_rank() ^ bits);
  }
};

class grid_group {
 public:
  COURSE_SIM_LACKS("a barrier across the grid; use a GPU, or two launches")
  static void sync() noexcept;

  COURSE_SIM_INLINE static bool is_valid() { return false; }
  COURSE_SIM_INLINE static dim3 dim_blocks() { return gridDim; }
  COURSE_SIM_INLINE static dim3 group_dim() { return gridDim; }
  COURSE_SIM_INLINE static dim3 block_index() { return blockIdx; }
  COURSE_SIM_INLINE static unsigned long long num_blocks() {
    return 1ULL * gridDim.x * gridDim.y * gridDim.z;
  }
  COURSE_SIM_INLINE static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  COURSE_SIM_INLINE static unsigned long long num_threads() {
    return num_blocks() * thread_block().size();
  }
  COURSE_SIM_INLINE static unsigned long long size() { return num_threads(); }
  COURSE_SIM_INLINE static unsigned long long thread_rank() {
    return block_rank() * thread_block().size() + thread_block().thread_rank();
  }
};

// Making groups

COURSE_SIM_INLINE thread_block this_thread_block() { return {}; }
COURSE_SIM_INLINE grid_group this_grid() { return {}; }
COURSE_SIM_INLINE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

COURSE_SIM_INLINE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  const unsigned rank = parent.thread_rank() / size,
                 first = parent.lanes ? rank * size : rank * size % 32;
  return coalesced_group(
      course::sim::lanes_of_ranks(parent.lanes ? parent.lanes : ~0U, first, size), rank,
      (parent.size() + size - 1) / size);
}
template <unsigned kSize, class Parent>
COURSE_SIM_INLINE auto tiled_partition(const Parent& parent) {
  return thread_block_tile<kSize, Parent>(tiled_partition(parent, kSize));
}
COURSE_SIM_INLINE auto this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Label>
COURSE_SIM_INLINE coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  return coalesced_group(
      course::sim::match(parent.lanes, course::sim::to_bits(label), course::sim::to_bits(label)));
}
COURSE_SIM_INLINE coalesced_group binary_partition(const coalesced_group& parent, bool label) {
  return labeled_partition(parent, label);
}

// What groups do together

template <class Group>
COURSE_SIM_INLINE void sync(const Group& group) {
  group.sync();
}
template <class Group>
COURSE_SIM_INLINE auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
COURSE_SIM_INLINE auto group_size(const Group& group) {
  return group.size();
}

#define COURSE_SIM_OPERATOR(name, result)                             \
  template <class T>                                                  \
  struct name {                                                       \
    COURSE_SIM_INLINE T operator()(T a, T b) const { return result; } \
  };
COURSE_SIM_OPERATOR(plus, a + b)
COURSE_SIM_OPERATOR(less, b < a ? b : a)
COURSE_SIM_OPERATOR(greater, a < b ? b : a)
COURSE_SIM_OPERATOR(bit_and, (a & b))
COURSE_SIM_OPERATOR(bit_or, a | b)
COURSE_SIM_OPERATOR(bit_xor, a ^ b)
#undef COURSE_SIM_OPERATOR

template <class T, class Combine = plus<T>>
COURSE_SIM_INLINE T inclusive_scan(const coalesced_group& group, T value, Combine combine = {}) {
  for (unsigned by = 1; by < group.size(); by *= 2) {
    const T earlier = group.shfl_up(value, by);
    if (group.thread_rank() >= by) value = combine(earlier, value);
  }
  return value;
}
template <class T, class Combine = plus<T>>
COURSE_SIM_INLINE T exclusive_scan(const coalesced_group& group, T value, Combine combine = {}) {
  const T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() > 0 ? earlier : T{};
}
template <class T, class Combine>
COURSE_SIM_INLINE T reduce(const coalesced_group& group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

template <class Function, class... Values>
COURSE_SIM_INLINE void invoke_one(const thread_group& group, Function function,
                                  Values&&... values) {
  if (group.thread_rank() == 0) function(values...);
}

// Into shared memory. Whole words are copied as late as the rules allow.
COURSE_SIM_INLINE void memcpy_async(const thread_group& group, void* to, const void* from,
                                    std::size_t bytes) {
  const std::size_t piece =
      (reinterpret_cast<std::size_t>(to) | reinterpret_cast<std::size_t>(from) | bytes) % 4 ? 1 : 4;
  for (std::size_t at = group.thread_rank() * piece; at < bytes; at += group.size() * piece)
    __pipeline_memcpy_async(static_cast<char*>(to) + at, static_cast<const char*>(from) + at,
                            piece);
  __pipeline_commit();
}
template <class T>
COURSE_SIM_INLINE void memcpy_async(const thread_group& group, T* to, std::size_t room,
                                    const T* from, std::size_t count) {
  memcpy_async(group, to, from, (count < room ? count : room) * sizeof(T));
}
template <unsigned kPrior>
COURSE_SIM_INLINE void wait_prior(const thread_group& group) {
  __pipeline_wait_prior(kPrior);
  group.sync();
}
COURSE_SIM_INLINE void wait(const thread_group& group) { wait_prior<0>(group); }

}  // namespace cooperative_groups
// NOLINTEND(readability-identifier-naming)
