#pragma once

// A function on its way from statements to instructions. Its registers are still numbered as PTX
// numbers them, without limit, and its branches still name labels.

#include <memory>
#include <vector>

#include "common/simulator/ptx/instruction.hpp"

namespace course::sim::ptx {

struct Function;

struct DraftInstruction {
  Instruction instruction;
  std::vector<Operand> operands;  // In the frame's bank, `offset` is a register's number.
  std::vector<int> targets = {};  // For a branch, these are the numbers of basic blocks.
  int location = -1;

  std::span<const Operand> outputs() const {
    return std::span(operands).first(instruction.output_count);
  }
  std::span<const Operand> inputs() const {
    return std::span(operands).subspan(instruction.output_count);
  }
};

// These are instructions that always run one after another. Only the last may branch.
struct BasicBlock {
  std::vector<DraftInstruction> code;
  int next = -1;  // This is the block that follows if it does not.

  std::vector<int> successors() const;
};

struct Draft {
  std::vector<BasicBlock> blocks;  // The function starts with the first.
  std::vector<Operand::Width> registers;
};

// A warp always runs those of its lanes that are furthest behind, so that they catch up with the
// others. This gives the order in which that works: a block comes after all that lead to it, and a
// loop's blocks stay together.
std::vector<int> order_blocks(const Draft& draft);

// This gives the registers that may be read before they are written.
std::vector<std::uint32_t> live_at_entry(const Draft& draft);

// This gives each register its place in a frame. It returns the offsets, and after them the frame's
// size. Those in `kept` have a place of their own.
std::vector<std::uint32_t> allocate_registers(const Draft& draft, std::span<const Operand> kept);

// This does all of that, and sets the function's code.
void assemble(Draft draft, Function& function);

}  // namespace course::sim::ptx
