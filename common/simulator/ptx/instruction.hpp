#pragma once

// An instruction, decoded so that it can be run with little work.

#include <cstdint>
#include <span>

namespace course::sim::ptx {

class Warp;
struct Instruction;

// A register, or a constant that is kept like one. Values of up to 32 bits take 4 bytes for each
// lane, and those of 64 take 8. A predicate is one Mask.
struct Operand {
  enum class Bank : std::uint8_t { kFrame, kConstants, kSpecial };
  enum class Width : std::uint8_t { kPredicate, k32, k64 };

  std::uint32_t offset = 0;  // This is its place in its bank, in bytes.
  Bank bank = Bank::kFrame;
  Width width = Width::k32;
  bool is_address = false;        // Then 32 bits mean shared memory, and 64 a generic address.
  std::int64_t displacement = 0;  // This is the 4 of [%rd1+4].
};

// This is what the scheduler has to do about an instruction.
enum class Flow : std::uint8_t {
  kPlain,
  kBranch,
  kBranchByIndex,
  kCall,
  kReturn,
  kExit,
  kWarpSync,   // The lanes that its last input names wait for one another: shuffles and votes.
  kWholeWarp,  // All 32 lanes must run it together: mma and the like.
  kBarrier,
};

constexpr bool leaves_block(Flow flow) {
  return flow == Flow::kBranch || flow == Flow::kBranchByIndex || flow == Flow::kReturn ||
         flow == Flow::kExit;
}

// This is what becomes of an input that is tainted, such as one that nothing has set.
enum class TaintRule : std::uint8_t {
  kComputes,    // The outputs are tainted where any input is.
  kArithmetic,  // The same, and the outputs depend on every byte of the inputs: add, but not shr.
  kCopies,      // The same as kComputes, but the bytes stay as they are: mov.
  kPacks,       // They are unset only where all inputs are, since a part may still be good.
  kSelects,     // This is the rule of selp.
  kUses,        // It is reported at once, since it cannot be followed: tex.
  kOwn,         // The instruction's handler sees to it.
};

using Handler = void (*)(Warp&, const Instruction&);

struct Instruction {
  Handler run = nullptr;
  // This is what the handler has to remember, such as a rounding mode.
  const void* detail = nullptr;
  const Operand* operands = nullptr;  // The outputs, and then the inputs.
  std::uint16_t output_count = 0, input_count = 0;
  Flow flow = Flow::kPlain;
  TaintRule taint_rule = TaintRule::kComputes;
  bool is_guarded = false, is_guard_negated = false;
  std::uint32_t guard = 0;   // This is the offset of a predicate in the frame.
  std::uint32_t target = 0;  // For a branch, this is the index of an instruction.

  const Operand& out(int index) const { return operands[index]; }
  const Operand& in(int index) const { return operands[output_count + index]; }
  std::span<const Operand> outputs() const { return {operands, output_count}; }
  std::span<const Operand> inputs() const { return {operands + output_count, input_count}; }
};

}  // namespace course::sim::ptx
