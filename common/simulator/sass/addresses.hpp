#pragma once

// This file works out the address that each lane of a memory instruction uses, and the number of
// bytes.

#include "common/simulator/sass/address_spaces.hpp"

namespace course::sim::sass {

inline int width_of(const Instruction& instruction) {
  if (instruction.has("128") || instruction.has("F32x4")) return 16;
  if (instruction.has("64") || instruction.has("S64") || instruction.has("F64") ||
      instruction.has("F32x2"))
    return 8;
  return instruction.has("U8") || instruction.has("S8")     ? 1
         : instruction.has("U16") || instruction.has("S16") ? 2
                                                            : 4;
}

inline Lanes<Address> addresses_in(const Execution& x, std::size_t input, Space space) {
  const Operand& from = x.instruction.in.at(input);
  const std::uint64_t upper = space == Space::kGlobal || space == Space::kGeneric ? ~0ULL << 32 : 0;
  const auto pair = [](std::uint64_t low, std::uint64_t high, std::uint64_t keep) {
    return low | (high << 32 & keep);
  };
  std::uint64_t base = from.value;
  if (from.uniform != Operand::kNone)
    base += pair(x.warp.uniform[from.uniform], x.warp.uniform[from.uniform + 1], upper);
  if (from.index == Operand::kNone) return for_lanes([=](int) -> Address { return base; });
  const Lanes<std::uint32_t>& low = x.warp.registers[from.index];
  const Lanes<std::uint32_t>& high = x.warp.registers[from.index + 1];
  const int shift = std::countr_zero(static_cast<unsigned>(from.scale));
  const std::uint64_t kept = from.wide ? upper : 0;
  return for_lanes(
      [&](int lane) -> Address { return base + (pair(low[lane], high[lane], kept) << shift); });
}

}  // namespace course::sim::sass
