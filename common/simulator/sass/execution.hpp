#pragma once

// This file has the state of a warp in the replay, and the Execution through which one instruction
// reads and writes that state. Every instruction's handler takes an Execution, and calls it `x`.

#include <bit>
#include <cstring>
#include <deque>
#include <type_traits>
#include <utility>

#include "common/simulator/gpus/rates.hpp"
#include "common/simulator/memory/mapping.hpp"
#include "common/simulator/memory/wide_vectors.hpp"
#include "common/simulator/sass/instruction.hpp"
#include "common/simulator/sass/paths.hpp"

namespace course::sim::sass {

// An Arrival says when the result of a slow instruction is ready, and which instruction that is.
struct Arrival {
  Delay time;
  InstructionIndex cause = 0;

  void postpone_to(const Arrival& other) {
    if (time < other.time) *this = other;
  }
};

struct Warp {
  // A thread has 256 registers, and a warp has 64 uniform registers, which are the same for all
  // lanes. The widest operand takes four registers, and may start at the last one.
  static constexpr int kRegisters = 256 + 4, kUniformRegisters = 64 + 4;

  // These are the block's rank in the cluster, and the warp's number in the block.
  int rank = 0, number = 0;
  alignas(64) std::array<Lanes<std::uint32_t>, kRegisters> registers{};
  std::array<std::uint32_t, kUniformRegisters> uniform{};
  std::array<Mask, 2 * Operand::kFirstUniformPredicate> predicates{};
  // These flags mark values that came from the program's arrays. The registers come first, and then
  // the 16 predicates.
  std::array<bool, kRegisters + kUniformRegisters + 16> from_data{};

  Paths paths;
  // Each mask has the lanes that will meet again after a branch.
  std::array<Mask, 16> convergence_barriers{};
  Address polled = 0;  // The warp's latest volatile load read this address.
  int polls = 0;       // This many loads in a row read the same address before it.
  Mask sync_mask = 0;  // The latest WARPSYNC had this mask.
  // These lanes have arrived at the cluster's barrier, which is not yet open.
  Mask arrived_in_cluster = 0;
  bool has_timed_out = false;  // If this is set, the warp's next wait for an mbarrier may fail.

  // This is the warp's clock, as it would run if its block were alone on the GPU.
  Delay now;
  // A scoreboard tells when a slow result is ready. The hardware has six for each warp.
  std::array<Arrival, 6> scoreboards;
  Arrival copies;  // The asynchronous copies that are not yet committed arrive then.
  std::deque<Arrival> commit_groups, wgmma_groups;
  Arrival awaited;  // The warp's next instruction has to wait for this.

  void start(int rank_of_block, int own_number, unsigned threads_in_block) {
    rank = rank_of_block;
    number = own_number;
    paths.start(
        lanes_where([&](int lane) { return 0U + number * kLanes + lane < threads_in_block; }));
    from_data = {};
    polls = 0;
    arrived_in_cluster = 0;
    has_timed_out = false;
    now = {};
    scoreboards = {};
    copies = awaited = {};
    commit_groups.clear();
    wgmma_groups.clear();
  }

  // The warp waits for all of these groups except the newest `left_running`.
  void await(std::deque<Arrival>& groups, std::size_t left_running) {
    for (; groups.size() > left_running; groups.pop_front()) awaited.postpone_to(groups.front());
  }
};

class AddressSpaces;

// An Execution is one instruction, as the active lanes of one warp run it.
class Execution {
 public:
  const Instruction& instruction;
  InstructionIndex index;
  Warp& warp;
  Mask active;
  AddressSpaces& spaces;
  bool is_result_dead;               // A dead result need not be computed. See liveness.hpp.
  Delay delay = {kSlowInstruction};  // A scoreboard waits this long for the result.
  bool reads_data = false;           // This is true if the result comes from the program's arrays.
  bool stores_data = true;           // This is true if the stored value comes from those arrays.
  int parts_written = 0;             // The instruction has written this many registers.
  // If this is set, the instruction is tried again when its lanes are woken.
  bool must_sleep = false;

  bool has(Modifier modifier) const { return instruction.has(modifier); }
  int first_lane() const { return std::countr_zero(active) % kLanes; }

