// This file replays the instructions by which lanes learn where they are and exchange values. Its
// table also lists the instructions for control flow, which replay.cpp carries out.

#include <algorithm>

#include "common/simulator/sass/address_spaces.hpp"

namespace course::sim::sass {
namespace {

// The result is the number by which an operand names that special register.
constexpr int number_of_special(std::string_view name) {
  return static_cast<int>(std::ranges::find(kSpecialRegisters, name) - kSpecialRegisters);
}

void read_special(Execution& x) {
  const Operand& from = x.instruction.in.at(0);
  const dim3 size = x.spaces.block_size;
  const uint3 block = x.spaces.block_of(x.warp).index;
  x.write(for_lanes([&](int lane) -> std::uint32_t {
    const unsigned thread = x.warp.number * kLanes + lane, self = 1U << lane;
    switch (from.kind == Operand::kSpecial ? from.index : Operand::kNone) {
      case number_of_special("SR_TID.X"):
        return thread % size.x;
      case number_of_special("SR_TID.Y"):
        return thread / size.x % size.y;
      case number_of_special("SR_TID.Z"):
        return thread / size.x / size.y;
      case number_of_special("SR_CTAID.X"):
        return block.x;
      case number_of_special("SR_CTAID.Y"):
        return block.y;
      case number_of_special("SR_CTAID.Z"):
        return block.z;
      case number_of_special("SR_LANEID"):
        return lane;
      case number_of_special("SR_EQMASK"):
        return self;
      case number_of_special("SR_LTMASK"):
        return self - 1;
      case number_of_special("SR_LEMASK"):
        return self | (self - 1);
      case number_of_special("SR_GTMASK"):
        return ~(self | (self - 1));
      case number_of_special("SR_GEMASK"):
        return ~(self - 1);
      case number_of_special("SR_SWINHI"):
        return kSharedTag;
      case number_of_special("SR_CgaCtaId"):
        return x.warp.rank;
      default:
        return 0;
    }
  }));
}

// CS2R reads the clock, or clears a pair of registers.
void read_clock(Execution& x) {
  const bool is_clock = x.instruction.in.at(0).kind == Operand::kSpecial;
  const auto now = static_cast<std::uint64_t>(is_clock ? x.warp.now.cycles : 0);
  if (x.has("32")) return x.write(for_lanes([=](int) { return static_cast<std::uint32_t>(now); }));
  x.write(for_lanes([=](int) { return now; }));
}

// The last operand has the lane beyond which nobody reads. Its next byte has the mask of a segment.
void shuffle(Execution& x) {
  const Lanes<int> values = x.in<int>(0), by = x.in<int>(1), bounds = x.in<int>(2);
  Mask inside = 0;
  x.write(for_lanes([&](int lane) {
    const int segment = bounds[lane] >> 8 & 31, first = lane & segment, step = by[lane] & 31;
    const int limit = first | (bounds[lane] & 31 & ~segment);
    const int source = x.has("UP")     ? lane - step
                       : x.has("DOWN") ? lane + step
                       : x.has("BFLY") ? lane ^ step
                                       : first | (step & ~segment);
    if (x.has("UP") ? source < limit : source > limit) return values[lane];
    inside |= 1U << lane;
    return values[source];
  }));
  x.write_predicate(0, inside);
  x.delay = {kSharedLatency};
}

void vote(Execution& x) {
  const Mask yes_votes = x.test(0) & x.active;
  x.write(for_lanes([=](int) { return yes_votes; }));
  const bool is_passed = x.has("ALL")  ? yes_votes == x.active
                         : x.has("EQ") ? yes_votes == x.active || !yes_votes
                                       : yes_votes != 0;
  x.write_predicate(0, is_passed ? ~0U : 0);
}

void elect(Execution& x) {
  x.write(for_lanes([&](int) { return x.first_lane(); }));
  x.write_predicate(0, kLaneBit[x.first_lane()]);
}

void match(Execution& x) {
  const Lanes<std::uint32_t> low = x.bits(0), high = x.bits(0, x.has("U64"));
  const Lanes<Mask> alike = for_lanes([&](int a) {
    return x.active & lanes_where([&](int b) { return low[a] == low[b] && high[a] == high[b]; });
  });
  const Mask all = alike[x.first_lane()] == x.active ? x.active : 0;
  x.write(x.has("ALL") ? for_lanes([=](int) { return all; }) : alike);
  x.write_predicate(0, all);
}

void reduce(Execution& x) {
  const Lanes<std::uint32_t> values = x.bits(0);
  const std::uint32_t sign = x.has("S32") ? 1U << 31 : 0;
  std::uint32_t total = values[x.first_lane()];
  for (int lane = x.first_lane() + 1; lane < kLanes; ++lane) {
    const std::uint32_t next = values[lane];
    if (!has_lane(x.active, lane)) continue;
    total = x.has("SUM")   ? total + next
            : x.has("MIN") ? std::min(total ^ sign, next ^ sign) ^ sign
            : x.has("MAX") ? std::max(total ^ sign, next ^ sign) ^ sign
            : x.has("OR")  ? total | next
            : x.has("XOR") ? total ^ next
                           : total & next;
  }
  x.write(for_lanes([=](int) { return total; }));
}

void read_votes(Execution& x) {
  x.write(for_lanes([&](int) { return x.spaces.block_of(x.warp).barriers.votes; }));
  x.write_predicate(0, x.spaces.block_of(x.warp).barriers.vote_holds ? ~0U : 0);
}

void write_zero(Execution& x) { x.write(Lanes<int>{}); }

}  // namespace

const std::vector<Opcode>& warp_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "S2R", .run = read_special},
      {.name = "S2UR", .run = read_special},
      {.name = "CS2R", .unit = kLogic, .run = read_clock},
      {.name = "SHFL", .unit = kShared, .output_predicates = 1, .run = shuffle},
      {.name = "VOTE", .unit = kLogic, .output_predicates = 1, .run = vote},
      {.name = "VOTEU", .unit = kLogic, .output_predicates = 1, .run = vote},
      {.name = "ELECT", .unit = kLogic, .output_predicates = 1, .run = elect},
      {.name = "MATCH", .unit = kSpecial, .output_predicates = 1, .run = match},
      {.name = "REDUX", .unit = kSpecial, .run = reduce},
      {.name = "B2R", .output_predicates = 1, .run = read_votes},
      {.name = "BMOV", .run = write_zero},
      {.name = "LEPC", .run = write_zero},
      {.name = "BRA", .output_registers = 0, .flow = Opcode::kBranch},
      {.name = "BRX", .output_registers = 0, .flow = Opcode::kJump},
      {.name = "CALL", .output_registers = 0, .flow = Opcode::kCall},
      {.name = "RET", .output_registers = 0, .flow = Opcode::kJump},
      {.name = "EXIT", .output_registers = 0, .flow = Opcode::kExit},
      {.name = "BSSY", .output_registers = 0, .flow = Opcode::kSetConvergence},
      {.name = "BREAK", .output_registers = 0, .flow = Opcode::kBreak},
      {.name = "BSYNC", .output_registers = 0, .flow = Opcode::kConverge},
      {.name = "WARPSYNC", .output_registers = 0, .flow = Opcode::kWarpSync},
      {.name = "BAR", .unit = kShared, .output_registers = 0, .flow = Opcode::kBarrier},
      {.name = "BPT", .output_registers = 0, .flow = Opcode::kTrap},
      {.name = "ACQBULK", .output_registers = 0},
      {.name = "PREEXIT", .output_registers = 0},
      {.name = "ENDCOLLECTIVE", .output_registers = 0},
      {.name = "NANOSLEEP", .output_registers = 0},
      {.name = "YIELD",
       .output_registers = 0,
       .run = [](Execution& x) { x.warp.paths.note_spin(); }},
      {.name = "NOP", .output_registers = 0},
  };
  return opcodes;
}

}  // namespace course::sim::sass
