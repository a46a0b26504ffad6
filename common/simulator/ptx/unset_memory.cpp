#include "common/simulator/ptx/unset_memory.hpp"

#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/ptx/block.hpp"

namespace course::sim::ptx {
namespace {

bool is_spoilt(const RegionPart& part) {
  return part.region->set && part.region->set->count_spoilt(part.offset, part.bytes) > 0;
}

// A WordLoad is the part of a load that fills one register.
class WordLoad {
 public:
  WordLoad(const Warp& warp, const Access& access, int from, int bytes)
      : warp_(warp), memory_(warp.block.memory), access_(access), from_(from), bytes_(bytes) {}

  Mask lanes_with_unset() const {
    return memory_.lanes_with_unset(access_, warp_.number, from_, bytes_);
  }

  // Of those lanes, the result has the ones for which the whole register counts as unset.
  TaintedLanes unset_value(Mask lanes) const {
    Mask partly_set = 0;
    for (const int lane : EachLane(lanes)) {
      if (count_set(lane, 0, bytes_) == 0) continue;
      partly_set |= kLaneBit[lane];
      if (is_local() || !is_one_number(lane) || was_copied_in_part(lane)) lanes &= ~kLaneBit[lane];
    }
    if (!lanes) return {};
    if (UnsetOrigin cause = cause_of(first_lane(lanes), 0)) return {lanes, std::move(cause)};
    UnsetValue value = read_here(lanes, 0);
    value.is_partly_set = !(lanes & ~partly_set);
    value.may_be_copied = value.may_be_copied || is_part_of_struct(first_lane(lanes));
    return {lanes, std::make_shared<const Taint>(value)};
  }

  // A register has one taint, so the result leaves out the lanes that differ from the first.
  TaintedLanes partly_unset_word(Mask lanes) const {
    const int first = first_lane(lanes);
    const ByteMask unset = unset_bytes(first);
    const bool is_number = is_one_number(first);
    for (const int lane : EachLane(lanes)) {
      if (unset_bytes(lane) != unset || is_one_number(lane) != is_number) lanes &= ~kLaneBit[lane];
    }
    const int byte = std::countr_zero(unset);
    const UnsetOrigin cause = cause_of(first, byte);
    UnsetValue rest = cause ? std::get<UnsetValue>(*cause) : read_here(lanes, byte);
    rest.is_partly_set = rest.is_partly_set || !cause;
    rest.may_be_copied = true;
    return {lanes, std::make_shared<const Taint>(PartlyUnsetWord{rest, unset, is_number})};
  }

 private:
  bool is_local() const { return access_.region->kind == MemoryKind::kLocal; }
  const Layout& layout() const { return warp_.block.settings.arrays.layout_of(*access_.region); }
  std::size_t offset(int lane) const { return access_.offset(lane) + from_; }
  RegionPart byte_of(int lane, int byte) const {
    return access_.part_of(lane).part(from_ + byte, 1);
  }

  // `start` is measured from the register's first byte.
  int count_set(int lane, int start, int bytes) const {
    return memory_.count_set(access_, warp_.number, lane, from_ + start, bytes);
  }

  ByteMask unset_bytes(int lane) const {
    ByteMask unset = 0;
    for (int byte = 0; byte < bytes_; ++byte) unset |= (1 - count_set(lane, byte, 1)) << byte;
    return unset;
  }

  // A struct may have gaps, and a wide load may take padding along. But a plain number needs all of
  // its bytes, unless it is the last of some words that hold a string of bytes.
  bool is_one_number(int lane) const {
    if (layout().is_of_structs || layout().element_bytes != std::size_t(bytes_)) return false;
    return access_.action == Action::kAtomic || offset(lane) == 0 || count_set(lane, -1, 1) == 0;
  }

