#pragma once

// One instruction, as one warp executes it: what it can read and write.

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

// When the result of a slow instruction arrives.
struct Arrival {
  Delay time;
  InstructionIndex cause = 0;

  void postpone_to(const Arrival& other) {
    if (time < other.time) *this = other;
  }
};

struct Warp {
  // The widest operand takes four registers, and may start at the last one.
  static constexpr int kRegisters = 256 + 4, kUniformRegisters = 64 + 4;

  int rank = 0, number = 0;  // Of its block in the cluster, and its own in that block.
  alignas(64) std::array<Lanes<std::uint32_t>, kRegisters> registers{};
  std::array<std::uint32_t, kUniformRegisters> uniform{};
  std::array<Mask, 2 * Operand::kFirstUniformPredicate> predicates{};
  // Which of the registers, and then of the 16 predicates, hold what came from the program's
  // arrays.
  std::array<bool, kRegisters + kUniformRegisters + 16> from_data{};

  Paths paths;
  std::array<Mask, 16> convergence_barriers{};  // The lanes that are to meet again at each.
  Address polled = 0;                           // By its latest volatile load,
  int polls = 0;                                // and so many before.
  Mask sync_mask = 0;                           // Of the latest WARPSYNC.
  Mask arrived_in_cluster = 0;  // At the cluster's barrier, which has not opened since.
  bool has_timed_out = false;   // Then its next wait for an mbarrier may fail.

  // Its time, were its block alone on the GPU.
  Delay now;
  std::array<Arrival, 6> scoreboards;  // The hardware has six for each warp.
  Arrival copies;                      // The asynchronous ones that are not yet committed.
  std::deque<Arrival> commit_groups, wgmma_groups;
  Arrival awaited;  // What its next instruction has to wait for.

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

  // Waits for all of these groups but the latest so many.
  void await(std::deque<Arrival>& groups, std::size_t left_running) {
    for (; groups.size() > left_running; groups.pop_front()) awaited.postpone_to(groups.front());
  }
};

class AddressSpaces;

class Execution {
 public:
  const Instruction& instruction;
  InstructionIndex index;
  Warp& warp;
  Mask active;
  AddressSpaces& spaces;
  bool is_result_dead;               // Then it need not be worked out. See liveness.hpp.
  Delay delay = {kSlowInstruction};  // Until the result is there, if a scoreboard waits for it.
  bool reads_data = false;           // Whether the result comes from the program's arrays.
  bool stores_data = true;           // The same of what it stores.
  int parts_written = 0;
  bool must_sleep = false;  // Then the instruction is tried again when its lanes are woken.

  bool has(Modifier modifier) const { return instruction.has(modifier); }
  int first_lane() const { return std::countr_zero(active) % kLanes; }

  // The bits of an operand, or of the `part`th register after it.
  Lanes<std::uint32_t> bits(std::size_t input, int part = 0) const {
    return for_lanes([from = source(input, part)](int lane) { return from[lane]; });
  }

  // An operand's value, with any -, ~ or |...| around it. Those are applied through masks, since a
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
  // A register's lanes, or else one value for them all. The other of the two is zeros.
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

// For the common instructions. Each takes a while to compile.
template <Handler kHandler>
Handler vectorised() {
  return has_wide_vectors() ? with_wide_vectors<kHandler> : kHandler;
}

}  // namespace course::sim::sass
