// This file has the order of a function's basic blocks, and their assembly into one list of
// instructions.

#include <algorithm>

#include "common/simulator/ptx/draft.hpp"
#include "common/simulator/ptx/program.hpp"

namespace course::sim::ptx {
namespace {

bool ends_flow(const DraftInstruction& last) {
  return !last.instruction.is_guarded && leaves_block(last.instruction.flow);
}

bool falls_through(const BasicBlock& block) {
  return block.next >= 0 && (block.code.empty() || !ends_flow(block.code.back()));
}

// Each block comes before its successors, except where a loop goes round.
std::vector<int> reverse_postorder(const Draft& draft) {
  struct Visit {
    int block;
    std::vector<int> successors_left;
  };
  std::vector<int> order;
  std::vector<bool> is_seen(draft.blocks.size());
  std::vector<Visit> path;
  const auto enter = [&](int block) {
    is_seen[block] = true;
    path.push_back({block, draft.blocks[block].successors()});
    std::ranges::sort(path.back().successors_left);  // The last in the source is visited first.
  };
  enter(0);
  while (!path.empty()) {
    std::vector<int>& left = path.back().successors_left;
    if (left.empty()) {
      order.push_back(path.back().block);
      path.pop_back();
      continue;
    }
    const int next = left.back();
    left.pop_back();
    if (!is_seen[next]) enter(next);
  }
  std::ranges::reverse(order);
  return order;
}

// Lanes that jump to a lone `ret` may as well return at once. Then each `return` keeps its own
// line.
void shorten_returns(Draft& draft) {
  std::vector<bool> only_returns;
  only_returns.reserve(draft.blocks.size());
  for (const BasicBlock& block : draft.blocks) {
    only_returns.push_back(block.code.size() == 1 && ends_flow(block.code[0]) &&
                           block.code[0].instruction.flow == Flow::kReturn);
  }
  for (BasicBlock& block : draft.blocks) {
    if (block.code.empty()) continue;
    DraftInstruction& last = block.code.back();
    if (last.instruction.flow != Flow::kBranch || !only_returns[last.targets.front()]) continue;
    last.instruction.flow = Flow::kReturn;
    last.targets.clear();
  }
}

// This makes each block reach its successor in the new order, with as few branches as possible.
void mend_branches(Draft& draft, const std::vector<int>& order) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    BasicBlock& block = draft.blocks[order[i]];
    const int following = i + 1 < order.size() ? order[i + 1] : -1;
    if (falls_through(block) && block.next != following) {
      const int location = block.code.empty() ? -1 : block.code.back().location;
      block.code.push_back({{.flow = Flow::kBranch}, {}, {block.next}, location});
    } else if (!block.code.empty() && block.code.back().instruction.flow == Flow::kBranch &&
               ends_flow(block.code.back()) && block.code.back().targets.front() == following) {
      block.code.pop_back();
    }
  }
}

}  // namespace

std::vector<int> BasicBlock::successors() const {
  std::vector<int> all = code.empty() ? std::vector<int>{} : code.back().targets;
  if (falls_through(*this)) all.push_back(next);
  return all;
}

std::vector<int> order_blocks(const Draft& draft) {
  std::vector<int> order = reverse_postorder(draft);
  std::vector<int> rank(draft.blocks.size());
  std::vector<std::vector<int>> predecessors(draft.blocks.size());
  for (int i = 0; const int block : order) {
    rank[block] = i++;
    for (const int successor : draft.blocks[block].successors())
      predecessors[successor].push_back(block);
  }

  // A block's key is the ranks of the heads of the loops that it is in, and then its own.
  std::vector<std::vector<int>> keys(draft.blocks.size());
  for (const int head : order) {
    for (std::vector<int> left = predecessors[head]; !left.empty();) {
      const int block = left.back();
      left.pop_back();
      if (rank[block] <= rank[head] || (!keys[block].empty() && keys[block].back() == rank[head]))
        continue;
      keys[block].push_back(rank[head]);
      left.insert(left.end(), predecessors[block].begin(), predecessors[block].end());
    }
    keys[head].push_back(rank[head]);
  }
  std::ranges::sort(order, {}, [&](int block) -> const std::vector<int>& { return keys[block]; });
  return order;
}

void assemble(Draft draft, Function& function) {
  shorten_returns(draft);
  std::vector<Operand> kept = function.parameters;
  kept.insert(kept.end(), function.results.begin(), function.results.end());
  const std::vector<std::uint32_t> offsets = allocate_registers(draft, kept);
  const auto place = [&](Operand& operand) {
    if (operand.bank == Operand::Bank::kFrame) operand.offset = offsets[operand.offset];
  };
  function.register_bytes = offsets.back();

  const std::vector<int> order = order_blocks(draft);
  mend_branches(draft, order);
  std::vector<std::uint32_t> starts(draft.blocks.size());
  std::size_t instructions = 0, operands = 0;
  for (const int block : order) {
    starts[block] = static_cast<std::uint32_t>(instructions);
    instructions += draft.blocks[block].code.size();
    for (const DraftInstruction& one : draft.blocks[block].code) operands += one.operands.size();
  }

  function.operands.reserve(operands);  // The instructions point into it.
  for (const int block : order) {
    for (DraftInstruction& one : draft.blocks[block].code) {
      Instruction& instruction = function.code.emplace_back(one.instruction);
      instruction.operands = function.operands.data() + function.operands.size();
      function.operands.insert(function.operands.end(), one.operands.begin(), one.operands.end());
      function.location_of.push_back(one.location);
      if (instruction.is_guarded) instruction.guard = offsets[instruction.guard];
      if (instruction.flow == Flow::kBranch) instruction.target = starts[one.targets.front()];
      if (instruction.flow != Flow::kBranchByIndex) continue;
      auto table = std::make_shared<std::vector<std::uint32_t>>();
      for (const int target : one.targets) table->push_back(starts[target]);
      instruction.detail = function.details.emplace_back(table).get();
    }
  }
  for (auto* list : {&function.operands, &function.parameters, &function.results})
    std::ranges::for_each(*list, place);
}

}  // namespace course::sim::ptx
