#pragma once

// This file follows tainted values from register to register, and through a block's own memory.
// Having one is harmless. Observers are told when it matters: when an unset value reaches a store,
// an address or a branch, when an infinity reaches global memory, and when a kernel's pointer is
// used.

#include "common/simulator/ptx/frame.hpp"
#include "common/simulator/ptx/warp.hpp"

namespace course::sim::ptx {

// These concern the warp's active lanes.
TaintedLanes taint_in(const Warp& warp, const Operand& operand);
void set_taint(Warp& warp, const Operand& to, const TaintedLanes& taint);

// This adds those of `more` to `all`. A register has room for one taint, so one of the two stands
// for both.
void include(TaintedLanes& all, const TaintedLanes& more, Mask lanes = kAllLanes);

// Call this before the warp's instruction runs, if it has taints.
void pass_taint_on(Warp& warp);

// It does nothing unless the operand is tainted.
void announce_use(const Warp& warp, const Operand& operand, Use use);

// This is for a call's arguments and results.
void copy_taint(const Frame& from, const Operand& source, Frame& to, const Operand& target,
                Mask lanes);

// A small argument, such as a half, is only a field of the register that passes it.
struct ByteField {
  int first, bytes;
};
void extract_taint(Warp& warp, const Operand& to, const Operand& word, const ByteField& field);
void insert_taint(Warp& warp, const Operand& word, const ByteField& field, const Operand& value,
                  int skipped_bytes);

// A load's and a store's registers each stand for `bytes` of the access, one after another.
void load_taints(Warp& warp, const Access& access, std::span<const Operand> registers, int bytes);
void store_taints(Warp& warp, const Access& access, std::span<const Operand> registers, int bytes);

// This gives the lanes in which an input of the warp's instruction is unset. It is for the
// instructions that work on whole tiles, and follow unset values themselves.
TaintedLanes unset_in(const Warp& warp, const Operand& input);

}  // namespace course::sim::ptx
