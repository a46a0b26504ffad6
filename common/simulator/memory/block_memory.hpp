#pragma once

// BlockMemory is all the memory that one block can reach: global memory, the shared memory of its
// cluster, and its threads' stacks.

#include <algorithm>
#include <optional>
#include <span>

#include "common/simulator/memory/access.hpp"
#include "common/simulator/memory/address_spaces.hpp"
#include "common/simulator/memory/taint.hpp"

namespace course::sim {

// Each lane's address is its base plus the displacement. A base of 32 bits is in shared memory.
template <class Word>
struct Addresses {
  const Word* bases;  // It is null if all lanes have the same.
  std::int64_t displacement = 0;
  Word uniform_base = 0;
  AddressPattern* pattern = nullptr;  // The pattern of the bases is kept here, if anywhere.

  Address operator[](int lane) const {
    const Word base = bases ? bases[lane] : uniform_base;
    return (sizeof(Word) == 4 ? kSharedWindow : 0) + Word(base + displacement);
  }
};

class BlockMemory {
 public:
  BlockMemory(const BlockVariables& variables, unsigned threads, bool tracks_set_bytes);

  void join_cluster(std::vector<BlockMemory*> by_rank) { cluster_ = std::move(by_rank); }
  void start_block();

  // Its own shared memory, by the offsets that a GPU gives it.
  std::span<std::byte> shared() { return shared_; }

  // This completes an access whose kind is set. It returns false unless all lanes stay within one
  // region.
  template <class Word>
  bool locate(Access& access, unsigned warp, const Addresses<Word>& addresses, Mask lanes);

  // This is the slow way, for one lane.
  std::optional<InvalidAccess> check(const AccessKind& kind, Address address, int lane);
  bool are_together(Address one, Address other);  // This tells whether one Access can hold both.

  // These record which bytes have a value. In shared and local memory, that is known only if it is
  // tracked.
  void mark_set(const Access& access, unsigned warp);
  void mark_local(const Access& access, unsigned warp, Mask lanes, int from, int bytes,
                  bool is_set);
  void forget_local(unsigned warp, Mask lanes, std::size_t start, std::size_t bytes);
  bool may_have_unset(const Region& region) const {
    return region.set ? !region.set->has_all()
                      : region.kind == MemoryKind::kShared || region.kind == MemoryKind::kLocal;
  }
  // This is a quick test, for common cases.
  bool is_surely_set(const Access& access, unsigned warp) const {
    if (access.region->kind != MemoryKind::kLocal) return !may_have_unset(*access.region);
    if (access.pattern != Access::Pattern::kBroadcast || access.width > 4) return false;
    const Mask* flags = local_flags(warp) + place_in_stack(access, warp, 0);
    return !(access.lanes & ~(flags[0] & flags[access.width / 2] & flags[access.width - 1]));
  }
  // This tells whether the lane has set any byte of that local variable.
  bool has_set_any(const Access& access, unsigned warp, int lane) const;

  // These lanes lack at least one of those bytes.
  Mask lanes_with_unset(const Access& access, unsigned warp, int from, int bytes) const;
  // The bytes must lie in the access's region, but they may lie beside the access.
  int count_set(const Access& access, unsigned warp, int lane, int from, int bytes) const;

  // These are for shared and global memory. Any other counts as set.
  std::size_t count_set(const RegionPart& part) const;
  void mark_unset(const RegionPart& shared, const UnsetOrigin& origin);
  UnsetOrigin origin_of(const RegionPart& part) const;  // It is null unless mark_unset() gave one.

  std::size_t place_in_stack(const Access& access, unsigned warp, int lane) const {
    return access.first_byte + access.distances[lane] - stack_of(warp);
  }

 private:
  struct Place {
    const Region* region = nullptr;
    std::ptrdiff_t offset = 0;
    int owner = kOwnBlock;
  };

  template <class Word>
  static void find_distances(Access& access, const Word* bases, Mask lanes);
  template <class Word>
  static bool find_pattern(const Access& access, const Word* bases, Mask lanes,
                           AddressPattern& pattern);

  // The lanes of one Access lie closer together than this.
  static constexpr std::uint32_t kFarthest = 1 << 30;

  Place place_of(Address address) {
    const auto in = [&](const Region* region) {
      return Place{region, static_cast<std::ptrdiff_t>(address - region->start)};
    };
    if (window_of(address) == kSharedWindow) {
      const std::size_t number = shared_address::variable(address);
      return number < numbered_regions_ ? in(shared_regions_[number]) : hopper_place_of(address);
    }
    if (window_of(address) == kLocalWindow) return local_place_of(address);
    for (const Region* region : recent_) {
      if (region->contains(address)) return in(region);
    }
    const Region* region = find_global(address);
    return region ? in(region) : Place{};
  }

  Place local_place_of(Address address) const {
    const std::size_t number = local_address::variable(address);
    if (number >= local_regions_.size()) return {};
    const Region* region = local_regions_[number];
    if (local_address::start(address) + region->bytes > stack_bytes_) return {};
    return {region, local_address::offset(address)};
  }

  // This is for an address that has a rank, or is bare.
  Place hopper_place_of(Address address) const;
  const BlockMemory& holder_of(int owner) const {
    return owner == kOwnBlock ? *this : *cluster_[owner];
  }
  BlockMemory& holder_of(int owner) { return owner == kOwnBlock ? *this : *cluster_[owner]; }