  // A struct of which nothing is set is reported for its first bytes, which are never a gap.
  bool is_part_of_struct(int lane) const {
    constexpr std::size_t kLongestSearch = 256;
    if (!layout().is_of_structs) return false;
    const std::size_t size = std::max<std::size_t>(1, layout().element_bytes);
    const std::size_t searched =
        std::min({size, kLongestSearch, access_.region->bytes - offset(lane)});
    return offset(lane) % size != 0 || count_set(lane, 0, static_cast<int>(searched)) > 0;
  }

  // This tells whether the word has its unset bytes from a word that was copied whole.
  bool was_copied_in_part(int lane) const {
    for (int byte = 0; byte < bytes_; ++byte) {
      const UnsetOrigin cause = cause_of(lane, byte);
      if (cause ? std::get<UnsetValue>(*cause).may_be_copied : is_spoilt(byte_of(lane, byte)))
        return true;
    }
    return false;
  }

  // What was stored here may itself have been unset, and then that is the cause.
  UnsetOrigin cause_of(int lane, int byte) const {
    if (!is_local()) return memory_.origin_of(byte_of(lane, byte));
    const auto& stored = warp_.block.state_of(warp_).unset_in_stack;
    const auto cause =
        stored.find(memory_.place_in_stack(access_, warp_.number, lane) + from_ + byte);
    return cause == stored.end() ? nullptr : cause->second;
  }

  // The result describes an unset byte that has no earlier cause.
  UnsetValue read_here(Mask lanes, int byte) const {
    UnsetValue value{UnsetValue::Source::kVariable, warp_.here(lanes), access_.region,
                     for_lanes([&](int lane) { return offset(lane) + byte; })};
    const int lane = first_lane(lanes);
    value.may_be_gap = layout().has_gaps || layout().element_bytes == 0;
    value.looks_shared = is_local() && !layout().strides.empty() &&
                         warp_.block.has_passed_barrier() &&
                         memory_.has_set_any(access_, warp_.number, lane);
    if (is_spoilt(byte_of(lane, byte))) {
      value.may_be_copied = value.may_be_padding = true;
      value.may_be_gap = access_.region->set->may_have_spoilt_gaps;
    }
    return value;
  }

