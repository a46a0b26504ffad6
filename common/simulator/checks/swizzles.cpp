#include "common/simulator/checks/swizzles.hpp"

#include <fmt/format.h>

#include "common/simulator/memory/address_spaces.hpp"

namespace course::sim {
namespace {

// This is the address that the first byte has in a GPU's shared memory.
std::size_t shared_offset_of(const RegionPart& part) {
  return shared_address::offset(part.region->start) + part.offset;
}

}  // namespace

void SwizzleCheck::on_block_start(const BlockId& block) {
  loads_.resize(std::max<std::size_t>(loads_.size(), block.slot + 1));
  loads_[block.slot].clear();
}

bool SwizzleCheck::swizzles_by_index() {
  if (!swizzles_by_index_) swizzles_by_index_ = find_swizzles_by_index_();
  return *swizzles_by_index_;
}

const SwizzleCheck::Load* SwizzleCheck::load_into(unsigned slot, const RegionPart& part) const {
  const auto next = loads_[slot].upper_bound(shared_offset_of(part));
  if (next == loads_[slot].begin()) return nullptr;
  const auto& [start, load] = *std::prev(next);
  return shared_offset_of(part) < start + load.tile.bytes ? &load : nullptr;
}

// This gives a thread's store to that offset of the block's shared memory, unless a copy came
// later.
std::optional<AccessRecord> SwizzleCheck::store_to(const BlockId& block, const Region& region,
                                                   std::size_t offset) {
  std::optional<AccessRecord> store;
  races_.history_of(region, block.slot)
      .cells.for_each_existing(offset, 1, [&](const Cell& cell, std::size_t /*offset*/) {
        if (races_.clock_of(block).in_this_cluster(cell.writer)) store = cell.writer;
      });
  return store;
}

void SwizzleCheck::on_access(const WarpAt& who, const Access& access) {
  if (access.region->kind != MemoryKind::kShared) return;
  const int lane = first_lane(access.lanes);
  const unsigned slot = who.block.slot_of(access.owner);
  const Load* load = load_into(slot, access.part_of(lane));
  if (!load) return;
  if (access.action != Action::kRead) {  // The memory is now used for something else.
    loads_[slot].erase(shared_offset_of(load->tile));
  } else if (!load->tile.starts_with_pattern && swizzles_by_index()) {
    report_misaligned(load->tile, load->who, "starts a tensor copy into", thread_at(who, lane));
  }
}

void SwizzleCheck::on_async_start(const WarpAt& who, const AsyncOperation& operation) {
  const bool is_wgmma = operation.kind == AsyncOperation::Kind::kWgmma;
  if (is_wgmma || !operation.mbarrier) {
    for (const SwizzledTile& tile : operation.swizzled_tiles) check_source(who, tile, is_wgmma);
  } else if (operation.kind == AsyncOperation::Kind::kBulkCopy) {
    const SwizzledTile tile = operation.swizzled_tiles.empty()
                                  ? SwizzledTile{operation.ranges.back(), Swizzle::kNone, true}
                                  : operation.swizzled_tiles.front();
    std::map<Address, Load>& loads = loads_[who.block.slot_of(tile.owner)];
    const std::size_t start = shared_offset_of(tile);
    loads.erase(loads.lower_bound(start), loads.lower_bound(start + tile.bytes));
    loads.emplace(start, Load{tile, thread_at(who, first_lane(who.lanes), Action::kCopy)});
  }
}

void SwizzleCheck::check_source(const WarpAt& who, const SwizzledTile& tile, bool is_wgmma) {
  const Load* load = load_into(who.block.slot, tile);
  const bool is_from_tensor_copy = load && load->tile.swizzle != Swizzle::kNone;
  if (is_from_tensor_copy && tile.pattern_shift != 0)
    return report_base_offset(tile, first_of(who), *load);
  if (is_from_tensor_copy || tile.starts_with_pattern) return;

  // A kernel may start at a later row of an aligned tile on purpose. Then the same instruction has
  // filled the start of the pattern too.
  const std::size_t start = shared_offset_of(tile);
  const std::size_t pattern = start - (start - tile.pattern_shift) % pattern_bytes_of(tile.swizzle);
  const char* what_it_does = is_wgmma ? "starts a wgmma that reads" : "starts a tensor copy from";
  if (load) {  // Those bytes were swizzled in global memory already.
    const bool is_whole_tile = load->tile.bytes >= pattern_bytes_of(tile.swizzle);
    if (is_whole_tile && shared_offset_of(load->tile) > pattern)
      report_misaligned(tile, first_of(who), what_it_does, load->who);
  } else if (const std::optional<AccessRecord> store = store_to(who.block, *tile.region, start)) {
    const std::optional<AccessRecord> first_row =
        pattern < start ? store_to(who.block, *tile.region, pattern) : std::nullopt;
    if ((!first_row || first_row->code != store->code) && swizzles_by_index())
      report_misaligned(tile, first_of(who), what_it_does, store->thread_at());
  }
}

void SwizzleCheck::report_misaligned(const SwizzledTile& tile, const ThreadAt& hardware,
                                     const std::string& what_it_does, const ThreadAt& other) const {
  // One declaration is wrong, however many lines use the array.
  flag({Fault::kMisaligned, tile.region->made_at ? tile.region->made_at : hardware.code, 0, 1},
       [&] {
         const Target what =
             phrases_.target(*tile.region, static_cast<std::ptrdiff_t>(tile.offset), 1);
         const std::uint32_t pattern = pattern_bytes_of(tile.swizzle);
         return Finding{
             Fault::kMisaligned,
             fmt::format("a swizzled tile in {} is not aligned to {} bytes", what.array(), pattern),
             {phrases_.in_block(
                  hardware,
                  fmt::format("{} {}, which is {} bytes past a multiple of {}", what_it_does,
                              what.element(),
                              (shared_offset_of(tile) - tile.pattern_shift) % pattern, pattern)),
              phrases_.in_same_block(
                  other, verb(other.action) + " it, as if the pattern started with the tile")},
             fmt::format("the hardware swizzles addresses, so the pattern of the {0}-byte swizzle "
                         "starts at each "
                         "multiple of {1} bytes. Declare the array with __align__({1}), and start "
                         "each tile in it at "
                         "such a multiple.",
                         row_bytes_of(tile.swizzle), pattern)};
       });
}

void SwizzleCheck::report_base_offset(const SwizzledTile& tile, const ThreadAt& wgmma,
                                      const Load& load) const {
  flag({Fault::kMisaligned, wgmma.code, load.who.code}, [&] {
    const Target what = phrases_.target(*tile.region, static_cast<std::ptrdiff_t>(tile.offset), 1);
    return Finding{
        Fault::kMisaligned,
        "wgmma and TMA disagree on the swizzle of " + what.array(),
        {phrases_.in_block(wgmma, fmt::format("starts a wgmma that reads {}, with a base offset "
                                              "that moves the pattern by {} bytes",
                                              what.element(), tile.pattern_shift)),
         phrases_.in_same_block(load.who,
                                "starts a tensor copy into it, which does not move the pattern")},
        fmt::format("TMA starts the pattern at each multiple of {} bytes, wherever the tile "
                    "starts. Leave the "
                    "descriptor's base offset at 0.",
                    pattern_bytes_of(tile.swizzle))};
  });
}

}  // namespace course::sim
