#pragma once

// One instruction, as one warp executes it: what it can read and write.

#include <bit>
#include <bitset>
#include <cstring>
#include <deque>
#include <type_traits>
#include <utility>

#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/sass/instruction.hpp"
#include "common/simulator/sass/paths.hpp"

namespace course::sim::sass {

// When the result of a slow instruction arrives.
struct Arrival {
  Delay time;
  InstructionIndex cause = 0;
};

struct Warp {
  static constexpr int kRegisters = 256 + 4, kUniformRegisters = 64 + 4;  // Room for the widest.

  int number = 0;
  std::array<Lanes<std::uint32_t>, kRegisters> registers{};
  std::array<std::uint32_t, kUniformRegisters> uniform{};
  std::array<Mask, 2 * Operand::kFirstUniformPredicate> predicates{};
  // Which of all these hold what came from the program's arrays.
  std::bitset<kRegisters + kUniformRegisters + 16> from_data;

  Paths paths;
  std::array<Mask, 16> convergence_barriers{};  // The lanes that are to meet again at each.
  Mask sync_mask = 0;                           // Of the latest WARPSYNC.

  // Its time, were its block alone on the GPU.
  Delay now;
  std::array<Arrival, 6> scoreboards;
  Arrival copies;  // The asynchronous ones that are not yet committed.
  std::deque<Arrival> commit_groups;
  Arrival awaited;  // What its next instruction has to wait for.
};

class AddressSpaces;

class Execution {
 public:
  const Instruction& instruction;
  InstructionIndex index;
  Warp& warp;
  Mask active;
  AddressSpaces& spaces;
  Delay delay = {kSlowInstruction};  // Until the result is there, if a scoreboard waits for it.
  bool reads_data = false;           // Whether the result comes from the program's arrays.
  bool stores_data = true;           // The same of what it stores.
  int parts_written = 0;

  bool has(Modifier modifier) const { return instruction.has(modifier); }
  int first_lane() const { return std::countr_zero(active); }

  // The bits of an operand, or of the `part`th register after it.
  Lanes<std::uint32_t> bits(std::size_t input, int part = 0) const {
    const Operand& from = instruction.in.at(input);
    if (from.kind == Operand::kRegister) return warp.registers[from.index + part];
    const auto same =
        static_cast<std::uint32_t>(from.kind == Operand::kUniform ? warp.uniform[from.index + part]
                                                                  : from.value >> 32 * (part & 1));
    return for_lanes([=](int) { return same; });
  }

  // An operand's value, with any -, ~ or |...| around it.
  template <class T>
  Lanes<T> in(std::size_t input) const {
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    const Operand& from = instruction.in.at(input);
    Lanes<Bits> all;
    if constexpr (sizeof(T) == 8) {
      all = for_lanes([low = bits(input), high = bits(input, 1)](int l) {
        return Bits{high[l]} << 32 | low[l];
      });
    } else {
      all = bits(input);
    }
    if (from.negated || from.absolute || from.inverted) {
      constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);
      for (Bits& one : all) {
        if constexpr (std::is_floating_point_v<T>) {
          one = (from.absolute ? one & ~kSign : one) ^ (from.negated ? kSign : 0);
        } else {
          one = from.negated ? -one : from.inverted ? ~one : one;
        }
      }
    }
    return std::bit_cast<Lanes<T>>(all);
  }

  Mask holds(const Operand& predicate) const {
    const Mask mask = predicate.index == Operand::kTrue ? ~0U : warp.predicates[predicate.index];
    return predicate.inverted ? ~mask : mask;
  }
  Mask test(std::size_t input) const { return holds(instruction.in.at(input)); }

  template <class T>
  void write(const Lanes<T>& values, int part = 0) {
    if constexpr (sizeof(T) == 8) {
      const auto wide = std::bit_cast<Lanes<std::uint64_t>>(values);
      write(for_lanes([&](int lane) { return static_cast<std::uint32_t>(wide[lane]); }));
      write(for_lanes([&](int lane) { return static_cast<std::uint32_t>(wide[lane] >> 32); }), 1);
    } else {
      write_part(std::bit_cast<Lanes<std::uint32_t>>(values), part);
    }
  }

  void write_predicate(std::size_t which, Mask value) {
    if (which >= instruction.predicate_outputs.size()) return;
    const int number = instruction.predicate_outputs[which].index;
    Mask& flag = warp.predicates[number];
    flag = number < Operand::kFirstUniformPredicate ? (flag & ~active) | (value & active)
           : value & active                         ? ~0U
                                                    : 0;
  }

  // Gives function(in<T>(0)[lane], in<U>(1)[lane], ...).
  template <class... Inputs, class Function>
  void map(Function function) {
    [&]<std::size_t... kInput>(std::index_sequence<kInput...>) {
      [&](const auto&... inputs) {
        write(for_lanes([&](int lane) { return function(inputs[lane]...); }));
      }(in<Inputs>(kInput)...);
    }
    (std::index_sequence_for<Inputs...>{});
  }

  // A comparison's result is combined with another predicate, and so is its opposite.
  Mask combine(Mask result, std::size_t input) const {
    const Mask other = test(input);
    return has("OR") ? result | other : has("XOR") ? result ^ other : result & other;
  }
  void write_comparison(Mask result, std::size_t input) {
    const Mask opposite = combine(~result, input);
    write_predicate(0, combine(result, input));
    write_predicate(1, opposite);
  }

 private:
  void write_part(const Lanes<std::uint32_t>& values, int part) {
    const Operand& to = instruction.out;
    parts_written = part + 1;
    if (to.kind == Operand::kUniform) warp.uniform[to.index + part] = values[first_lane()];
    if (to.kind != Operand::kRegister) return;
    Lanes<std::uint32_t>& old = warp.registers[to.index + part];
    old = active == ~0U
              ? values
              : for_lanes([&](int l) { return has_lane(active, l) ? values[l] : old[l]; });
  }
};

}  // namespace course::sim::sass
