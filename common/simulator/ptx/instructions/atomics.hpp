#pragma once

// This file has atom and red. Hopper's asynchronous reductions do the same arithmetic.

#include "common/simulator/ptx/decoder.hpp"

namespace course::sim::ptx {

enum class AtomicOperation : std::uint8_t {
  kAdd,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  kInc,
  kDec,
  kExch,
  kCas
};

AtomicOperation take_atomic_operation(Decoder& decoder);

// This returns the bits that take the place of `old`. Only kCas uses `other`.
std::uint64_t combine_atomically(AtomicOperation operation, Type type, std::uint64_t old,
                                 std::uint64_t value, std::uint64_t other, bool is_shared);

}  // namespace course::sim::ptx
