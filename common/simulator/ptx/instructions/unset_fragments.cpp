#include "common/simulator/ptx/instructions/unset_fragments.hpp"

#include "common/simulator/ptx/accesses.hpp"
#include "common/simulator/ptx/taint_flow.hpp"
#include "common/simulator/ptx/unset_memory.hpp"

namespace course::sim::ptx {
namespace {

void load_unset_bytes(const Warp& warp, const Access& access, const Lanes<int>& places,
                      UnsetPlaces& unset) {
  const BlockMemory& memory = warp.block.memory;
  if (!memory.may_have_unset(*access.region)) return;
  for (const int lane : EachLane(access.lanes)) {
    const RegionPart part = access.part_of(lane);
    if (memory.count_set(part) == part.bytes) continue;
    UnsetOrigin origin;
    for (std::size_t byte = 0; byte < part.bytes; ++byte) {
      if (memory.count_set(part.part(byte, 1)) > 0) continue;
      if (!origin) origin = origin_of_unset(warp, lane, part.part(byte, 1));
      unset.add(places[lane] + byte, origin);
    }
  }
}

void store_unset_bytes(Warp& warp, const Access& access, const Lanes<int>& places,
                       const UnsetPlaces& unset) {
  for (const int lane : EachLane(unset.empty() ? 0 : access.lanes)) {
    for (int byte = 0, length = 1; byte < access.width; byte += std::exchange(length, 1)) {
      const UnsetOrigin origin = unset.at(places[lane] + byte);
      while (byte + length < access.width && unset.at(places[lane] + byte + length) == origin)
        ++length;
      if (origin) store_unset(warp, lane, access.part_of(lane).part(byte, length), origin);
    }
  }
}

}  // namespace

UnsetOrigin UnsetFactors::in_result(int index, int row, int column) const {
  if (UnsetOrigin origin = entries_of_c.at(index)) return origin;
  if (UnsetOrigin origin = rows_of_a.at(row)) return origin;
  return columns_of_b.at(column);
}

void for_each_unset_entry(const Warp& warp, const FragmentLayout& layout, const Operand* registers,
                          const std::function<void(int, const UnsetOrigin&)>& visit) {
  for (int element = 0; warp.has_taints && element < layout.elements(); ++element) {
    const TaintedLanes unset = unset_in(warp, registers[element / layout.elements_per_register()]);
    for (const int lane : EachLane(unset.lanes)) visit(layout.index(lane, element), unset.value);
  }
}

void taint_fragment(Warp& warp, const FragmentLayout& layout, std::span<const Operand> registers,
                    const std::function<UnsetOrigin(int)>& origin_at) {
  int element = 0;
  for (const Operand& to : registers) {
    TaintedLanes taint;
    for (int part = 0; part < layout.elements_per_register(); ++part, ++element) {
      for (int lane = 0; lane < kLanes; ++lane) {
        if (const UnsetOrigin origin = origin_at(layout.index(lane, element % layout.elements())))
          include(taint, {kLaneBit[lane], origin});
      }
    }
    set_taint(warp, to, taint);
  }
}

void clear_taints(Warp& warp, std::span<const Operand> registers) {
  if (!warp.has_taints) return;
  for (const Operand& to : registers) set_taint(warp, to, {});
}

Lanes<std::byte*> locate_matrix(Warp& warp, const AccessKind& kind, const Lanes<Address>& addresses,
                                Mask lanes, const Lanes<int>& places, UnsetPlaces& unset) {
  return locate_lanes(warp, kind, addresses, lanes, [&](const Access& access) {
    if (!warp.block.follows_taints()) return;
    if (kind.action == Action::kRead) return load_unset_bytes(warp, access, places, unset);
    store_unset_bytes(warp, access, places, unset);
  });
}

}  // namespace course::sim::ptx
