#include "common/simulator/ptx/accesses.hpp"

#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/ptx/unset_memory.hpp"

namespace course::sim::ptx {
namespace {

// On a GPU, most local arrays are in registers, where nothing can be misaligned.
void announce_misaligned(const Warp& warp, const Access& access) {
  if (access.region->kind == MemoryKind::kLocal) return;
  for (const int lane : EachLane(access.lanes)) {
    const Address address = access.region->start + access.offset(lane);
    if (address % access.width == 0) continue;
    const InvalidAccess invalid{access,        InvalidAccess::Cause::kMisaligned,
                                lane,          address,
                                access.region, static_cast<std::ptrdiff_t>(access.offset(lane))};
    warp.block.tell(&Observer::on_invalid_access, warp.here(kLaneBit[lane]), invalid);
  }
}

void record_global_store(UndoLog& log, const Access& access) {
  for (const int lane : EachLane(access.lanes)) {
    const int piece = access.is_aligned ? access.width : 1;
    for (int done = 0; done < access.width; done += piece)
      log.save(*access.region, access.offset(lane) + done, piece);
    if (StoredPadding::is_in_use() && access.action == Action::kWrite)
      StoredPadding::followed()->overwrite(
          {access.region->start + access.offset(lane), std::size_t(access.width)});
  }
}

}  // namespace

// An access that only misses its array is left out, so that the kernel goes on and may reveal more.
template <class Word>
Mask drop_invalid_lanes(Warp& warp, const AccessKind& kind, Addresses<Word> addresses,
                        Mask& lanes) {
  BlockMemory& memory = warp.block.memory;
  for (const int lane : EachLane(lanes)) {
    const std::optional<InvalidAccess> invalid = memory.check(kind, addresses[lane], lane);
    if (!invalid) continue;
    lanes &= ~kLaneBit[lane];
    warp.block.has_used_global_memory = true;
    warp.block.tell(&Observer::on_invalid_access, warp.here(kLaneBit[lane]), *invalid);
    if (invalid->cause == InvalidAccess::Cause::kInNoRegion ||
        invalid->cause == InvalidAccess::Cause::kReadOnly)
      throw Failure{Failure::Kind::kInvalidAccess, warp.here(kLaneBit[lane])};
  }
  Mask group = 0;
  for (const int lane : EachLane(lanes)) {
    if (memory.are_together(addresses[first_lane(lanes)], addresses[lane])) group |= kLaneBit[lane];
  }
  return group;
}

template Mask drop_invalid_lanes(Warp&, const AccessKind&, Addresses<std::uint32_t>, Mask&);
template Mask drop_invalid_lanes(Warp&, const AccessKind&, Addresses<Address>, Mask&);

void prepare_access(Warp& warp, const Access& access) {
  Block& block = warp.block;
  const MemoryKind kind = access.region->kind;
  if (!access.is_aligned) announce_misaligned(warp, access);
  if (block.is_checked() && kind != MemoryKind::kLocal && kind != MemoryKind::kConstant) {
    block.accesses += std::popcount(access.lanes);
    if (access.is_aligned) block.tell(&Observer::on_access, warp.here(access.lanes), access);
    if (kind != MemoryKind::kShared) block.has_used_global_memory = true;
    if (kind != MemoryKind::kShared && access.action != Action::kRead)
      record_global_store(*block.settings.undo_log, access);
  }
  // An atomic reads first, so whoever performs it marks the bytes afterwards.
  if (access.action == Action::kWrite || access.action == Action::kCopy)
    block.memory.mark_set(access, warp.number);
}

Lanes<Address> Warp::addresses(const Operand& address) const {
  if (address.width == Operand::Width::k64)
    return for_lanes([&](int lane) { return read<Address>(address)[lane] + address.displacement; });
  return for_lanes([&](int lane) {
    return kSharedWindow + std::uint32_t(read<std::uint32_t>(address)[lane] + address.displacement);
  });
}

std::byte* harmless_zeros() {
  alignas(16) static thread_local std::array<std::byte, 64> zeros;
  zeros = {};
  return zeros.data();
}

Lanes<std::byte*> Warp::locate(const AccessKind& kind, const Lanes<Address>& addresses,
                               Mask lanes) {
  const bool needs_a_value = kind.action == Action::kRead ||
                             (kind.action == Action::kAtomic && kind.update != Update::kReplaces);
  return locate_lanes(*this, kind, addresses, lanes, [&](const Access& part) {
    if (needs_a_value && block.follows_taints() && block.memory.may_have_unset(*part.region)) {
      const TaintedLanes unset = unset_in_memory(*this, part, 0, kind.width);
      if (unset.lanes)
        block.tell(&Observer::on_unset_use, here(unset.lanes), *unset.as<UnsetValue>(),
                   kind.action == Action::kAtomic ? Use::kAtomic : Use::kOperand);
    }
    if (kind.action == Action::kAtomic) block.memory.mark_set(part, number);
  });
}

}  // namespace course::sim::ptx
