#include "common/simulator/ptx/swizzling.hpp"

#include <algorithm>
#include <set>

namespace course::sim::ptx {
namespace {

using RegisterNames = std::set<std::string_view>;

bool is_one_of(const Statement& statement, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::count(opcodes, statement.name.substr(0, statement.name.find('.'))) > 0;
}

bool names_any(const Term& term, const RegisterNames& names) {
  return names.contains(term.name) ||
         std::ranges::any_of(term.parts, [&](const Term& part) { return names_any(part, names); });
}

// A loaded value is not computed from its address, and a predicate is no part of an address.
bool is_computed_from(const Statement& statement, const RegisterNames& names) {
  const std::vector<Term>& operands = statement.operands;
  return !operands.empty() && !operands[0].name.empty() && !is_one_of(statement, {"setp"}) &&
         std::any_of(operands.begin() + 1, operands.end(), [&](const Term& input) {
           return input.kind != Term::Kind::kAddress && names_any(input, names);
         });
}

// This adds all registers that are computed from these, on any path.
RegisterNames with_dependents(const Body& body, RegisterNames names) {
  for (std::size_t before = 0; before < names.size();) {
    before = names.size();
    for (const Statement& statement : body.statements) {
      if (is_computed_from(statement, names)) names.insert(statement.operands[0].name);
    }
  }
  return names;
}

RegisterNames results_where(const Body& body, auto holds) {
  RegisterNames names;
  for (const Statement& statement : body.statements) {
    if (!statement.operands.empty() && holds(statement)) names.insert(statement.operands[0].name);
  }
  return with_dependents(body, std::move(names));
}

// An mbarrier's address has an exclusive or too, where two stages take turns.
bool reaches_address(const Body& body, const RegisterNames& names) {
  return std::ranges::any_of(body.statements, [&](const Statement& statement) {
    const bool moves_data = is_one_of(statement, {"ld", "st", "ldmatrix", "stmatrix"}) ||
                            statement.name.starts_with("cp.async.c");
    const bool is_only_global = is_one_of(statement, {"ld", "st"}) &&
                                statement.name.find(".global") != std::string_view::npos;
    return moves_data && !is_only_global &&
           std::ranges::any_of(statement.operands, [&](const Term& term) {
             return term.kind == Term::Kind::kAddress && names_any(term, names);
           });
  });
}

}  // namespace

bool swizzles_by_index(const Unit& unit, const FunctionText& kernel) {
  const Body body = parse_body(kernel.body);
  RegisterNames variables;
  for (const auto& [name, variable] : unit.variables) {
    if (variable.space == "shared") variables.insert(name);
  }
  for (const Statement& statement : body.statements) {
    if (statement.declaration.space == "shared") variables.insert(statement.declaration.name);
  }
  const RegisterNames addresses = with_dependents(body, variables);
  const RegisterNames rows_of_addresses = results_where(body, [&](const Statement& statement) {
    return is_one_of(statement, {"shr", "bfe", "div"}) && is_computed_from(statement, addresses);
  });
  const auto is_xor = [](const Statement& statement) {
    return is_one_of(statement, {"xor", "lop3"});
  };
  const RegisterNames by_address = results_where(body, [&](const Statement& statement) {
    return is_xor(statement) && is_computed_from(statement, rows_of_addresses);
  });
  return reaches_address(body, results_where(body, is_xor)) && !reaches_address(body, by_address);
}

}  // namespace course::sim::ptx
