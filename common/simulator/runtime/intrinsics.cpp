// The device functions that need the scheduler.

#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <bit>
#include <cstring>
#include <sim/maths.hpp>
#include <sim/synchronisation.hpp>
#include <vector>

#include "common/simulator/runtime/block.hpp"
#include "common/simulator/runtime/hooks.hpp"

namespace course::sim {

int lane() { return Block::running()->lane(); }

int meet_block(bool predicate) { return Block::running()->meet_block(predicate, COURSE_CALLER); }

std::uint64_t shuffle(unsigned mask, std::uint64_t value, int source, Number number) {
  Block& block = *Block::running();
  Tracer* tracer = block.tracer();
  if (tracer) tracer->checks().shuffles();
  const Block::Met met = block.meet_warp(Block::Meeting::kExchange, mask, value, COURSE_CALLER);
  const Block::Deafness deaf;
  if (!(met.lanes >> source & 1))
    return tracer ? tracer->checks().undefined_value(block.culprit(COURSE_CALLER), source, number)
                  : 0;
  if (tracer) tracer->checks().receive_from(tracer->checks_of_lane(source));
  return met.values[source];
}

void fence(bool device_wide) {
  const Block::Deafness deaf;
  deaf.tracer ? deaf.tracer->fence(device_wide) : __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void* declare_local(const char* name, const volatile void* address, const Layout& layout,
                    bool is_set) {
  const Block::Deafness deaf;
  const auto on_stack = reinterpret_cast<Address>(address);
  return reinterpret_cast<void*>(
      deaf.tracer ? deaf.tracer->declare_local(name, on_stack, layout, is_set, COURSE_CALLER)
                  : on_stack);
}

unsigned match(unsigned mask, std::uint64_t value, std::uint64_t wanted) {
  const Block::Met met =
      Block::running()->meet_warp(Block::Meeting::kExchange, mask, value, COURSE_CALLER);
  unsigned lanes = 0;
  for (int lane = 0; lane < kLanes; ++lane) lanes |= unsigned{met.values[lane] == wanted} << lane;
  return lanes & met.lanes;
}

int lane_of_rank(unsigned group, int rank) {
  const int first = std::countr_zero(group);
  if (rank < std::countr_one(group >> first)) return first + rank;
  for (; rank > 0; --rank) group &= group - 1;
  return std::countr_zero(group);
}

unsigned lanes_of_ranks(unsigned group, int first, int count) {
  const auto from = [=](int rank) { return ~std::uint64_t{0} << lane_of_rank(group, rank); };
  return group & from(first) & ~from(first + count);
}

unsigned ranks_of_lanes(unsigned group, unsigned lanes) {
  unsigned ranks = 0;
  for (int rank = 0; group; ++rank, group &= group - 1)
    ranks |= (lanes >> std::countr_zero(group) & 1) << rank;
  return ranks;
}

unsigned dot4(unsigned a, unsigned b, unsigned sum, bool is_signed) {
  int zeros = 0;
  for (int bit = 0; bit < 32; bit += 8) {
    const int product =
        is_signed ? static_cast<std::int8_t>(a >> bit) * static_cast<std::int8_t>(b >> bit)
                  : static_cast<std::uint8_t>(a >> bit) * static_cast<std::uint8_t>(b >> bit);
    sum += product;
    zeros += product == 0;
  }
  if (Block::listener) Recording::current()->report.full_dp4as += zeros <= 1;
  return sum;
}

// There are no cycles to count. Each look moves the clock far on, so that a wait for it ends soon.
long long device_clock() {
  static constinit thread_local long long cycles = 0;
  if (Block::running()) Block::running()->has_read_clock = true;
  return cycles += 10'000;
}

void note_return() {
  if (Block::listener) Block::listener->early_return(COURSE_CALLER);
}

}  // namespace course::sim

using namespace course::sim;

void __syncwarp(unsigned mask) {
  Block::running()->meet_warp(Block::Meeting::kSynchronise, mask, 0, COURSE_CALLER);
}

unsigned __activemask() {
  return Block::running()->meet_warp(Block::Meeting::kWhoIsHere, 0, 0, COURSE_CALLER).lanes;
}

void __trap() { Block::running()->crash(COURSE_CALLER, "calls __trap()"); }

void __pipeline_memcpy_async(void* shared, const void* global, std::size_t size,
                             std::size_t zero_fill) {
  const int width = static_cast<int>(size);
  if (zero_fill == 0) {
    observe(global, width, Action::kRead, COURSE_CALLER);
  } else if (zero_fill < size) {  // It may run up to the array's last byte, but not beyond.
    observe(static_cast<const char*>(global) + size - zero_fill - 1, 1, Action::kRead,
            COURSE_CALLER);
  }
  observe(shared, width, Action::kCopy, COURSE_CALLER);
  Thread& thread = Block::running()->thread();
  thread.copies.push_back({shared, global, size, zero_fill, thread.batches});
}

void __pipeline_commit() { ++Block::running()->thread().batches; }

void __pipeline_wait_prior(std::size_t prior) {
  Block& block = *Block::running();
  Thread& thread = block.thread();
  std::erase_if(thread.copies, [&](const PendingCopy& copy) {
    if (copy.batch + prior >= thread.batches) return false;
    const std::size_t copied = copy.bytes - copy.zero_fill;
    std::memcpy(copy.to, copy.from, copied);
    std::memset(static_cast<char*>(copy.to) + copied, 0, copy.zero_fill);
    if (Tracer* tracer = block.tracer()) {
      tracer->copy_arrives(reinterpret_cast<Address>(copy.to), static_cast<int>(copy.bytes));
    }
    return true;
  });
}
