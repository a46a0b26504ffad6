#include "common/simulator/ptx/taint_flow.hpp"

#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/non_finite.hpp"
#include "common/simulator/ptx/unset_memory.hpp"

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
  if (!unset || (unset->read.code && !(computes && unset->may_be_copied))) return taint;
  UnsetValue value = *unset;
  if (!value.read.code) value.read = warp.here(taint.lanes);
  value.may_be_copied = value.may_be_copied && !computes;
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
    TaintedLanes taint = taint_in(warp, input);
    const PartlyUnsetWord* word = taint.as<PartlyUnsetWord>();
    if (word && word->is_one_number && instruction.taint_rule == TaintRule::kArithmetic)
      taint.value = std::make_shared<const Taint>(word->rest);
    include(result, taint);
    if (input.bank == Operand::Bank::kFrame) in_all &= taint.as<UnsetValue>() ? taint.lanes : 0;
  }
  if (instruction.taint_rule == TaintRule::kPacks && result.as<UnsetValue>())
    result.lanes &= in_all;
  return result;
}

ByteMask unset_bytes_in(const TaintedLanes& taint) {
  if (const PartlyUnsetWord* word = taint.as<PartlyUnsetWord>()) return word->unset_bytes;
  return taint.as<UnsetValue>() ? first_bytes(8) : 0;
}

// The result is for a value of so many bytes, of which `unset` have that taint's origin.
TaintedLanes with_unset_bytes(const TaintedLanes& taint, unsigned unset, int bytes) {
  const auto own = static_cast<ByteMask>(unset & first_bytes(bytes));
  if (!own) return {};
  const PartlyUnsetWord* word = taint.as<PartlyUnsetWord>();
  if (!word && own == first_bytes(bytes)) return taint;
  const UnsetValue& rest = word ? word->rest : *taint.as<UnsetValue>();
  return {taint.lanes, own == first_bytes(bytes)
                           ? std::make_shared<const Taint>(rest)
                           : std::make_shared<const Taint>(PartlyUnsetWord{rest, own, false})};
}

TaintedLanes taint_of_field(const TaintedLanes& taint, const ByteField& field) {
  if (taint.as<NonFiniteValue>()) return taint;
  return with_unset_bytes(taint, unset_bytes_in(taint) >> field.first, field.bytes);
}

int bytes_in(const Operand& operand) { return operand.width == Operand::Width::k64 ? 8 : 4; }

// A partly unset word is followed while it is moved whole, and when it is split into equal parts.
// After a shift or a mask, nobody knows which bytes are left, so it gets the benefit of the doubt.
TaintedLanes part_of_word(const Instruction& instruction, int output, const TaintedLanes& taint) {
  const TaintRule rule = instruction.taint_rule;
  if (rule == TaintRule::kSelects) return taint;
  if ((rule != TaintRule::kCopies && rule != TaintRule::kPacks) || instruction.input_count != 1)
    return {};
  if (instruction.output_count == 1)
    return instruction.out(0).width == instruction.in(0).width ? taint : TaintedLanes{};
  const int bytes = bytes_in(instruction.in(0)) / instruction.output_count;
  return taint_of_field(taint, {output * bytes, bytes});
}

// What a comparison gives is no infinity, and a pointer needs 64 bits.
TaintedLanes taint_for_output(const Instruction& instruction, int output,
                              const TaintedLanes& taint) {
  if (taint.as<PartlyUnsetWord>()) return part_of_word(instruction, output, taint);
  const Operand::Width width = instruction.out(output).width;
  const bool can_hold = taint.as<NonFiniteValue>()
                            ? width != Operand::Width::kPredicate
                            : !taint.as<KernelPointer>() || width == Operand::Width::k64;
  return can_hold ? taint : TaintedLanes{};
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

}  // namespace

TaintedLanes taint_in(const Warp& warp, const Operand& operand) {
  return taint_in(*warp.frame, operand, warp.active);
}

void set_taint(Warp& warp, const Operand& to, const TaintedLanes& taint) {
  set_taint(*warp.frame, to, taint, warp.active);
  warp.has_taints = !warp.frame->taints.empty();
}

// One pointer cannot stand for another, since that would make up an alias. Nor can one partly unset
// word, since the other may lack different bytes.
void include(TaintedLanes& all, const TaintedLanes& more, Mask lanes) {
  if (!(more.lanes & lanes)) return;
  if (!all.lanes || more.value->index() < all.value->index()) {
    all = {more.lanes & lanes, more.value};
  } else if (more.value->index() == all.value->index() &&
             (all.value == more.value || !(all.as<KernelPointer>() || all.as<PartlyUnsetWord>()))) {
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
  if (rule != TaintRule::kCopies)
    result = as_read(warp, result, rule == TaintRule::kComputes || rule == TaintRule::kArithmetic);
  for (int output = 0; output < instruction.output_count; ++output)
    set_taint(warp, instruction.out(output), taint_for_output(instruction, output, result));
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

void extract_taint(Warp& warp, const Operand& to, const Operand& word, const ByteField& field) {
  set_taint(warp, to, taint_of_field(taint_in(warp, word), field));
}

void insert_taint(Warp& warp, const Operand& word, const ByteField& field, const Operand& value,
                  int skipped_bytes) {
  const TaintedLanes old = taint_in(warp, word);
  TaintedLanes added =
      taint_of_field(as_read(warp, taint_in(warp, value), false), {skipped_bytes, field.bytes});
  const unsigned in_field = first_bytes(field.bytes) << field.first;
  const unsigned unset_before = unset_bytes_in(old) & ~in_field;
  const unsigned unset_added = unset_bytes_in(added) << field.first & in_field;
  if (unset_added) {
    const unsigned unset = unset_added | (old.lanes == added.lanes ? unset_before : 0);
    added = with_unset_bytes(added, unset, bytes_in(word));
  } else if (unset_before) {
    added = with_unset_bytes(old, unset_before, bytes_in(word));
  } else if (old.as<NonFiniteValue>() && field.bytes < bytes_in(word)) {
    include(added, old);
  }
  set_taint(warp, word, added);
}

void load_taints(Warp& warp, const Access& access, std::span<const Operand> registers, int bytes) {
  announce_pointer(warp, access);
  const StoredTaints& stored = warp.block.stored_taints;
  const bool is_all_set = !warp.block.memory.may_have_unset(*access.region);
  for (int from = 0; const Operand& to : registers) {
    TaintedLanes taint = is_all_set ? TaintedLanes{} : unset_for_load(warp, access, from, bytes);
    for (const int lane : EachLane(stored.empty() || !is_in_block(access) ? 0 : access.lanes)) {
      if (const auto value = stored.at(access.bytes(lane) + from, bytes))
        include(taint, {kLaneBit[lane], value});
    }
    for (const int lane :
         EachLane(StoredPadding::is_in_use() && !is_in_block(access) ? access.lanes : 0)) {
      if (const UnsetOrigin origin =
              StoredPadding::followed()->load(access.part_of(lane).part(from, bytes).range()))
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
    const bool has_unset = taint.as<UnsetValue>() || taint.as<PartlyUnsetWord>();
    if (has_unset) store_unset_lanes(warp, access, taint, from, bytes);
    const Mask kept = has_unset ? 0 : taint.lanes;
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

}  // namespace course::sim::ptx
