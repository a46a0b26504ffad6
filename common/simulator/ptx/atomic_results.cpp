#include "common/simulator/ptx/atomic_results.hpp"

#include <algorithm>
#include <set>

namespace course::sim::ptx {
namespace {

using NameSet = std::set<std::string_view>;

void collect_names(const Term& term, NameSet& names) {
  if (!term.name.empty()) names.insert(term.name);
  for (const Term& part : term.parts) collect_names(part, names);
}

bool is_polling_load(std::string_view instruction) {
  const auto has = [&](const char* word) { return instruction.find(word) != instruction.npos; };
  return instruction.starts_with("ld.") &&
         (has(".volatile") || has(".relaxed") || has(".acquire") || has(".cv"));
}

// `visited` has the functions that have been searched already, since a call may be recursive.
bool search_for_observer(const Unit& unit, const FunctionText& function, NameSet& visited) {
  if (!visited.insert(function.name).second) return false;
  NameSet results, used;
  for (const Statement& statement : parse_body(function.body).statements) {
    if (statement.kind != Statement::Kind::kInstruction) continue;
    if (is_polling_load(statement.name)) return true;
    for (std::size_t i = 0; i < statement.operands.size(); ++i) {
      const bool is_result = i == 0 && statement.name.starts_with("atom.");
      collect_names(statement.operands[i], is_result ? results : used);
    }
    if (!statement.name.starts_with("call")) continue;
    const std::string_view name =
        std::ranges::find(statement.operands, Term::Kind::kName, &Term::kind)->name;
    const auto callee = unit.functions.find(name);
    // A function pointer, or a function of another file, may do anything.
    if (callee == unit.functions.end() ? name != "vprintf" && name != "__assertfail"
                                       : search_for_observer(unit, callee->second, visited))
      return true;
  }
  return std::ranges::any_of(results, [&](std::string_view name) { return used.contains(name); });
}

}  // namespace

bool may_observe_atomics(const Unit& unit, const FunctionText& kernel) {
  NameSet visited;
  return search_for_observer(unit, kernel, visited);
}

}  // namespace course::sim::ptx
