#include "common/simulator/memory/block_memory.hpp"

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/memory/stored_padding.hpp"

namespace course::sim {
namespace {

std::size_t place_in_shared(const RegionPart& part) {
  return shared_address::offset(part.region->start) + part.offset;
}

std::size_t shared_bytes_of(const BlockVariables& variables) {
  std::size_t bytes = 0;
  for (const Region& region : variables.shared)
    bytes = std::max(bytes, shared_address::offset(region.start) + region.bytes);
  return bytes;
}

// This gives an odd number of cache lines, so that the lanes' stacks do not all fall into one set
// of the cache.
std::size_t staggered(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  return bytes == 0 ? 0 : ((bytes / kCacheLine + 1) | 1) * kCacheLine;
}

}  // namespace

BlockMemory::BlockMemory(const BlockVariables& variables, unsigned threads, bool tracks_set_bytes)
    : numbered_regions_(variables.has_bare_addresses ? 0 : variables.shared.size()),
      stack_bytes_(staggered(variables.stack_bytes)),
      shared_(shared_bytes_of(variables)),
      stacks_((threads + kLanes) * stack_bytes_),
      shared_flags_(tracks_set_bytes ? shared_.size() : 0),
      local_flags_(tracks_set_bytes ? (threads / kLanes + 1) * stack_bytes_ * sizeof(Mask) : 0) {
  static const Region& nothing = *new Region;
  recent_.fill(&nothing);
  for (const Region& region : variables.shared) shared_regions_.push_back(&region);
  for (const Region& region : variables.local) local_regions_.push_back(&region);
}

// Shared memory does not start out as zeros. With all bits set, a float is a NaN, and that shows.
void BlockMemory::start_block() {
  std::ranges::fill(shared_, std::byte{0xFF});
  std::ranges::fill(shared_flags_, 0);
  origins_.resize(1);
  for (const Region* region : shared_regions_) {
    if (!region->is_reserved) continue;
    const std::size_t offset = shared_address::offset(region->start);
    std::fill_n(shared_.data() + offset, region->bytes, std::byte{0});
    if (!shared_flags_.empty()) std::fill_n(shared_flags_.data() + offset, region->bytes, 1);
  }
}

BlockMemory::Place BlockMemory::hopper_place_of(Address address) const {
  const int owner = shared_address::rank(address);
  if (owner >= std::ssize(cluster_)) return {};
  address = shared_address::without_rank(address);
  const auto in = [&](const Region* region) {
    return Place{region, static_cast<std::ptrdiff_t>(address - region->start), owner};
  };
  if (numbered_regions_ > 0) {
    const std::size_t number = shared_address::variable(address);
    return number < numbered_regions_ ? in(shared_regions_[number]) : Place{};
  }
  // A bare address was most likely meant for the variable that is nearest to it.
  const auto nearest = std::ranges::min_element(shared_regions_, {}, [&](const Region* region) {
    if (region->contains(address)) return Address{0};
    return address < region->start ? region->start - address : address - region->end() + 1;
  });
  return nearest == shared_regions_.end() ? Place{} : in(*nearest);
}

const Region* BlockMemory::find_global(Address address) {
  const Region* region = GlobalMemory::instance().find(address);
  if (!region || region->kind == MemoryKind::kStandIn) return nullptr;
  StoredPadding::instance().note_use_of(*region);
  if (region->contains(address) && !region->freed_at)
    recent_.at(oldest_++ % recent_.size()) = region;
  return region;
}

std::optional<InvalidAccess> BlockMemory::check(const AccessKind& kind, Address address, int lane) {
  using Cause = InvalidAccess::Cause;
  const Place place = place_of(address);
  const auto invalid = [&](Cause cause) {
    return InvalidAccess{kind, cause, lane, address, place.region, place.offset};
  };
  if (!place.region) return invalid(Cause::kInNoRegion);
  if (place.region->freed_at) return invalid(Cause::kFreed);
  if (place.offset < 0 || static_cast<std::size_t>(place.offset + kind.width) > place.region->bytes)
    return invalid(Cause::kOutOfBounds);
  if (place.region->kind == MemoryKind::kConstant && kind.action != Action::kRead)
    return invalid(Cause::kReadOnly);
  return std::nullopt;
}

bool BlockMemory::are_together(Address one, Address other) {
  return one - other + kFarthest / 2 < kFarthest &&
         place_of(one).region == place_of(other).region &&
         place_of(one).owner == place_of(other).owner &&
         place_of(one).offset - place_of(other).offset == static_cast<std::ptrdiff_t>(one - other);
}

void BlockMemory::mark_set(const Access& access, unsigned warp) {
  if (access.region->kind == MemoryKind::kLocal)
    return mark_local(access, warp, access.lanes, 0, access.width, true);
  BlockMemory& holder = holder_of(access.owner);
  const auto mark = [&](int lane, std::size_t bytes) {
    if (access.region->set) access.region->set->add(access.offset(lane), bytes);
    if (access.region->kind == MemoryKind::kShared && !shared_flags_.empty())
      std::fill_n(&holder.shared_flags_[access.bytes(lane) - holder.shared_.data()], bytes, 1);
  };
  if (access.pattern == Access::Pattern::kContiguous)
    return mark(0, std::size_t{kLanes} * access.width);
  int first = first_lane(access.lanes), bytes = 0;  // These describe a run of neighbours.
  for (const int lane : EachLane(access.lanes)) {
    if (access.distances[lane] != access.distances[first] + bytes)
      mark(std::exchange(first, lane), std::exchange(bytes, 0));
    bytes += access.width;
  }
  mark(first, bytes);
}

void BlockMemory::mark_local(const Access& access, unsigned warp, Mask lanes, int from, int bytes,
                             bool is_set) {
  if (local_flags_.bytes == 0) return;
  const auto mark = [&](int lane, Mask which) {
    Mask* flags = local_flags(warp) + place_in_stack(access, warp, lane) + from;
    for (int i = 0; i < bytes; ++i) flags[i] = is_set ? flags[i] | which : flags[i] & ~which;
  };
  if (access.pattern == Access::Pattern::kBroadcast) return mark(0, lanes);
  for (const int lane : EachLane(lanes)) mark(lane, kLaneBit[lane]);
}

void BlockMemory::forget_local(unsigned warp, Mask lanes, std::size_t start, std::size_t bytes) {
  if (local_flags_.bytes == 0) return;
  for (Mask& flags : std::span(local_flags(warp) + start, bytes)) flags &= ~lanes;
}

bool BlockMemory::has_set_any(const Access& access, unsigned warp, int lane) const {
  if (!access.region->is_variable()) return false;  // The rest of a frame may be huge.
  const Mask* first = local_flags(warp) + place_in_stack(access, warp, lane) - access.offset(lane);
  return std::any_of(first, first + access.region->bytes,
                     [&](Mask lanes) { return has_lane(lanes, lane); });
}

Mask BlockMemory::lanes_with_unset(const Access& access, unsigned warp, int from, int bytes) const {
  const Region& region = *access.region;
  const auto lanes_that = [&](auto is_unset) {
    if (access.pattern == Access::Pattern::kBroadcast) return is_unset(0) & access.lanes;
    Mask lanes = 0;
    for (int lane = 0; lane < kLanes; ++lane) lanes |= is_unset(lane) & kLaneBit[lane];
    return lanes & access.lanes;
  };
  if (region.kind == MemoryKind::kLocal) {
    return lanes_that([&](int lane) {
      const Mask* flags = local_flags(warp) + place_in_stack(access, warp, lane) + from;
      Mask set = kAllLanes;
      for (int i = 0; i < bytes; ++i) set &= flags[i];
      return ~set;
    });
  }
  if (region.kind == MemoryKind::kShared) {
    const BlockMemory& holder = holder_of(access.owner);
    const std::uint8_t* first =
        &holder.shared_flags_[access.first_byte - holder.shared_.data() + from];
    std::uint8_t all_set = 1;
    for (const std::int32_t distance : access.distances)
      all_set &= first[distance] & first[distance + bytes - 1];
    if (all_set) return 0;
    return lanes_that([&](int lane) {
      const std::uint8_t* flags = first + access.distances[lane];
      return std::count(flags, flags + bytes, 1) < bytes ? kAllLanes : 0;
    });
  }
  if (!region.set || region.set->has_all()) return 0;
  return lanes_that([&](int lane) {
    return region.set->count(access.offset(lane) + from, bytes) < std::size_t(bytes) ? kAllLanes
                                                                                     : 0;
  });
}

int BlockMemory::count_set(const Access& access, unsigned warp, int lane, int from,
                           int bytes) const {
  if (access.region->kind != MemoryKind::kLocal)
    return static_cast<int>(count_set(access.part_of(lane).part(from, bytes)));
  const Mask* first = local_flags(warp) + place_in_stack(access, warp, lane) + from;
  return static_cast<int>(
      std::count_if(first, first + bytes, [&](Mask lanes) { return has_lane(lanes, lane); }));
}

std::size_t BlockMemory::count_set(const RegionPart& part) const {
  if (!part.is_shared())
    return part.region->set ? part.region->set->count(part.offset, part.bytes) : part.bytes;
  const std::uint8_t* first = &holder_of(part.owner).shared_flags_[place_in_shared(part)];
  return std::count(first, first + part.bytes, 1);
}

// A finding names only one element for each line, so one origin stands for all reads by that line.
void BlockMemory::mark_unset(const RegionPart& shared, const UnsetOrigin& origin) {
  constexpr std::size_t kMostOrigins = 128;
  BlockMemory& holder = holder_of(shared.owner);
  std::vector<UnsetOrigin>& origins = holder.origins_;
  const auto kind_of = [](const UnsetOrigin& one) {
    const auto& value = std::get<UnsetValue>(*one);
    return std::pair(value.read.code, value.may_be_copied);
  };
  std::size_t number = 1;
  while (number < origins.size() && kind_of(origins[number]) != kind_of(origin)) ++number;
  number = std::min(number, kMostOrigins - 1);
  if (number == origins.size()) origins.push_back(origin);
  std::fill_n(&holder.shared_flags_[place_in_shared(shared)], shared.bytes, 2 * number);
}

UnsetOrigin BlockMemory::origin_of(const RegionPart& part) const {
  if (!part.is_shared()) return nullptr;
  const BlockMemory& holder = holder_of(part.owner);
  return holder.origins_[holder.shared_flags_[place_in_shared(part)] / 2];
}

}  // namespace course::sim
