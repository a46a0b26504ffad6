#pragma once

// A value is *tainted* if a check wants to know where it goes. What is computed from it is tainted
// too, as in Valgrind. The taint says where the value came from.

#include <string>
#include <variant>
#include <vector>

#include "common/simulator/memory/region.hpp"
#include "common/simulator/memory/warp_at.hpp"

namespace course::sim {

// This is a value that nothing has set.
struct UnsetValue {
  enum class Source : std::uint8_t { kVariable, kAbsentLane };

  Source source;
  WarpAt read;           // Its code is 0 until the value has been read.
  const Region* region;  // This is the variable or the array. It is null for an absent lane.
  // These are offsets into that, or else the lane that each lane asked for.
  Lanes<std::size_t> offsets;
  // A struct or a word is often copied whole, although only a part of it is set. So the rest may
  // be copied too, and stays unset wherever it goes. Arithmetic on it ends that.
  bool may_be_copied = false;
  bool may_be_gap = false;  // It may be one of a struct's bytes that belong to no member.
  // It is in a local array that the thread set in part, before a barrier.
  bool looks_shared = false;
  bool is_partly_set = false;  // Some of its bytes have a value, but not all.

  // Bulk copies and tensor cores work on whole tiles, whose padding often has no value. So what
  // they have read is followed through shared memory too, and only global memory counts as a store.
  bool may_be_padding = false;

  // The compiler makes variables of its own, such as a copy of an argument.
  bool is_compilers_own() const {
    return region && region->kind == MemoryKind::kLocal && !region->is_variable();
  }
};

// This is an infinity or a NaN that an operation made from finite values.
struct NonFiniteValue {
  enum class Cause : std::uint8_t {
    kOverflow,
    kExponentialOverflow,
    kPole,       // 1 / 0 and log(0) are of this kind.
    kUndefined,  // 0 / 0 and sqrt(-1) are of this kind.
  };

  Cause cause;
  WarpAt made;
  std::string operation;  // A function such as "expf", or an instruction such as "add".
  std::vector<double> inputs;
  double result;
  std::string type;        // An example is "float".
  bool is_hidden = false;  // A division by it has given 0, which is finite, but wrong.
};

// A ByteMask has a bit for each byte of a register. The lowest bit is for the first byte.
using ByteMask = std::uint8_t;

constexpr ByteMask first_bytes(int count) { return static_cast<ByteMask>((1U << count) - 1); }

// This is a register in which some bytes are set, and others are not. It may hold several small
// values, such as two halves, and then the program may use only those that are set.
struct PartlyUnsetWord {
  UnsetValue rest;  // This describes the bytes that are not set.
  ByteMask unset_bytes;
  bool is_one_number;  // Then arithmetic on the register needs all of its bytes.
};

// This is a pointer that the launch passed to the kernel.
struct KernelPointer {
  std::size_t offset;  // This is its place among the kernel's parameters.
};

// Where two kinds meet in one register, the one that comes first here is kept.
using Taint = std::variant<UnsetValue, NonFiniteValue, PartlyUnsetWord, KernelPointer>;

// This says where an unset value came from. It holds an UnsetValue, or is null for a value that is
// set.
using UnsetOrigin = std::shared_ptr<const Taint>;

}  // namespace course::sim