  const Warp& warp_;
  const BlockMemory& memory_;
  const Access& access_;
  const int from_, bytes_;
};

// The next two functions return whether the memory now stands for the value, so that the store
// itself needs no check.

bool keep_padding(Warp& warp, const RegionPart& target, const UnsetOrigin& origin) {
  if (!std::get<UnsetValue>(*origin).may_be_padding || target.region->kind == MemoryKind::kLocal)
    return false;
  if (target.is_shared()) {
    warp.block.memory.mark_unset(target, origin);
  } else if (StoredPadding* padding = StoredPadding::followed()) {
    padding->store(target.range(), origin);
  }
  return target.is_shared();
}

bool keep_in_memory(Warp& warp, const RegionPart& target, const UnsetOrigin& origin) {
  const auto& value = std::get<UnsetValue>(*origin);
  if (!value.may_be_copied || target.is_shared()) return keep_padding(warp, target, origin);
  const std::shared_ptr<SetBytes>& array = target.region->set;
  if (!array || !warp.block.settings.spoiling_stores) return true;
  warp.block.settings.spoiling_stores->spoil(array, target.offset, target.bytes);
  array->spoilt_at = warp.here(warp.active).code;
  array->may_have_spoilt_gaps = array->may_have_spoilt_gaps || value.may_be_gap;
  return true;
}

// A thread's own memory is like its registers: an unset value is followed through it.
void store_in_stack(Warp& warp, const Access& access, const TaintedLanes& unset, int from,
                    int bytes) {
  BlockMemory& memory = warp.block.memory;
  memory.mark_local(access, warp.number, unset.lanes, from, bytes, false);
  auto& causes = warp.block.state_of(warp).unset_in_stack;
  const bool is_one_place = access.pattern == Access::Pattern::kBroadcast;
  // A copy may be taken apart again, so each of its bytes needs the cause.
  const int end = from + (unset.as<UnsetValue>()->may_be_copied ? bytes : 1);
  for (const int lane : EachLane(is_one_place ? kLaneBit[first_lane(unset.lanes)] : unset.lanes)) {
    for (int byte = from; byte < end; ++byte)
      causes[memory.place_in_stack(access, warp.number, lane) + byte] = unset.value;
  }
}

void store_unset_value(Warp& warp, const Access& access, TaintedLanes unset, int from, int bytes) {
  if (access.region->kind == MemoryKind::kLocal)
    return store_in_stack(warp, access, unset, from, bytes);
  if (unset.as<UnsetValue>()->is_compilers_own()) return;
  // In a tile, the rest of a vector is often padding, on which the kernel goes on to compute.
  if (unset.as<UnsetValue>()->may_be_copied && access.region->kind == MemoryKind::kShared) {
    UnsetValue padding = *unset.as<UnsetValue>();
    padding.may_be_padding = true;
    unset.value = std::make_shared<const Taint>(padding);
  }
  bool is_kept = false;
  for (const int lane : EachLane(unset.lanes))
    is_kept = keep_in_memory(warp, access.part_of(lane).part(from, bytes), unset.value);
  if (is_kept) return;
  warp.block.tell(&Observer::on_unset_use, warp.here(unset.lanes), *unset.as<UnsetValue>(),
                  Use::kStored);
}

}  // namespace

TaintedLanes unset_in_memory(const Warp& warp, const Access& access, int from, int bytes) {
  const WordLoad load(warp, access, from, bytes);
  return load.unset_value(load.lanes_with_unset());
}

TaintedLanes unset_for_load(const Warp& warp, const Access& access, int from, int bytes) {
  const WordLoad load(warp, access, from, bytes);
  const Mask lanes = load.lanes_with_unset();
  if (!lanes) return {};
  const TaintedLanes unset = load.unset_value(lanes);
  return unset.lanes ? unset : load.partly_unset_word(lanes);
}

void store_unset_lanes(Warp& warp, const Access& access, const TaintedLanes& taint, int from,
                       int bytes) {
  const PartlyUnsetWord* word = taint.as<PartlyUnsetWord>();
  if (!word) return store_unset_value(warp, access, taint, from, bytes);
  const TaintedLanes rest{taint.lanes, std::make_shared<const Taint>(word->rest)};
  // Each round stores one run of unset bytes.
  for (unsigned left = word->unset_bytes & first_bytes(bytes); left;) {
    const int start = std::countr_zero(left), length = std::countr_one(left >> start);
    store_unset_value(warp, access, rest, from + start, length);
    left &= ~unsigned{first_bytes(start + length)};
  }
}

UnsetOrigin origin_of_unset(const Warp& warp, int lane, const RegionPart& part) {
  if (UnsetOrigin origin = warp.block.memory.origin_of(part)) return origin;
  const bool was_spoilt = is_spoilt(part);
  return std::make_shared<const Taint>(
      UnsetValue{.source = UnsetValue::Source::kVariable,
                 .read = warp.here(kLaneBit[lane]),
                 .region = part.region,
                 .offsets = for_lanes([&](int) { return part.offset; }),
                 .may_be_copied = was_spoilt,
                 .may_be_gap = was_spoilt && part.region->set->may_have_spoilt_gaps,
                 .may_be_padding = true});
}

UnsetOrigin after_arithmetic(const UnsetOrigin& origin) {
  UnsetValue value = std::get<UnsetValue>(*origin);
  return std::exchange(value.may_be_copied, false) ? std::make_shared<const Taint>(value) : origin;
}

void store_unset(Warp& warp, int lane, const RegionPart& part, const UnsetOrigin& origin) {
  if (keep_in_memory(warp, part, origin)) return;
  warp.block.tell(&Observer::on_unset_use, warp.here(kLaneBit[lane]), std::get<UnsetValue>(*origin),
                  Use::kStored);
}

}  // namespace course::sim::ptx
