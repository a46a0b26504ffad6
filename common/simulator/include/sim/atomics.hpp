#pragma once

// Atomic functions. A traced thread loses its turn only where it waits or loops, so a read and a
// write with neither in between are atomic as they stand. Optimised ones run on several cores.

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "keywords.hpp"

namespace course::sim {

enum class Update {
  kCombines,  // A sum, for one. The value that it finds goes stale at once.
  kCompares,  // It leaves a better value alone, so a thread may look before it calls.
  kReplaces,  // It makes no use of the value that it finds.
};

// The two halves of an atomic access. The first is traced as the whole, and the second not at all.
void atomic_read(const void* address, void* value, std::size_t size, Update update);
void atomic_write(void* address, const void* value, std::size_t size);
void give_way();  // The thread changed nothing, so it may be spinning on a flag.

template <class T, class Result>
COURSE_SIM_INLINE T atomically(T* address, [[maybe_unused]] Update update, Result result) {
  T before, after;
#ifdef COURSE_SIM_TRACED
  atomic_read(address, &before, sizeof(T), update);
  after = result(before);
  atomic_write(address, &after, sizeof(T));
#else
  using Word =
      std::conditional_t<sizeof(T) == 2, short, std::conditional_t<sizeof(T) == 4, int, long long>>;
  Word old, updated;
  do {
    old = __atomic_load_n(reinterpret_cast<Word*>(address), __ATOMIC_SEQ_CST);
    before = __builtin_bit_cast(T, old);
    after = result(before);
    updated = __builtin_bit_cast(Word, after);
  } while (updated != old &&
           !__sync_bool_compare_and_swap(reinterpret_cast<Word*>(address), old, updated));
  if (updated == old) give_way();
#endif
  return before;
}

template <int kExponent>
struct Narrow;
template <int kExponent>
struct NarrowPair;

// Each function has the types that CUDA gives it, and no others.
template <class T, class... Others>
concept Word32Or = std::is_same_v<T, int> || std::is_same_v<T, unsigned> ||
    (std::is_same_v<T, Others> || ...);
template <class T, class... Others>
concept WordOr = Word32Or<T, unsigned long long, Others...>;
template <class T>
concept Addable = WordOr<T, float, double, Narrow<5>, Narrow<8>, NarrowPair<5>, NarrowPair<8>>;

}  // namespace course::sim

// Defines an atomic function by the value that it leaves in place of `old`.
#define COURSE_SIM_ONE_ATOMIC(name, Type, update, result)                                \
  template <Type T>                                                                      \
  COURSE_SIM_INLINE T name(T* address, std::type_identity_t<T> value) {                  \
    return course::sim::atomically(address, course::sim::Update::update,                 \
                                   [=]([[maybe_unused]] T old) -> T { return result; }); \
  }
#define COURSE_SIM_ATOMIC(name, Type, update, result)       \
  COURSE_SIM_ONE_ATOMIC(name, Type, update, result)         \
  COURSE_SIM_ONE_ATOMIC(name##_block, Type, update, result) \
  COURSE_SIM_ONE_ATOMIC(name##_system, Type, update, result)

COURSE_SIM_ATOMIC(atomicAdd, course::sim::Addable, kCombines, old + value)
COURSE_SIM_ATOMIC(atomicSub, course::sim::Word32Or, kCombines, old - value)
COURSE_SIM_ATOMIC(atomicExch, course::sim::WordOr<float>, kReplaces, value)
COURSE_SIM_ATOMIC(atomicMin, course::sim::WordOr<long long>, kCompares, value < old ? value : old)
COURSE_SIM_ATOMIC(atomicMax, course::sim::WordOr<long long>, kCompares, value > old ? value : old)
COURSE_SIM_ATOMIC(atomicInc, std::same_as<unsigned>, kCombines, old >= value ? 0 : old + 1)
COURSE_SIM_ATOMIC(atomicDec, std::same_as<unsigned>, kCombines,
                  old == 0 || old > value ? value : old - 1)
COURSE_SIM_ATOMIC(atomicAnd, course::sim::WordOr<long long>, kCompares, (old & value))
COURSE_SIM_ATOMIC(atomicOr, course::sim::WordOr<long long>, kCompares, old | value)
COURSE_SIM_ATOMIC(atomicXor, course::sim::WordOr<long long>, kCombines, old ^ value)

#define COURSE_SIM_SWAP(name)                                                             \
  template <course::sim::WordOr<unsigned short> T>                                        \
  COURSE_SIM_INLINE T name(T* address, std::type_identity_t<T> expected,                  \
                           std::type_identity_t<T> value) {                               \
    return course::sim::atomically(address, course::sim::Update::kCompares,               \
                                   [=](T old) { return old == expected ? value : old; }); \
  }
COURSE_SIM_SWAP(atomicCAS)
COURSE_SIM_SWAP(atomicCAS_block)
COURSE_SIM_SWAP(atomicCAS_system)

#undef COURSE_SIM_SWAP
#undef COURSE_SIM_ATOMIC
#undef COURSE_SIM_ONE_ATOMIC
