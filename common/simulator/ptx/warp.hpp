#pragma once

// This file has what an instruction can read and write, as one warp runs it.

#include <array>
#include <bit>
#include <type_traits>

#include "common/simulator/memory/observer.hpp"
#include "common/simulator/ptx/instruction.hpp"

namespace course::sim::ptx {

class Block;
struct Frame;

// This is how a register keeps a value. An integer of 8 or 16 bits is in the low bits.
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

// This is an operand's value in each lane.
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

// Many registers are *uniform*: they hold the same value in all lanes, as a loop's counter does.
// Such a value is worked out once, and is spread over the lanes only if an instruction needs it
// there. This comes just before the lanes of every register but a predicate.
struct alignas(32) RegisterHeader {
  std::uint64_t uniform_bits;
  bool is_uniform, needs_spreading;
  // It is known if the register is not uniform, and has been used as an address.
  AddressPattern pattern = {};
};

constexpr std::uint32_t register_bytes(Operand::Width width) {
  return sizeof(RegisterHeader) + kLanes * (width == Operand::Width::k64 ? 8 : 4);
}

inline RegisterHeader& header_of(std::byte* lanes) {
  return reinterpret_cast<RegisterHeader*>(lanes)[-1];
}

class Warp {
 public:
  Warp(Block& block, unsigned number) : block(block), number(number) {}

  // These read and write registers.

  template <class T>
  Values<T> read(const Operand& from) const {
    if constexpr (std::is_same_v<T, bool>) {
      return {*place<Mask>(from)};
    } else {
      return {spread<Bits<T>>(from).data()};
    }
  }

  template <class T>
  bool is_uniform(const Operand& operand) const {
    if constexpr (std::is_same_v<T, bool>) {
      const Mask mask = *place<Mask>(operand) & in_frame;
      return mask == 0 || mask == in_frame;
    } else {
      return header(operand).is_uniform;
    }
  }

  template <class T>
  T read_uniform(const Operand& from) const {
    if constexpr (std::is_same_v<T, bool>) {
      return *place<Mask>(from) & in_frame;
    } else {
      return from_bits<T>(static_cast<Bits<T>>(header(from).uniform_bits));
    }
  }

  template <class T>
  void write_uniform(const Operand& to, T value, Mask lanes) {
    if constexpr (std::is_same_v<T, bool>) {
      write_predicate(to, value ? kAllLanes : 0);
    } else if (lanes == in_frame) {
      RegisterHeader& known = header(to);
      known.uniform_bits = to_bits(value);
      known.is_uniform = known.needs_spreading = true;
    } else {
      write_some(to, to_bits(value), lanes);
    }
  }

  // This sets the active lanes to value_of(lane), which may depend only on that lane's own
  // registers.
  template <class Function>
  void write_lanewise(const Operand& to, Function value_of) {
    using T = decltype(value_of(0));
    if constexpr (std::is_same_v<T, bool>) {
      write(to, value_of);
    } else {
      Lanes<Bits<T>> aside;
      const bool is_whole = active == in_frame;
      Bits<T>* const values = is_whole ? place<Bits<T>>(to) : aside.data();
#ifndef __clang__
#pragma GCC ivdep  // The output may be an input too, but then it is the very same lanes.
#endif
      for (int lane = 0; lane < kLanes; ++lane) values[lane] = to_bits<T>(value_of(lane));
      is_whole ? mark_as_varying(to) : write_some(to, aside, active);
    }
  }

  // This sets the active lanes to value_of(lane). That is called for all 32, before any is set.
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
    if (lanes != in_frame) return write_some(to, values, lanes);
    copy_lanes(place<T>(to), values.data());
    mark_as_varying(to);
  }

