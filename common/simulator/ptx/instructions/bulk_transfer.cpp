#include "common/simulator/ptx/instructions/bulk_transfer.hpp"

#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/ptx/accesses.hpp"
#include "common/simulator/ptx/instructions/mbarrier.hpp"
#include "common/simulator/ptx/unset_memory.hpp"

namespace course::sim::ptx {
namespace {

// To a budget, this many bytes of a transfer are as much work as one instruction.
constexpr std::uint32_t kBytesLikeInstruction = 32;

void save_range_for_undo(UndoLog& log, const Access& access) {
  constexpr std::size_t kPiece = 16;
  const std::size_t end = access.first_offset + access.width;
  for (std::size_t offset = access.first_offset; offset < end;) {
    const std::size_t bytes = std::min(kPiece - offset % kPiece, end - offset);
    log.save(*access.region, offset, bytes);
    offset += bytes;
  }
}

}  // namespace

Access BulkTransfer::locate(Action action, Address address, std::uint32_t bytes) {
  Block& block = warp_.block;
  Access access = access_of({action, static_cast<int>(std::min<std::uint32_t>(bytes, 1 << 30))});
  if (!block.memory.locate(access, warp_.number, Addresses<Address>{nullptr, 0, address},
                           kLaneBit[lane_])) {
    InvalidAccess invalid = block.memory.check(access, address, lane_).value();
    invalid.hint = hint_;
    block.tell(&Observer::on_invalid_access, warp_.here(kLaneBit[lane_]), invalid);
    warp_.fail(Failure::Kind::kInvalidAccess);
  }
  if (access.region->kind == MemoryKind::kLocal) {
    warp_.fail(Failure::Kind::kCrash, "starts a bulk copy with a local variable",
               "TMA reaches only global and shared memory.");
  }
  block.instructions += bytes / kBytesLikeInstruction;
  if (access.region->kind != MemoryKind::kShared) block.has_used_global_memory = true;
  if (block.is_checked()) operation_.ranges.push_back({access.part_of(lane_), action});
  return access;
}

const std::byte* BulkTransfer::add_source(Address address, std::uint32_t bytes) {
  return locate(Action::kRead, address, bytes).first_byte;
}

std::byte* BulkTransfer::add_target(Address address, std::uint32_t bytes, bool is_reduced) {
  const Access access = locate(is_reduced ? Action::kAtomic : Action::kWrite, address, bytes);
  if (warp_.block.is_checked() && access.region->kind != MemoryKind::kShared)
    save_range_for_undo(*warp_.block.settings.undo_log, access);
  if (is_reduced && warp_.block.follows_taints()) {
    if (const TaintedLanes unset = unset_in_memory(warp_, access, 0, 1); unset.lanes)
      warp_.block.tell(&Observer::on_unset_use, warp_.here(unset.lanes), *unset.as<UnsetValue>(),
                       Use::kAtomic);
  }
  if (StoredPadding::is_in_use() && !is_reduced)
    StoredPadding::followed()->overwrite({address, bytes});
  warp_.block.memory.mark_set(access, warp_.number);
  return access.first_byte;
}

bool BulkTransfer::are_sources_set() const {
  return std::ranges::all_of(operation_.ranges, [&](const AsyncRange& range) {
    return range.action != Action::kRead || warp_.block.memory.count_set(range) == range.bytes;
  });
}

// An element counts as set once any of its bytes is, since a struct may have gaps.
void BulkTransfer::copy_unset(const RegionPart& to, const RegionPart& from,
                              std::size_t element_bytes) {
  const BlockMemory& memory = warp_.block.memory;
  if (memory.count_set(from) == from.bytes) return;
  for (std::size_t done = 0; done < from.bytes;) {
    const std::size_t start = (from.offset + done) / element_bytes * element_bytes;
    const RegionPart element{from.region, start,
                             std::min(element_bytes, from.region->bytes - start), from.owner};
    const std::size_t end = std::min(start + element_bytes - from.offset, from.bytes);
    if (memory.count_set(element) == 0) {
      if (!origin_ || memory.origin_of(element)) origin_ = origin_of_unset(warp_, lane_, element);
      store_unset(warp_, lane_, to.part(done, end - done), origin_);
    }
    done = end;
  }
}

void BulkTransfer::trace_bytes() {
  if (!warp_.block.follows_taints()) return;
  const RegionPart &from = operation_.ranges.front(), &to = operation_.ranges.back();
  const Arrays& arrays = warp_.block.settings.arrays;
  copy_unset(to, from,
             std::max({std::size_t{1}, arrays.layout_of(*from.region).element_bytes,
                       arrays.layout_of(*to.region).element_bytes}));
}

// The sources come first among the ranges, and each run of the box has one range in global memory.
void BulkTransfer::trace_box(const TensorMap& map, const TensorBox& box, bool is_load) {
  if (!warp_.block.follows_taints()) return;
  const std::span<const AsyncRange> ranges = operation_.ranges;
  const RegionPart& tile = is_load ? ranges.back() : ranges.front();
  const auto address =
      static_cast<std::uint32_t>(shared_address::offset(tile.region->start) + tile.offset);
  if (map.swizzle != Swizzle::kNone)
    operation_.swizzled_tiles.push_back(
        {tile, map.swizzle, address % pattern_bytes_of(map.swizzle) == 0});
  if (are_sources_set()) return;
  box.for_each_piece(address, [&](std::size_t run, std::uint32_t in_run, std::uint32_t in_tile,
                                  std::uint32_t bytes) {
    const RegionPart global = ranges[is_load ? run : 1 + run].part(in_run, bytes),
                     shared = tile.part(in_tile, bytes);
    copy_unset(is_load ? shared : global, is_load ? global : shared, bytes_of(map.element));
  });
}

void BulkTransfer::announce() {
  const WarpAt who = warp_.here(kLaneBit[lane_]);
  warp_.block.tell(&Observer::on_async_start, who, operation_);

  // A producer that ran on alone could lap its consumers, which would hide what it has done wrong.
  warp_.pausing_lanes |= who.lanes;
}

void BulkTransfer::start_with_mbarrier(Address mbarrier, std::uint32_t bytes,
                                       std::function<void()> move) {
  const WarpAt who = warp_.here(kLaneBit[lane_]);
  Mbarrier& barrier = use_mbarrier(warp_, mbarrier, who.lanes);
  operation_.mbarrier = barrier.id;
  announce();
  warp_.block.tell(&Observer::on_arrive, who, barrier.id, MemoryOrder::kAcquireRelease);
  if (bytes > 0) barrier.transfers.push_back({who, bytes, std::move(move)});
}

void BulkTransfer::start_in_group(std::function<void()> move) {
  announce();
  AsyncState::OfWarp& state = warp_.block.async->warps[warp_.number];
  state.bulk_stores.push_back({lane_, state.committed_bulk_groups[lane_], std::move(move)});
}

void commit_bulk_group(Warp& warp) {
  AsyncState::OfWarp& state = warp.block.async->warps[warp.number];
  for (const int lane : EachLane(warp.active)) ++state.committed_bulk_groups[lane];
  warp.block.tell(&Observer::on_commit, warp.here(warp.active), Queue::kBulkCopies);
}

// A wait for the sources alone delivers the bytes too. The checks still know that it need not.
void wait_for_bulk_groups(Warp& warp, const GroupWait& wait) {
  AsyncState::OfWarp& state = warp.block.async->warps[warp.number];
  const auto is_due = [&](const AsyncState::BulkStore& store) {
    return has_lane(warp.active, store.lane) &&
           state.committed_bulk_groups[store.lane] - store.group > wait.left_pending;
  };
  for (const AsyncState::BulkStore& store : state.bulk_stores) {
    if (is_due(store)) store.complete();
  }
  std::erase_if(state.bulk_stores, is_due);
  warp.block.tell(&Observer::on_group_wait, warp.here(warp.active), wait);
}

}  // namespace course::sim::ptx
