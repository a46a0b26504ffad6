#pragma once

// The scopes of one function, and the variables in them. The debug information says between which
// labels each scope lies, and between which labels a variable is in a certain register.

#include "common/simulator/inspect/instrumented_program.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::inspect {

struct ScopeVariable {
  Variable* variable;
  std::vector<ptx::dwarf::Place> places = {};
  bool is_parameter = false;
};

// A function's body, an inlined call, or a pair of braces.
struct SourceScope {
  std::string_view first_label, last_label;
  SourceScope* parent;
  SourceScope* function;  // The body or the inlined call that it is part of.
  std::vector<ScopeVariable> variables = {};
  std::string name = {};  // A function has this, and the next.
  SourceLine declared_at = {};
};

class FunctionScopes {
 public:
  // It adds the function's variables to the program's.
  FunctionScopes(InstrumentedProgram& program, ptx::Translator& translator,
                 const ptx::dwarf::Entry& function);

  std::deque<SourceScope>& all() { return scopes_; }
  SourceScope& innermost() const { return *open_.back(); }

  // Takes the function's labels in order. Returns the scopes that start at this one.
  std::vector<const SourceScope*> pass_label(std::string_view label);

  // The variables that this line of the innermost scope sees. An inner one hides an outer one.
  std::vector<Variable*> visible_at(const SourceLine& where) const;

 private:
  void add_scope(const ptx::dwarf::Entry& entry, SourceScope* parent);

  InstrumentedProgram& program_;
  ptx::Translator& translator_;
  std::deque<SourceScope> scopes_;  // An outer one comes before those inside it.
  std::vector<SourceScope*> open_;
};

// Adds the variables that the translator's file declares outside its functions.
void add_file_variables(InstrumentedProgram& program, ptx::Translator& translator);

}  // namespace course::sim::inspect
