#include "common/simulator/runtime/fiber.hpp"

#include <array>
#include <memory>
#include <utility>

#include "common/simulator/memory/worker.hpp"
#include "common/support/host.hpp"

namespace course::sim {

#ifdef COURSE_HAS_BOOST_CONTEXT

Fiber::Fiber(Range stack, void (*endless_body)()) {
  struct BorrowedStack {
    Range range;
    boost::context::stack_context allocate() const {
      boost::context::stack_context context;
      context.size = range.bytes;
      context.sp = reinterpret_cast<void*>(range.end());
      return context;
    }
    void deallocate(boost::context::stack_context& /*context*/) const {}
  };
  inside_ = {std::allocator_arg, BorrowedStack{stack}, [=, this](boost::context::fiber&& outside) {
               outside_ = std::move(outside);
               endless_body();
               return std::move(outside_);
             }};
}

#else

Fiber::Fiber(Range stack, void (*endless_body)()) {
  getcontext(&inside_);
  inside_.uc_stack = {reinterpret_cast<void*>(stack.start), 0, stack.bytes};
  makecontext(&inside_, endless_body, 0);
}

#endif

namespace {

constexpr std::size_t kMostFibers = 1024;
constexpr std::size_t kGuardBytes = 64 << 10;

struct alignas(64) Pool {
  Range stacks;
  std::size_t made = 0, idle_count = 0;
  std::array<Fiber*, kMostFibers> idle{};
};
constinit std::array<Pool, kMostWorkers> pools;

}  // namespace

std::size_t FiberPool::stack_bytes() {
  static const std::size_t bytes = address_limit() ? 128 << 10 : 704 << 10;  // A GPU has 512 KB.
  return bytes;
}

Fiber* FiberPool::take(void (*endless_body)()) {
  Pool& pool = pools[worker];
  if (pool.idle_count > 0) return pool.idle[--pool.idle_count];  // Its stack is still cached.
  const std::size_t room = kGuardBytes + stack_bytes();
  if (pool.stacks.bytes == 0) pool.stacks = *new Mapping(kMostFibers * room);
  if (worker == 0) stacks_ = pool.stacks;
  const Address bottom = pool.stacks.start + pool.made * room;
  mprotect(reinterpret_cast<void*>(bottom), kGuardBytes, PROT_NONE);
  // Stacks that all ended at the same offset in a page would fight over a few cache sets.
  const Address stagger = pool.made++ % 128 * 448;
  const Address place = (bottom + room - stagger - sizeof(Fiber)) / 64 * 64;
  const Range stack{bottom + kGuardBytes, place - bottom - kGuardBytes};
  return new (reinterpret_cast<void*>(place)) Fiber(stack, endless_body);
}

void FiberPool::give_back(Fiber* fiber) { pools[worker].idle[pools[worker].idle_count++] = fiber; }

void FiberPool::abandon_all() { pools[worker].made = pools[worker].idle_count = 0; }

}  // namespace course::sim
