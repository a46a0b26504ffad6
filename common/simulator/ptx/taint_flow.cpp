#include "common/simulator/ptx/taint_flow.hpp"

#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/non_finite.hpp"

namespace course::sim::ptx {
namespace {

TaintedLanes taint_in(const Frame& frame, const Operand& operand, Mask lanes) {
  if (operand.bank != Operand::Bank::kFrame) return {};
  const auto found = frame.taints.find(operand.offset);
  if (found == frame.taints.end() || !(found->second.lanes & lanes)) return {};
  return {found->second.lanes & lanes, found->second.value};
}

void set_taint(Frame& frame, const Operand& to, const TaintedLanes& taint, Mask lanes) {
  const auto old = frame.taints.find(to.offset);
  TaintedLanes all{taint.lanes & lanes, taint.value};
  if (old != frame.taints.end()) include(all, old->second, ~lanes);
  if (all.lanes) {
    frame.taints[to.offset] = all;
  } else if (old != frame.taints.end()) {
    frame.taints.erase(old);
  }
}

// A variable in a register is read by the first instruction that does more than move it.
TaintedLanes as_read(const Warp& warp, TaintedLanes taint, bool computes) {
  const UnsetValue* unset = taint.as<UnsetValue>();
  if (!unset || (unset->read.code && !(computes && unset->is_only_copied))) return taint;
  UnsetValue value = *unset;
  if (!value.read.code) value.read = warp.here(taint.lanes);
  value.is_only_copied = value.is_only_copied && !computes;
  return {taint.lanes, std::make_shared<const Taint>(value)};
}

TaintedLanes taint_in_result(const Warp& warp, const Instruction& instruction) {
  TaintedLanes result;
  if (instruction.taint_rule == TaintRule::kSelects) {
    const Mask takes_first = warp.read<bool>(instruction.in(2)).mask;
    include(result, taint_in(warp, instruction.in(0)), takes_first);
    include(result, taint_in(warp, instruction.in(1)), ~takes_first);
    include(result, taint_in(warp, instruction.in(2)));
    return result;
  }
  Mask in_all = kAllLanes;
  for (const Operand& input : instruction.inputs()) {
    const TaintedLanes taint = taint_in(warp, input);
    include(result, taint);
    if (input.bank == Operand::Bank::kFrame) in_all &= taint.as<UnsetValue>() ? taint.lanes : 0;
  }
  if (instruction.taint_rule == TaintRule::kPacks && result.as<UnsetValue>())
    result.lanes &= in_all;
  return result;
}

// What a comparison gives is no infinity, and a pointer needs 64 bits.
bool can_hold(const Operand& output, const TaintedLanes& taint) {
  if (taint.as<NonFiniteValue>()) return output.width != Operand::Width::kPredicate;
  return !taint.as<KernelPointer>() || output.width == Operand::Width::k64;
}

bool is_in_block(const Access& access) {
  return access.region->kind == MemoryKind::kLocal || access.region->kind == MemoryKind::kShared;
}

void announce_pointer(const Warp& warp, const Access& access) {
  if (is_in_block(access) || !access.is_aligned || !warp.has_taints) return;
  const TaintedLanes address = taint_in(*warp.frame, warp.instruction->in(0), access.lanes);
  if (const KernelPointer* pointer = address.as<KernelPointer>())
    warp.block.tell(&Observer::on_access_through, warp.here(address.lanes), access, *pointer);
}

Range range_of(const RegionPart& part) { return {part.region->start + part.offset, part.bytes}; }

// This returns whether the memory now stands for the value, so that the store itself needs no
// check.
bool keep_padding(Warp& warp, const RegionPart& target, const UnsetOrigin& origin) {
  if (!std::get<UnsetValue>(*origin).may_be_padding || target.region->kind == MemoryKind::kLocal)
    return false;
  if (target.is_shared()) {
    warp.block.memory.mark_unset(target, origin);
  } else if (StoredPadding* padding = StoredPadding::followed()) {
    padding->store(range_of(target), origin);
  }
  return target.is_shared();
}

// A struct may have gaps, and a wide load may take padding along. But a plain number needs all of
// its bytes, unless it is the last of some words that hold a string of bytes.
bool needs_all_bytes(const Warp& warp, const Access& access, const RegionPart& value) {
  const Layout& layout = warp.block.settings.arrays.layout_of(*value.region);
  if (layout.is_of_structs || layout.element_bytes != value.bytes) return false;
  return access.action == Action::kAtomic || value.offset == 0 ||
         warp.block.memory.count_set({value.region, value.offset - 1, 1, value.owner}) == 0;
}

// A thread's own memory is like its registers: an unset value is followed through it.
void store_unset_lanes(Warp& warp, const Access& access, const TaintedLanes& unset, int from,
                       int bytes) {
  if (access.region->kind != MemoryKind::kLocal) {
    bool is_kept = false;
    for (const int lane : EachLane(unset.lanes))
      is_kept = keep_padding(warp, access.part_of(lane).part(from, bytes), unset.value);
    if (is_kept) return;
    return warp.block.tell(&Observer::on_unset_use, warp.here(unset.lanes), *unset.as<UnsetValue>(),
                           Use::kStored);
  }
  BlockMemory& memory = warp.block.memory;
  memory.mark_local(access, warp.number, unset.lanes, from, bytes, false);
  auto& stored = warp.block.state_of(warp).unset_in_stack;
  for (const int lane : EachLane(unset.lanes))
    stored[memory.place_in_stack(access, warp.number, lane) + from] = unset.value;
}

}  // namespace

TaintedLanes taint_in(const Warp& warp, const Operand& operand) {
  return taint_in(*warp.frame, operand, warp.active);
}

void set_taint(Warp& warp, const Operand& to, const TaintedLanes& taint) {
  set_taint(*warp.frame, to, taint, warp.active);
  warp.has_taints = !warp.frame->taints.empty();
}

// One pointer cannot stand for another, since that would make up an alias.
void include(TaintedLanes& all, const TaintedLanes& more, Mask lanes) {
  if (!(more.lanes & lanes)) return;
  if (!all.lanes || more.value->index() < all.value->index()) {
    all = {more.lanes & lanes, more.value};
  } else if (more.value->index() == all.value->index() &&
             (!all.as<KernelPointer>() || all.value == more.value)) {
    all.lanes |= more.lanes & lanes;
  }
}

void pass_taint_on(Warp& warp) {
  const Instruction& instruction = *warp.instruction;
  const TaintRule rule = instruction.taint_rule;
  for (const Operand& input : instruction.inputs()) {
    if (input.is_address) {
      announce_use(warp, input, Use::kAddress);
    } else if (rule == TaintRule::kUses) {
      announce_use(warp, input, Use::kOperand);
    }
  }
  if (rule == TaintRule::kOwn) return;
  TaintedLanes result =
      rule == TaintRule::kUses ? TaintedLanes{} : taint_in_result(warp, instruction);
  if (rule != TaintRule::kCopies) result = as_read(warp, result, rule == TaintRule::kComputes);
  for (const Operand& output : instruction.outputs())
    set_taint(warp, output, can_hold(output, result) ? result : TaintedLanes{});
}

void announce_use(const Warp& warp, const Operand& operand, Use use) {
  const TaintedLanes taint = as_read(warp, taint_in(warp, operand), false);
  if (const UnsetValue* unset = taint.as<UnsetValue>())
    warp.block.tell(&Observer::on_unset_use, warp.here(taint.lanes), *unset, use);
}

void copy_taint(const Frame& from, const Operand& source, Frame& to, const Operand& target,
                Mask lanes) {
  if (!from.taints.empty() || !to.taints.empty())
    set_taint(to, target, taint_in(from, source, lanes), lanes);
}

TaintedLanes unset_in_memory(const Warp& warp, const Access& access, int from, int bytes) {
  const BlockMemory& memory = warp.block.memory;
  Mask lanes = memory.lanes_with_unset(access, warp.number, from, bytes), partly_set = 0;
  const auto part_of = [&](int lane) { return access.part_of(lane).part(from, bytes); };
  for (const int lane : EachLane(access.region->kind == MemoryKind::kLocal ? 0 : lanes)) {
    if (memory.count_set(part_of(lane)) == 0) continue;
    partly_set |= kLaneBit[lane];
    if (!needs_all_bytes(warp, access, part_of(lane))) lanes &= ~kLaneBit[lane];
  }
  if (!lanes) return {};
  if (UnsetOrigin origin = memory.origin_of(part_of(first_lane(lanes))))
    return {lanes, std::move(origin)};
  UnsetValue value{UnsetValue::Source::kVariable, warp.here(lanes), access.region,
                   for_lanes([&](int lane) { return access.offset(lane) + from; })};
  value.is_partly_set = !(lanes & ~partly_set);
  if (access.region->kind == MemoryKind::kLocal) {
    // What was stored here may itself have been unset, and then that is the cause.
    const int lane = first_lane(lanes);
    const auto& stored = warp.block.state_of(warp).unset_in_stack;
    const auto cause = stored.find(memory.place_in_stack(access, warp.number, lane) + from);
    if (cause != stored.end()) return {lanes, cause->second};
    value.looks_shared =
        warp.block.has_passed_barrier() && memory.has_set_any(access, warp.number, lane);
  }
  return {lanes, std::make_shared<const Taint>(value)};
}

void load_taints(Warp& warp, const Access& access, std::span<const Operand> registers, int bytes) {
  announce_pointer(warp, access);
  const StoredTaints& stored = warp.block.stored_taints;
  const bool is_all_set = !warp.block.memory.may_have_unset(*access.region);
  for (int from = 0; const Operand& to : registers) {
    TaintedLanes taint = is_all_set ? TaintedLanes{} : unset_in_memory(warp, access, from, bytes);
    for (const int lane : EachLane(stored.empty() || !is_in_block(access) ? 0 : access.lanes)) {
      if (const auto value = stored.at(access.bytes(lane) + from, bytes))
        include(taint, {kLaneBit[lane], value});
    }
    for (const int lane :
         EachLane(StoredPadding::is_in_use() && !is_in_block(access) ? access.lanes : 0)) {
      if (const UnsetOrigin origin =
              StoredPadding::followed()->load(range_of(access.part_of(lane).part(from, bytes))))
        include(taint, {kLaneBit[lane], origin});
    }
    if (taint.lanes || warp.has_taints) set_taint(*warp.frame, to, taint, access.lanes);
    from += bytes;
  }
  warp.has_taints = !warp.frame->taints.empty();
}

void store_taints(Warp& warp, const Access& access, std::span<const Operand> registers, int bytes) {
  announce_pointer(warp, access);
  StoredTaints& stored = warp.block.stored_taints;
  for (int from = 0; const Operand& value : registers) {
    const TaintedLanes taint = as_read(warp, taint_in(*warp.frame, value, access.lanes), false);
    if (taint.as<UnsetValue>()) store_unset_lanes(warp, access, taint, from, bytes);
    const Mask kept = taint.as<UnsetValue>() ? 0 : taint.lanes;
    if (!is_in_block(access)) {
      if (taint.as<NonFiniteValue>()) announce_non_finite_store(warp, value, taint);
    } else if (kept || !stored.empty()) {
      for (const int lane : EachLane(access.lanes))
        stored.set(access.bytes(lane) + from, bytes, has_lane(kept, lane) ? taint.value : nullptr);
    }
    from += bytes;
  }
}

TaintedLanes unset_in(const Warp& warp, const Operand& input) {
  const TaintedLanes taint = taint_in(warp, input);
  return taint.as<UnsetValue>() ? as_read(warp, taint, true) : TaintedLanes{};
}

UnsetOrigin origin_of_unset(const Warp& warp, int lane, const RegionPart& part) {
  if (UnsetOrigin origin = warp.block.memory.origin_of(part)) return origin;
  return std::make_shared<const Taint>(
      UnsetValue{.source = UnsetValue::Source::kVariable,
                 .read = warp.here(kLaneBit[lane]),
                 .region = part.region,
                 .offsets = for_lanes([&](int) { return part.offset; }),
                 .is_only_copied = false,
                 .may_be_padding = true});
}

void store_unset(Warp& warp, int lane, const RegionPart& part, const UnsetOrigin& origin) {
  if (keep_padding(warp, part, origin)) return;
  warp.block.tell(&Observer::on_unset_use, warp.here(kLaneBit[lane]), std::get<UnsetValue>(*origin),
                  Use::kStored);
}

}  // namespace course::sim::ptx
