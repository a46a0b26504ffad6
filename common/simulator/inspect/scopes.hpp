#pragma once

// This file reads the scopes of one function, and the variables in them. The debug information says
// between which labels each scope lies. It also says between which labels a variable is in a
// certain register.

#include "common/simulator/inspect/instrumented_program.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::inspect {

struct ScopeVariable {
  Variable* variable;
  std::vector<ptx::dwarf::Place> places = {};
  bool is_parameter = false;
};

// A SourceScope is a function's body, an inlined call, or a pair of braces.
struct SourceScope {
  std::string_view first_label, last_label;
  SourceScope* parent;
  SourceScope* function;  // The scope is part of this body or inlined call.
  std::vector<ScopeVariable> variables = {};
  std::string name = {};  // Only a function has a name and a declaration.
  SourceLine declared_at = {};
};

class FunctionScopes {
 public:
  // The constructor adds the function's variables to the program's.
  FunctionScopes(InstrumentedProgram& program, ptx::Translator& translator,
                 const ptx::dwarf::Entry& function);

  std::deque<SourceScope>& all() { return scopes_; }
  SourceScope& innermost() const { return *open_.back(); }

  // Call this with the function's labels in order. It returns the scopes that start at this label.
  std::vector<const SourceScope*> pass_label(std::string_view label);

  // The result has the variables that this line of the innermost scope can see. An inner variable
  // hides an outer one of the same name.
  std::vector<Variable*> visible_at(const SourceLine& where) const;

 private:
  void add_scope(const ptx::dwarf::Entry& entry, SourceScope* parent);

  InstrumentedProgram& program_;
  ptx::Translator& translator_;
  std::deque<SourceScope> scopes_;  // An outer scope comes before the scopes inside it.
  std::vector<SourceScope*> open_;
};

// This function adds the variables that the translator's file declares outside its functions.
void add_file_variables(InstrumentedProgram& program, ptx::Translator& translator);

}  // namespace course::sim::inspect