  // The same, for values that lie side by side in memory.
  template <class T>
  void write_from_memory(const Operand& to, const std::byte* values, Mask lanes) {
    if (lanes != in_frame) {
      Lanes<T> aside;
      copy_lanes(aside.data(), values);
      return write_some(to, aside, lanes);
    }
    copy_lanes(place<T>(to), values);
    mark_as_varying(to);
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
      spread<Bits<T>>(to)[lane] = to_bits(value);
      mark_as_varying(to);
    }
  }

  // These reach memory.

  AddressPattern& pattern_of(const Operand& operand) const { return header(operand).pattern; }
  // This gives generic addresses, whatever the space.
  Lanes<Address> addresses(const Operand& address) const;

  // This checks and announces an access, and returns where each of those lanes' bytes are. A lane
  // whose access is invalid gets some harmless zeros instead. A read of bytes that are not set is
  // reported at once.
  Lanes<std::byte*> locate(const AccessKind& kind, const Lanes<Address>& addresses, Mask lanes);

  // These announce events.

  WarpAt here(Mask lanes) const;
  void announce(const Misuse& misuse, Mask lanes) const;
  void count(CountedWork kind, std::uint64_t amount) const;
  // This ends the launch.
  [[noreturn]] void fail(Failure::Kind kind, std::string cause = {}, std::string hint = {}) const;

  Block& block;
  const unsigned number;
  Mask active = 0;  // These are the lanes that run the present instruction.

  // The scheduler keeps these up to date.
  const Instruction* instruction = nullptr;
  Frame* frame = nullptr;
  // These are the lanes that are in that call. What the others hold there means nothing.
  Mask in_frame = 0;
  std::array<std::byte*, 3> banks{};
  bool has_polled = false;  // This tells whether it has looked at memory that others may change.
  bool has_taints = false;  // Then each instruction has to pass them on.

  // An instruction sets these to end the warp's turn, so that other warps catch up.
  Mask waiting_lanes = 0;  // They have found an mbarrier closed, and stop at the end of their loop.
  Mask pausing_lanes = 0;  // They stop there too, but they are getting on with their work.
  bool must_retry = false;  // This instruction, which is one for a whole warp, cannot finish yet.

  // At a shuffle or a vote, these are the lanes that have met, and the first input of each.
  Mask met = 0;
  Lanes<std::uint64_t> offered{};

 private:
  // A plain copy would become narrow stores, on which the next wide load has to wait.
  template <class T>
  static void copy_lanes(T* to, const void* from) {
    using Piece [[gnu::vector_size(32), gnu::may_alias, gnu::aligned(1)]] = std::uint32_t;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kLanes * sizeof(T) / sizeof(Piece); ++i)
      reinterpret_cast<Piece*>(to)[i] = static_cast<const Piece*>(from)[i];
  }

  template <class T, class Function>
  static void set_lanes(Lanes<T>& lanes, Function value_of) {
#pragma GCC unroll 32
    for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = value_of(lane);
  }

  RegisterHeader& header(const Operand& operand) const {
    return header_of(place<std::byte>(operand));
  }

  void mark_as_varying(const Operand& operand) {
    RegisterHeader& known = header(operand);
    known.is_uniform = known.needs_spreading = false;
    known.pattern.lanes = 0;
  }

  template <class T>
  Lanes<T>& spread(const Operand& operand) const {
    Lanes<T>& lanes = *place<Lanes<T>>(operand);
    if (RegisterHeader& known = header(operand); known.needs_spreading) {
      set_lanes(lanes, [bits = static_cast<T>(known.uniform_bits)](int) { return bits; });
      known.needs_spreading = false;
    }
    return lanes;
  }

  // The other lanes keep their values.
  void write_some(const Operand& to, const Lanes<std::uint32_t>& values, Mask lanes);
  void write_some(const Operand& to, const Lanes<std::uint64_t>& values, Mask lanes);
  void write_some(const Operand& to, std::uint32_t value, Mask lanes);
  void write_some(const Operand& to, std::uint64_t value, Mask lanes);
  template <class T>
  void blend(const Operand& to, const Lanes<T>& values, Mask lanes);

  template <class T>
  T* place(const Operand& operand) const {
    return reinterpret_cast<T*>(banks[static_cast<std::size_t>(operand.bank)] + operand.offset);
  }
};

// These read and write one lane of an operand, whether it has 32 bits or 64.
inline std::uint64_t read_lane_bits(const Warp& warp, const Operand& from, int lane) {
  return from.width == Operand::Width::k64 ? warp.read<std::uint64_t>(from)[lane]
                                           : warp.read<std::uint32_t>(from)[lane];
}

inline void write_lane_bits(Warp& warp, const Operand& to, int lane, std::uint64_t bits) {
  if (to.width == Operand::Width::k64) {
    warp.write_lane(to, lane, bits);
  } else {
    warp.write_lane(to, lane, static_cast<std::uint32_t>(bits));
  }
}

}  // namespace course::sim::ptx