  const Region* find_global(Address address);
  std::byte* stack_of(unsigned warp) const {
    return reinterpret_cast<std::byte*>(stacks_.start) + std::size_t{warp} * kLanes * stack_bytes_;
  }
  Mask* local_flags(unsigned warp) const {
    return reinterpret_cast<Mask*>(local_flags_.start) + warp * stack_bytes_;
  }

  std::vector<const Region*> shared_regions_, local_regions_;
  // These are the shared ones that an address can name by their numbers.
  std::size_t numbered_regions_;
  std::vector<BlockMemory*> cluster_;
  std::array<const Region*, 6> recent_{};  // These regions of global memory were used last.
  std::size_t oldest_ = 0;

  std::size_t stack_bytes_;
  std::vector<std::byte> shared_;
  Mapping stacks_;

  // Each byte has a flag, which is 1 if it is set. Otherwise it is twice its origin's number.
  std::vector<std::uint8_t> shared_flags_;
  std::vector<UnsetOrigin> origins_;  // The first is null.
  Mapping local_flags_;  // For each byte of a warp's stacks, this has the lanes that have set it.
};

// All lanes are checked at once, in loops that the compiler turns into a few vector instructions.
template <class Word>
void BlockMemory::find_distances(Access& access, const Word* bases, Mask lanes) {
  const auto first = static_cast<std::uint32_t>(bases[first_lane(lanes)]);
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t distance = static_cast<std::uint32_t>(bases[lane]) - first;
    access.distances[lane] = static_cast<std::int32_t>(distance & -Mask{has_lane(lanes, lane)});
  }
}

// This returns false if the lanes are too far apart for one access.
template <class Word>
bool BlockMemory::find_pattern(const Access& access, const Word* bases, Mask lanes,
                               AddressPattern& pattern) {
  using Kind = AddressPattern::Kind;
  const Word first = bases[first_lane(lanes)];
  Word far = 0;
  if (lanes == kAllLanes) {
    for (int lane = 0; lane < kLanes; ++lane) far |= bases[lane] - first + kFarthest;
  } else {
    for (int lane = 0; lane < kLanes; ++lane)
      far |= ((bases[lane] - first) & -Word{has_lane(lanes, lane)}) + kFarthest;
  }
  if (far >= 2 * kFarthest) return false;

  const Lanes<std::int32_t>& distances = access.distances;
  const int width = access.width;
  std::int32_t lowest = 0, highest = 0, all_bits = 0, gaps = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    lowest = std::min(lowest, distances[lane]);
    highest = std::max(highest, distances[lane]);
    all_bits |= distances[lane];
    gaps |= distances[lane] ^ (lane * width);
  }
  const Kind whole = all_bits == 0 ? Kind::kBroadcast
                     : gaps == 0   ? Kind::kContiguous
                                   : Kind::kScattered;
  pattern = {
      lanes, lowest, highest, static_cast<std::uint8_t>(width), static_cast<std::uint8_t>(all_bits),
      whole};
  if (whole != Kind::kScattered) return true;

  constexpr int kLength = AddressPattern::kLanesInQuarter;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const std::int32_t* const own = &distances[quarter * kLength];
    std::int32_t moves = 0, skips = 0;
#pragma GCC unroll 1  // Otherwise the loop is not vectorised.
    for (int lane = 0; lane < kLength; ++lane) {
      moves |= own[lane] - own[0];
      skips |= own[lane] - own[0] - lane * width;
    }
    const Kind kind = moves == 0   ? Kind::kBroadcast
                      : skips == 0 ? Kind::kContiguous
                                   : Kind::kScattered;
    pattern.quarters |= static_cast<int>(kind) << (2 * quarter);
  }
  return true;
}

template <class Word>
bool BlockMemory::locate(Access& access, unsigned warp, const Addresses<Word>& addresses,
                         Mask lanes) {
  AddressPattern unkept;
  AddressPattern& pattern = addresses.pattern ? *addresses.pattern : unkept;
  if (!addresses.bases) {
#pragma GCC unroll 32  // Otherwise the loop becomes a memset, which is slow to start.
    for (int lane = 0; lane < kLanes; ++lane) access.distances[lane] = 0;
  } else {
    find_distances(access, addresses.bases, lanes);
    const bool is_known = pattern.lanes == lanes && pattern.width == access.width;
    if (!is_known && !find_pattern(access, addresses.bases, lanes, pattern)) return false;
  }
  const int width = access.width;
  const Address address = addresses[first_lane(lanes)];
  const auto [region, offset, owner] = place_of(address);
  if (!region || offset + pattern.lowest < 0 ||
      static_cast<std::size_t>(offset + pattern.highest + width) > region->bytes ||
      region->freed_at || (region->kind == MemoryKind::kConstant && access.action != Action::kRead))
    return false;

  access.region = region;
  access.lanes = lanes;
  access.pattern = pattern.whole;
  access.is_aligned = ((address | pattern.low_bits) & (width - 1)) == 0;
  access.first_offset = offset;
  access.lane_stride = 0;
  access.owner = owner;
  if (region->kind == MemoryKind::kShared) {
    access.first_byte = holder_of(owner).shared_.data() + shared_address::offset(address);
  } else if (region->kind == MemoryKind::kLocal) {
    access.first_byte = stack_of(warp) + local_address::start(address) + offset;
    access.lane_stride = stack_bytes_;
  } else {
    access.first_byte = reinterpret_cast<std::byte*>(address);
  }
  return true;
}

}  // namespace course::sim
