#pragma once

// This file shows how an instruction gets from its addresses to the bytes. Bounds are always
// checked.

#include "common/simulator/ptx/block.hpp"

namespace course::sim::ptx {

// This announces the lanes whose accesses are invalid, and takes them out of `lanes`. It returns
// some of the others, which are all in one region.
template <class Word>
Mask drop_invalid_lanes(Warp& warp, const AccessKind& kind, Addresses<Word> addresses, Mask& lanes);

// This notifies the observers, and records what is set and what must be undone.
void prepare_access(Warp& warp, const Access& access);

// This calls perform(access) for each region that the lanes reach: almost always once. It returns
// the lanes whose accesses are invalid. The access has its kind set.
template <class Word, class Perform>
Mask for_each_access(Warp& warp, Access& access, const Addresses<Word>& addresses, Mask lanes,
                     Perform perform) {
  Block& block = warp.block;
  Mask invalid_lanes = lanes;
  for (Mask group = lanes; group;) {
    if (!block.memory.locate(access, warp.number, addresses, group)) [[unlikely]] {
      group = drop_invalid_lanes(warp, access, addresses, lanes);
      continue;
    }
    const bool is_private_read = access.action == Action::kRead && access.lane_stride > 0;
    if ((block.is_checked() && !is_private_read) || !access.is_aligned ||
        (access.action != Action::kRead && access.region->set))
      prepare_access(warp, access);
    perform(access);
    invalid_lanes &= ~group;
    group = lanes &= ~group;
  }
  return invalid_lanes;
}

template <class Word>
Addresses<Word> addresses_in(const Warp& warp, const Operand& operand) {
  if (warp.is_uniform<Word>(operand))
    return {nullptr, operand.displacement, warp.read_uniform<Word>(operand)};
  return {warp.read<Word>(operand).bits, operand.displacement, 0, &warp.pattern_of(operand)};
}

inline Access access_of(const AccessKind& kind) {
  Access access;  // NOLINT(*-member-init): locate() sets the rest, and clearing it takes time.
  static_cast<AccessKind&>(access) = kind;
  access.values = nullptr;
  access.owner = kOwnBlock;
  return access;
}

std::byte* harmless_zeros();  // A lane whose access is invalid gets these in place of its own.

// This returns where each lane's bytes are, and calls visit(access) for each region that they
// reach.
template <class Visit>
Lanes<std::byte*> locate_lanes(Warp& warp, const AccessKind& kind, const Lanes<Address>& addresses,
                               Mask lanes, Visit visit) {
  Lanes<std::byte*> places;
  places.fill(harmless_zeros());
  Access access = access_of(kind);
  for_each_access(warp, access, Addresses<Address>{addresses.data()}, lanes,
                  [&](const Access& part) {
                    for (const int lane : EachLane(part.lanes)) places[lane] = part.bytes(lane);
                    visit(part);
                  });
  return places;
}

}  // namespace course::sim::ptx
