#include "common/simulator/ptx/unset_variables.hpp"

#include <algorithm>

#include "common/simulator/compiler/sources.hpp"
#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/subscripts.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {
namespace {

// The debug information has lost such a variable too. It is declared where its name first stands.
SourceLine find_declaration(const std::string& name, SourceLine where, const SourceLine& read) {
  for (Sources sources; where < read; ++where.line) {
    std::string words = ' ' + sources.line(where) + ' ';
    std::ranges::replace_if(words, std::not_fn(is_part_of_name), ' ');
    if (words.find(' ' + name + ' ') != std::string::npos) break;
  }
  return where;
}

}  // namespace

UnsetVariables::UnsetVariables(const Translator& translator, const Draft& draft,
                               const std::vector<std::string_view>& register_names)
    : source_(translator.source), names_(register_names) {
  if (source_.in_registers.empty()) return;
  for (const BasicBlock& block : draft.blocks) {
    for (const DraftInstruction& one : block.code) {
      if (one.instruction.taint_rule == TaintRule::kCopies && one.operands.size() == 2 &&
          one.operands[1].bank == Operand::Bank::kFrame)
        copies_.emplace(one.operands[1].offset, one.operands[0].offset);
    }
  }
}

const SourceVariable* UnsetVariables::held_in(std::uint32_t number) const {
  std::vector<std::uint32_t> reached = {number};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const auto named = source_.in_registers.find(names_[reached[i]]);
    if (named != source_.in_registers.end())
      return is_system_header(named->second.declared_at.file) ? nullptr : &named->second;
    for (auto [copy, end] = copies_.equal_range(reached[i]); copy != end; ++copy) {
      if (std::ranges::count(reached, copy->second) == 0) reached.push_back(copy->second);
    }
  }
  return nullptr;
}

void add_unset_mark(Translator& translator, const Operand& unset, const SourceVariable& variable) {
  const auto region = std::make_shared<const Region>(region_for(variable, MemoryKind::kLocal));
  const auto value = std::make_shared<const Taint>(
      UnsetValue{UnsetValue::Source::kVariable, {}, region.get(), {}});
  translator.add({}, {&unset, 1}, TaintRule::kOwn,
                 [region, value](Warp& warp, const Instruction& i) {
                   if (warp.block.follows_taints()) set_taint(warp, i.in(0), {warp.active, value});
                 });
}

FoldedReads::FoldedReads(Translator& translator) : translator_(translator) {
  constexpr std::string_view kBefore = "variable \"", kAfter = "\" is used before its value is set";
  const SourceLine& start = translator.source.declared_at;
  for (const Warning& warning : translator.file.warnings()) {
    const std::string& text = warning.text;
    if (!text.starts_with(kBefore) || !text.ends_with(kAfter) || warning.where.file != start.file ||
        warning.where < start)
      continue;
    const std::string name =
        text.substr(kBefore.size(), text.size() - kBefore.size() - kAfter.size());
    const auto is_named = [&](const auto& entry) { return entry.second.name == name; };
    if (std::ranges::any_of(translator.source.in_local_memory, is_named)) continue;
    const SourceVariable variable{name, {1}, 1, find_declaration(name, start, warning.where)};
    reads_.push_back(
        std::make_shared<Read>(Read{region_for(variable, MemoryKind::kLocal), warning.where}));
  }
}

void FoldedReads::add_before(const Statement& statement) {
  for (const std::shared_ptr<Read>& read : reads_) {
    const SourceLine where = translator_.source_line(statement.location);
    if (read->is_placed || where.file != read->where.file || where < read->where) continue;
    read->is_placed = true;
    translator_.add({}, {}, TaintRule::kOwn, [read](Warp& warp, const Instruction&) {
      if (!read->is_folded || !warp.block.follows_taints()) return;
      const WarpAt here = warp.here(warp.active);
      const UnsetValue value{UnsetValue::Source::kVariable, here, &read->variable, {}};
      warp.block.tell(&Observer::on_unset_use, here, value, Use::kOperand);
    });
  }
}

void FoldedReads::confirm() {
  for (const std::shared_ptr<Read>& read : reads_)
    read->is_folded = std::ranges::count(translator_.followed_variables, read->variable.name) == 0;
}

}  // namespace course::sim::ptx
