#include "common/simulator/ptx/narrow_addresses.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace course::sim::ptx {
namespace {

bool keeps_address(const Statement& statement) {
  const std::string_view operation = statement.name.substr(0, statement.name.find('.'));
  return operation == "mov" || operation == "add" || operation == "mad" || operation == "cvt" ||
         operation == "selp" || operation == "or" || operation == "xor" || operation == "and";
}

bool drops_upper_bits(const Statement& statement) {
  // A smaller mask tests an address's alignment or its bank, and a larger one only aligns it.
  constexpr std::int64_t kLeastMask = 0x3F00, kGreatestMask = 0xFFFFF;
  const std::string_view name = statement.name;
  const std::int64_t last = statement.operands.back().value;
  if (name.starts_with("and")) return kLeastMask <= last && last <= kGreatestMask;
  if (name.starts_with("shl")) return last == 16;  // This packs two addresses into one word.
  return name.starts_with("cvt.u16") || name.starts_with("cvt.s16") || name.starts_with("prmt") ||
         (name.starts_with("st.") && name.ends_with("16"));
}

}  // namespace

bool narrows_shared_addresses(const Unit& unit, const FunctionText& kernel) {
  std::set<std::string_view> addresses;  // These are shared variables, and registers.
  for (const auto& [name, variable] : unit.variables) {
    if (variable.space == "shared") addresses.insert(name);
  }
  const auto is_address = [&](const Term& term) { return addresses.contains(term.name); };
  const Body body = parse_body(kernel.body);
  for (const Statement& statement : body.statements) {
    if (statement.declaration.space == "shared") addresses.insert(statement.declaration.name);
    if (statement.operands.size() < 2) continue;
    const std::span<const Term> inputs = std::span(statement.operands).subspan(1);
    const bool has_address = std::ranges::any_of(inputs, is_address);
    if (has_address && drops_upper_bits(statement)) return true;
    const bool makes_address =
        statement.name.starts_with("cvta.to.shared") || (has_address && keeps_address(statement));
    const std::string_view result = statement.operands[0].name;
    if (makes_address && !result.empty()) addresses.insert(result);
  }
  return false;
}

}  // namespace course::sim::ptx
