#pragma once

#include <cstddef>

#include "common/simulator/memory/mapping.hpp"

#ifdef COURSE_HAS_BOOST_CONTEXT
#include <boost/context/fiber.hpp>
#else
#include <ucontext.h>
#endif

namespace course::sim {

// A function with a stack of its own, which can stop half way and go on later. Each thread of a
// block is one, so that it can wait at a barrier while the others run.
//
// A fiber is never destroyed, as that would run the rest of a broken kernel's destructors: its
// place is simply used for a new one.
class Fiber {
 public:
  Fiber(Range stack, void (*endless_body)());
  ~Fiber() = delete;

  // The first runs the fiber until it calls the second. After a switch the CPU guesses every return
  // wrongly, so they and their callers are inlined.
#ifdef COURSE_HAS_BOOST_CONTEXT
  [[gnu::always_inline]] void resume() { inside_ = std::move(inside_).resume(); }
  [[gnu::always_inline]] void suspend() { outside_ = std::move(outside_).resume(); }

 private:
  boost::context::fiber inside_, outside_;
#else
  void resume() { swapcontext(&outside_, &inside_); }
  void suspend() { swapcontext(&inside_, &outside_); }

 private:
  ucontext_t inside_, outside_;  // Always there, but each switch costs a system call.
#endif
};

// The running worker's fibers and their stacks, which outlive launches.
class FiberPool {
 public:
  static bool is_stack(Address address) { return stacks_.contains(address); }  // Of worker 0.
  static std::size_t stack_bytes();

  static Fiber* take(void (*endless_body)());
  static void give_back(Fiber* fiber);
  static void abandon_all();  // After a launch was cut short.

 private:
  static inline constinit Range stacks_;
};

}  // namespace course::sim