  // The result has the bits of an operand, or of the register that lies `part` places after it.
  Lanes<std::uint32_t> bits(std::size_t input, int part = 0) const {
    return for_lanes([from = source(input, part)](int lane) { return from[lane]; });
  }

  // The result is an operand's value, with any -, ~ or |...| applied. Masks apply those, because a
  // loop without branches can be vectorised.
  template <class T>
  Lanes<T> in(std::size_t input) const {
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    constexpr bool kIsFloat = std::is_floating_point_v<T>;
    constexpr Bits kAll = ~Bits{0}, kSign = ~(kAll >> 1);
    const Operand& from = instruction.in.at(input);
    const Bits kept = kIsFloat && from.absolute ? ~kSign : kAll;
    const Bits flipped = kIsFloat ? kSign * from.negated : kAll * (from.negated || from.inverted);
    const Bits added = !kIsFloat && from.negated;
    const Source low = source(input, 0), high = source(input, sizeof(T) == 8);
    return for_lanes([=](int lane) {
      const auto raw = static_cast<Bits>(std::uint64_t{high[lane]} << 32 | low[lane]);
      return std::bit_cast<T>(static_cast<Bits>(((raw & kept) ^ flipped) + added));
    });
  }

  Mask holds(const Operand& predicate) const {
    const Mask mask = predicate.index == Operand::kTrue ? ~0U : warp.predicates[predicate.index];
    return predicate.inverted ? ~mask : mask;
  }
  Mask test(std::size_t input) const { return holds(instruction.in.at(input)); }

  template <class T>
  void write(const Lanes<T>& values, int part = 0) {
    if constexpr (sizeof(T) == 8) {
      const auto wide = [&](int lane) { return std::bit_cast<std::uint64_t>(values[lane]); };
      write_part([&](int lane) { return static_cast<std::uint32_t>(wide(lane)); }, 0);
      write_part([&](int lane) { return static_cast<std::uint32_t>(wide(lane) >> 32); }, 1);
    } else {
      write_part([&](int lane) { return std::bit_cast<std::uint32_t>(values[lane]); }, part);
    }
  }

  void skip_result(int parts) { parts_written = parts; }

  void write_predicate(std::size_t which, Mask value) {
    if (which >= instruction.predicate_outputs.size()) return;
    const int number = instruction.predicate_outputs[which].index;
    Mask& flag = warp.predicates[number];
    flag = number < Operand::kFirstUniformPredicate ? (flag & ~active) | (value & active)
           : value & active                         ? ~0U
                                                    : 0;
  }

  // This function writes function(in<T>(0)[lane], in<U>(1)[lane], ...) for each lane.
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
  // A Source is either a register's lanes or one value for all lanes. The unused field is zero.
  struct Source {
    const Lanes<std::uint32_t>& lanes;
    std::uint32_t same;
    std::uint32_t operator[](int lane) const { return lanes[lane] | same; }
  };

  Source source(std::size_t input, int part) const {
    static constexpr Lanes<std::uint32_t> kZeros{};
    const Operand& from = instruction.in.at(input);
    if (from.kind == Operand::kRegister) return {warp.registers[from.index + part], 0};
    if (from.kind == Operand::kUniform) return {kZeros, warp.uniform[from.index + part]};
    return {kZeros, static_cast<std::uint32_t>(from.value >> 32 * (part & 1))};
  }

  void write_part(auto value_of, int part) {
    const Operand& to = instruction.out;
    parts_written = part + 1;
    if (to.kind == Operand::kUniform) warp.uniform[to.index + part] = value_of(first_lane());
    if (to.kind != Operand::kRegister) return;
    Lanes<std::uint32_t>& old = warp.registers[to.index + part];
    const Mask lanes = active;
    for (int lane = 0; lane < kLanes; ++lane)
      old[lane] ^= (old[lane] ^ value_of(lane)) & -Mask{has_lane(lanes, lane)};
  }
};

template <Handler kHandler>
COURSE_WIDE_VECTORS void with_wide_vectors(Execution& x) {
  kHandler(x);
}

// This picks a version of the handler that uses wide vectors, if the CPU has them. Each such
// version is slow to compile, so only the common instructions have one.
template <Handler kHandler>
Handler vectorised() {
  return has_wide_vectors() ? with_wide_vectors<kHandler> : kHandler;
}

}  // namespace course::sim::sass
