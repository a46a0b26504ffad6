// The instructions by which lanes learn where they are, talk to one another, and part and meet.

#include <algorithm>

#include "common/simulator/sass/spaces.hpp"

namespace course::sim {
namespace {

void read_special(Execution& x) {
  const Operand& from = x.instruction.in.at(0);
  const dim3 size = x.spaces.block_size;
  const uint3 block = x.spaces.block_index;
  x.give(for_lanes([&](int lane) -> std::uint32_t {
    const unsigned thread = x.warp.number * kLanes + lane, self = 1U << lane;
    switch (from.kind == Operand::kSpecial ? from.index
                                           : Operand::kNone) {  // As in kSpecialRegisters.
      case 0:
        return thread % size.x;
      case 1:
        return thread / size.x % size.y;
      case 2:
        return thread / size.x / size.y;
      case 3:
        return block.x;
      case 4:
        return block.y;
      case 5:
        return block.z;
      case 6:
        return lane;
      case 7:
        return self;
      case 8:
        return self - 1;
      case 9:
        return self | (self - 1);
      case 10:
        return ~(self | (self - 1));
      case 11:
        return ~(self - 1);
      case 12:
        return Spaces::kSharedWindow;
      default:
        return 0;
    }
  }));
}

// Reads the clock, or clears a pair of registers.
void read_clock(Execution& x) {
  const bool is_clock = x.instruction.in.at(0).kind == Operand::kSpecial;
  const auto now = static_cast<std::uint64_t>(is_clock ? x.warp.now.cycles : 0);
  if (x.has("32")) return x.give(for_lanes([=](int) { return static_cast<std::uint32_t>(now); }));
  x.give(for_lanes([=](int) { return now; }));
}

// The last operand has the lane beyond which nobody reads, and above that the mask of a segment.
void shuffle(Execution& x) {
  const Lanes<int> values = x.in<int>(0), by = x.in<int>(1), bounds = x.in<int>(2);
  Mask inside = 0;
  x.give(for_lanes([&](int lane) {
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
  x.give_flag(0, inside);
  x.delay = {kSharedLatency};
}

void vote(Execution& x) {
  const Mask ayes = x.test(0) & x.active;
  x.give(for_lanes([=](int) { return ayes; }));
  const bool carried = x.has("ALL")  ? ayes == x.active
                       : x.has("EQ") ? ayes == x.active || !ayes
                                     : ayes != 0;
  x.give_flag(0, carried ? ~0U : 0);
}

void match(Execution& x) {
  const Lanes<std::uint32_t> low = x.bits(0), high = x.bits(0, x.has("U64"));
  const Lanes<Mask> alike = for_lanes([&](int a) {
    return x.active & lanes_where([&](int b) { return low[a] == low[b] && high[a] == high[b]; });
  });
  const Mask all = alike[x.first_lane()] == x.active ? x.active : 0;
  x.give(x.has("ALL") ? for_lanes([=](int) { return all; }) : alike);
  x.give_flag(0, all);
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
  x.give(for_lanes([=](int) { return total; }));
}

void read_votes(Execution& x) {
  x.give(for_lanes([&](int) { return x.spaces.votes; }));
  x.give_flag(0, x.spaces.vote_holds ? ~0U : 0);
}

void give_zero(Execution& x) { x.give(Lanes<int>{}); }

}  // namespace

const std::vector<Opcode>& warp_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {"S2R", kIssue, 1, 0, read_special},
      {"S2UR", kIssue, 1, 0, read_special},
      {"CS2R", kLogic, 1, 0, read_clock},
      {"SHFL", kShared, 1, 1, shuffle},
      {"VOTE", kLogic, 1, 1, vote},
      {"VOTEU", kLogic, 1, 1, vote},
      {"MATCH", kSpecial, 1, 1, match},
      {"REDUX", kSpecial, 1, 0, reduce},
      {"B2R", kIssue, 1, 1, read_votes},
      {"BMOV", kIssue, 1, 0, give_zero},
      {"LEPC", kIssue, 1, 0, give_zero},
      {"BRA", kIssue, 0, 0, nullptr, Opcode::kBranch},
      {"BRX", kIssue, 0, 0, nullptr, Opcode::kJump},
      {"CALL", kIssue, 0, 0, nullptr, Opcode::kCall},
      {"RET", kIssue, 0, 0, nullptr, Opcode::kJump},
      {"EXIT", kIssue, 0, 0, nullptr, Opcode::kExit},
      {"BSSY", kIssue, 0, 0, nullptr, Opcode::kPart},
      {"BREAK", kIssue, 0, 0, nullptr, Opcode::kLeave},
      {"BSYNC", kIssue, 0, 0, nullptr, Opcode::kRejoin},
      {"WARPSYNC", kIssue, 0, 0, nullptr, Opcode::kMeet},
      {"BAR", kShared, 0, 0, nullptr, Opcode::kBarrier},
      {"ENDCOLLECTIVE", kIssue, 0},
      {"NANOSLEEP", kIssue, 0},
      {"YIELD", kIssue, 0},
      {"NOP", kIssue, 0},
  };
  return opcodes;
}

}  // namespace course::sim
