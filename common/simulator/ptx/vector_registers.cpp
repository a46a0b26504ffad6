#include "common/simulator/ptx/vector_registers.hpp"

#include <mutex>
#include <set>

namespace course::sim::ptx {
namespace {

// This has the length of each vector that is in scope.
using VectorLengths = std::map<std::string_view, int>;

// A Term only views its name, so the new names are kept for as long as the program runs.
std::string_view name_of_element(std::string_view vector, std::size_t element) {
  static constinit std::mutex one_at_a_time;
  static auto& names = *new std::set<std::string>;
  const std::lock_guard lock(one_at_a_time);
  return *names.insert(std::string(vector) + '.' + "xyzw"[element]).first;
}

void split_term(Term& term, const VectorLengths& lengths) {
  for (Term& part : term.parts) split_term(part, lengths);
  const std::string_view vector = term.name.substr(0, term.name.find('.'));
  if (!lengths.contains(vector)) return;
  if (term.name == vector) {
    term = {.kind = Term::Kind::kList};
    for (int i = 0; i < lengths.at(vector); ++i)
      term.parts.push_back({.name = name_of_element(vector, i)});
    return;
  }
  const std::size_t colour = std::string_view("rgba").find(term.name.back());  // v.r is v.x.
  if (colour != std::string_view::npos) term.name = name_of_element(vector, colour);
}

}  // namespace

void split_vector_registers(Body& body) {
  std::vector<VectorLengths> scopes(1);
  std::vector<Statement> split;
  for (Statement& statement : body.statements) {
    if (statement.kind == Statement::Kind::kOpenScope) scopes.push_back(scopes.back());
    if (statement.kind == Statement::Kind::kCloseScope) scopes.pop_back();
    const Declaration& declared = statement.declaration;
    if (declared.space == "reg" && declared.vector_length > 1) {
      if (declared.register_count > 0) throw Unsupported("a numbered range of vector registers");
      scopes.back()[declared.name] = declared.vector_length;
      for (int i = 0; i < declared.vector_length; ++i)
        split.emplace_back(statement).declaration.name = name_of_element(declared.name, i);
      continue;
    }
    if (!declared.name.empty()) scopes.back().erase(declared.name);
    for (Term& term : statement.operands) split_term(term, scopes.back());
    split.push_back(std::move(statement));
  }
  body.statements = std::move(split);
}

}  // namespace course::sim::ptx
