#pragma once

// How an instruction gets from its addresses to the bytes. Bounds are always checked.

#include "common/simulator/ptx/block.hpp"

namespace course::sim::ptx {

// Announces the lanes that stray, and takes them out of `lanes`. Returns some of the others, which
// are all in one region.
Mask sort_out_lanes(Warp& warp, const AccessKind& kind, const Lanes<Address>& addresses, Mask& lanes);

// Tells the observers, and keeps the books of what is set and what must be undone.
void prepare_access(Warp& warp, const Access& access);

// Calls perform(access) for each region that the lanes reach: almost always once. Returns the lanes
// that strayed. The access has its kind set.
template <class Word, class Perform>
Mask for_each_access(Warp& warp, Access& access, const Word* base, std::int64_t displacement,
                     Mask lanes, Perform perform) {
  Block& block = warp.block;
  Mask strays = lanes;
  for (Mask group = lanes; group;) {
    if (!block.memory.locate(access, warp.number, base, displacement, group)) [[unlikely]] {
      const Address window = sizeof(Word) == 4 ? kSharedWindow : 0;
      const auto address = [&](int lane) { return window + Word(base[lane] + displacement); };
      group = sort_out_lanes(warp, access, for_lanes(address), lanes);
      continue;
    }
    if (block.is_checked() || !access.is_aligned ||
        (access.action != Action::kRead && access.region->set))
      prepare_access(warp, access);
    perform(access);
    strays &= ~group;
    group = lanes &= ~group;
  }
  return strays;
}

inline Access access_of(const AccessKind& kind) {
  Access access;  // NOLINT(*-member-init): locate() sets the rest, and clearing it takes time.
  static_cast<AccessKind&>(access) = kind;
  access.values = nullptr;
  return access;
}

}  // namespace course::sim::ptx
