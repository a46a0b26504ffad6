#pragma once

// What an instruction can read and write, as one warp runs it.

#include <array>
#include <bit>
#include <type_traits>

#include "common/simulator/memory/observer.hpp"
#include "common/simulator/ptx/instruction.hpp"

namespace course::sim::ptx {

class Block;
struct Frame;

// How a register keeps a value. An integer of 8 or 16 bits is in the low bits.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
T from_bits(Bits<T> bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
Bits<T> to_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Bits<T>>(value);
  } else {
    return static_cast<Bits<T>>(value);
  }
}

// An operand's value in each lane.
template <class T>
struct Values {
  const Bits<T>* bits;
  T operator[](int lane) const { return from_bits<T>(bits[lane]); }
};

template <>
struct Values<bool> {
  Mask mask;
  bool operator[](int lane) const { return has_lane(mask, lane); }
};

class Warp {
 public:
  Warp(Block& block, unsigned number) : block(block), number(number) {}

  // Registers

  template <class T>
  Values<T> read(const Operand& from) const {
    if constexpr (std::is_same_v<T, bool>) {
      return {*place<Mask>(from)};
    } else {
      return {place<Bits<T>>(from)};
    }
  }

  // Sets the active lanes to value_of(lane). That is called for all 32, before any is set.
  template <class Function>
  void write(const Operand& to, Function value_of) {
    using T = decltype(value_of(0));
    if constexpr (std::is_same_v<T, bool>) {
      write_predicate(to, lanes_where(value_of));
    } else {
      write_bits(to, for_lanes([&](int lane) { return to_bits<T>(value_of(lane)); }), active);
    }
  }

  template <class T>
  void write_bits(const Operand& to, const Lanes<T>& values, Mask lanes) {
    Lanes<T>& old = *place<Lanes<T>>(to);
    if (lanes == kAllLanes) {
      old = values;
      return;
    }
    for (int lane = 0; lane < kLanes; ++lane)
      old[lane] ^= (old[lane] ^ values[lane]) & -T{has_lane(lanes, lane)};
  }

  void write_predicate(const Operand& to, Mask value) {
    Mask& old = *place<Mask>(to);
    old = (old & ~active) | (value & active);
  }

  template <class T>
  void write_lane(const Operand& to, int lane, T value) {
    if constexpr (std::is_same_v<T, bool>) {
      Mask& old = *place<Mask>(to);
      old = (old & ~kLaneBit[lane]) | (value ? kLaneBit[lane] : 0);
    } else {
      place<Bits<T>>(to)[lane] = to_bits(value);
    }
  }

  // Memory

  Lanes<Address> addresses(const Operand& address) const;  // Generic ones, whatever the space.

  // Checks and announces an access, and returns where each of those lanes' bytes are. A lane that
  // strays gets some harmless zeros instead. A read of bytes that are not set is reported at once.
  Lanes<std::byte*> locate(const AccessKind& kind, const Lanes<Address>& addresses, Mask lanes);

  // Events

  WarpAt here(Mask lanes) const;
  void announce(const Mishap& mishap, Mask lanes) const;
  void count(CountedWork kind, std::uint64_t amount) const;
  [[noreturn]] void fail(Failure::Kind kind, std::string cause = {}) const;  // Ends the launch.

  Block& block;
  const unsigned number;
  Mask active = 0;  // The lanes that run the present instruction.

  // The scheduler keeps these up to date.
  const Instruction* instruction = nullptr;
  Frame* frame = nullptr;
  std::array<std::byte*, 3> banks{};
  bool has_polled = false;         // Whether it has looked at memory that others may change.
  bool has_unset_values = false;   // Then each instruction has to pass them on.

  // At a shuffle or a vote: the lanes that have met, and what each brought as its first input.
  Mask met = 0;
  Lanes<std::uint64_t> offered{};

 private:
  template <class T>
  T* place(const Operand& operand) const {
    return reinterpret_cast<T*>(banks[static_cast<std::size_t>(operand.bank)] + operand.offset);
  }
};

}  // namespace course::sim::ptx
