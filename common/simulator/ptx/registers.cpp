// PTX has a new register for almost every value. With 32 lanes each, a large kernel's would not fit
// in the processor's cache, so those that live only within a basic block share their places.

#include <algorithm>
#include <array>
#include <utility>

#include "common/simulator/ptx/draft.hpp"
#include "common/simulator/ptx/warp.hpp"

namespace course::sim::ptx {
namespace {

void for_each_read(const DraftInstruction& one, auto visit) {
  if (one.instruction.is_guarded) visit(one.instruction.guard);
  for (const Operand& input : one.inputs()) {
    if (input.bank == Operand::Bank::kFrame) visit(input.offset);
  }
}

// This is what one block does with the registers that it names.
struct BlockUse {
  std::vector<std::uint32_t> read_first;     // It needs what they held before.
  std::vector<std::uint32_t> written_first;  // Whatever they held is lost.
};

std::vector<BlockUse> uses_of(const Draft& draft) {
  std::vector<BlockUse> uses;
  std::vector<const BasicBlock*> seen_in(draft.registers.size());
  for (const BasicBlock& block : draft.blocks) {
    BlockUse& use = uses.emplace_back();
    const auto note = [&](std::uint32_t number, std::vector<std::uint32_t>& list) {
      if (std::exchange(seen_in[number], &block) != &block) list.push_back(number);
    };
    for (const DraftInstruction& one : block.code) {
      for_each_read(one, [&](std::uint32_t number) { note(number, use.read_first); });
      for (const Operand& output : one.outputs())
        note(output.offset, one.instruction.is_guarded ? use.read_first : use.written_first);
    }
  }
  return uses;
}

class Places {
 public:
  // Predicates are small, so 32 of them share the room of one register.
  std::uint32_t take(Operand::Width width) {
    std::vector<std::uint32_t>& free = free_.at(static_cast<std::size_t>(width));
    if (!free.empty()) {
      const std::uint32_t offset = free.back();
      free.pop_back();
      return offset;
    }
    if (width == Operand::Width::kPredicate) {
      for (std::uint32_t i = 0; i < kLanes; ++i) free.push_back(end_ + i * sizeof(Mask));
    } else {
      free.push_back(end_ + sizeof(RegisterHeader));
    }
    end_ += register_bytes(width);
    return take(width);
  }

  void give_back(Operand::Width width, std::uint32_t offset) {
    free_.at(static_cast<std::size_t>(width)).push_back(offset);
  }

  std::uint32_t end() const { return end_; }

 private:
  std::array<std::vector<std::uint32_t>, 3> free_;
  std::uint32_t end_ = 0;
};

}  // namespace

std::vector<std::uint32_t> live_at_entry(const Draft& draft) {
  const std::vector<BlockUse> uses = uses_of(draft);
  std::vector<std::vector<int>> predecessors(draft.blocks.size());
  std::vector<std::vector<int>> readers(draft.registers.size()), writers(draft.registers.size());
  for (int block = 0; block < std::ssize(draft.blocks); ++block) {
    for (const int next : draft.blocks[block].successors()) predecessors[next].push_back(block);
    for (const std::uint32_t number : uses[block].read_first) readers[number].push_back(block);
    for (const std::uint32_t number : uses[block].written_first) writers[number].push_back(block);
  }

  // Walk back from each read, and stop at a write.
  std::vector<std::uint32_t> live;
  std::vector<std::int64_t> visited_for(draft.blocks.size(), -1);
  for (std::uint32_t number = 0; number < draft.registers.size(); ++number) {
    for (const int block : writers[number]) visited_for[block] = number;
    for (std::vector<int> left = readers[number]; !left.empty();) {
      const int block = left.back();
      left.pop_back();
      if (std::exchange(visited_for[block], number) == number) continue;
      if (block == 0) live.push_back(number);
      left.insert(left.end(), predecessors[block].begin(), predecessors[block].end());
    }
  }
  return live;
}

std::vector<std::uint32_t> allocate_registers(const Draft& draft, std::span<const Operand> kept) {
  constexpr std::uint32_t kNone = ~0U;
  std::vector<int> blocks_naming(draft.registers.size());  // 2 stands for any more.
  for (const BlockUse& use : uses_of(draft)) {
    for (const std::uint32_t number : use.read_first) blocks_naming[number] = 2;
    for (const std::uint32_t number : use.written_first) ++blocks_naming[number];
  }
  for (const Operand& operand : kept) blocks_naming[operand.offset] = 2;

  Places places;
  std::vector<std::uint32_t> offsets(draft.registers.size(), kNone);
  for (std::size_t number = 0; number < offsets.size(); ++number) {
    if (blocks_naming[number] > 1) offsets[number] = places.take(draft.registers[number]);
  }

  std::vector<const DraftInstruction*> last_use(draft.registers.size());
  const auto for_each_named = [](const DraftInstruction& one, auto visit) {
    for_each_read(one, visit);
    for (const Operand& output : one.outputs()) visit(output.offset);
  };
  for (const BasicBlock& block : draft.blocks) {
    for (const DraftInstruction& one : block.code)
      for_each_named(one, [&](std::uint32_t number) { last_use[number] = &one; });
    for (const DraftInstruction& one : block.code) {
      // Outputs come first, so that none shares its place with an input.
      for (const Operand& output : one.outputs()) {
        if (offsets[output.offset] == kNone) offsets[output.offset] = places.take(output.width);
      }
      for_each_named(one, [&](std::uint32_t number) {
        if (blocks_naming[number] > 1 || last_use[number] != &one) return;
        places.give_back(draft.registers[number], offsets[number]);
        last_use[number] = nullptr;
      });
    }
  }
  offsets.push_back(places.end());
  return offsets;
}

}  // namespace course::sim::ptx
