// This file builds the tree of a function's scopes from the debug information, and finds where each
// variable is stored.

#include "common/simulator/inspect/scopes.hpp"

#include <algorithm>

namespace course::sim::inspect {
namespace {

namespace dwarf = ptx::dwarf;

// The debug information gives a symbol for a variable that is not in registers.
void find_home(Variable& variable, const dwarf::Place& place, ptx::Translator& translator) {
  ptx::Program& program = translator.program;
  if (place.symbol.starts_with("__local_depot")) {
    variable.home = Variable::InFrame{};
    return;
  }
  if (const std::optional<std::size_t> offset = translator.kernel_parameter(place.symbol)) {
    variable.home = Variable::KernelParameter{program.parameters() + *offset};
    return;
  }
  for (const Region& region : program.variables.shared) {
    if (region.name == variable.name && line_of(region.made_at) == variable.declared_at &&
        (region.is_dynamic || region.bytes == variable.type->bytes))
      variable.home = Variable::AtAddress{region.start};
  }
  const auto global = program.module.find_variable(program.form, place.symbol, &translator.file);
  if (global && global.text->space != "shared")
    variable.home = Variable::AtAddress{program.address_of(global)};
}

// The result is null for a variable that is not the user's own.
Variable* add_variable(const dwarf::Entry& entry, InstrumentedProgram& program,
                       ptx::Translator& translator) {
  const ptx::DebugInfo& info = translator.file.debug_info();
  const dwarf::Entry& described = info.described(entry);
  const SourceLine declared_at = info.declaration_of(described);
  if (described.name.empty() || described.name.starts_with("__") ||
      is_system_header(declared_at.file))
    return nullptr;
  Variable& variable = program.variables.emplace_back(
      Variable{std::string(described.name), &program.types.at(info, described.type), declared_at});
  if (entry.constant) variable.home = Variable::Constant{*entry.constant};
  if (!entry.places.empty() && !entry.places.front().symbol.empty())
    find_home(variable, entry.places.front(), translator);
  return &variable;
}

void add_variables_outside_functions(const dwarf::Entry& parent, InstrumentedProgram& program,
                                     ptx::Translator& translator) {
  for (const dwarf::Entry* entry : parent.children) {
    if (entry->tag == dwarf::Tag::kVariable) {
      if (const Variable* variable = add_variable(*entry, program, translator))
        program.file_variables.push_back(variable);
    } else if (entry->tag != dwarf::Tag::kFunction) {
      add_variables_outside_functions(*entry, program, translator);
    }
  }
}

}  // namespace

FunctionScopes::FunctionScopes(InstrumentedProgram& program, ptx::Translator& translator,
                               const dwarf::Entry& function)
    : program_(program), translator_(translator) {
  add_scope(function, nullptr);
  open_ = {&scopes_.front()};
}

void FunctionScopes::add_scope(const dwarf::Entry& entry, SourceScope* parent) {
  using dwarf::Tag;
  SourceScope& scope =
      scopes_.emplace_back(SourceScope{entry.first_label, entry.last_label, parent, nullptr});
  if (entry.tag == Tag::kLexicalBlock) {
    scope.function = parent->function;
  } else {
    const ptx::DebugInfo& info = translator_.file.debug_info();
    scope.function = &scope;
    scope.name = info.described(entry).name;
    scope.declared_at = info.declaration_of(info.described(entry));
  }
  for (const dwarf::Entry* child : entry.children) {
    if (child->tag == Tag::kLexicalBlock || child->tag == Tag::kInlinedCall) {
      add_scope(*child, &scope);
    } else if ((child->tag == Tag::kVariable || child->tag == Tag::kParameter) &&
               !is_system_header(scope.function->declared_at.file)) {
      if (Variable* variable = add_variable(*child, program_, translator_))
        scope.variables.push_back({variable, child->places, child->tag == Tag::kParameter});
    }
  }
}

std::vector<const SourceScope*> FunctionScopes::pass_label(std::string_view label) {
  std::vector<const SourceScope*> started;
  for (SourceScope& scope : scopes_) {
    if (!scope.parent || scope.first_label != label) continue;
    open_.push_back(&scope);
    started.push_back(&scope);
  }
  std::erase_if(
      open_, [&](const SourceScope* scope) { return scope->parent && scope->last_label == label; });
  return started;
}

std::vector<Variable*> FunctionScopes::visible_at(const SourceLine& where) const {
  std::vector<Variable*> candidates;
  for (const SourceScope* scope = &innermost(); scope; scope = scope->parent) {
    for (const ScopeVariable& entry : scope->variables) {
      Variable& variable = *entry.variable;
      if (entry.is_parameter ||
          (variable.declared_at.line <= where.line && where.line <= variable.last_line))
        candidates.push_back(&variable);
    }
    if (scope == scope->function) break;
  }
  std::ranges::stable_sort(candidates, {}, [](const Variable* v) { return v->declared_at.line; });

  // If two variables with one name are both in scope, the inner one is declared later.
  std::vector<Variable*> visible;
  for (Variable* variable : candidates) {
    std::erase_if(visible, [&](const Variable* outer) { return outer->name == variable->name; });
    visible.push_back(variable);
  }
  return visible;
}

void add_file_variables(InstrumentedProgram& program, ptx::Translator& translator) {
  const auto& entries = translator.file.debug_info().tree().entries();
  if (!entries.empty())
    add_variables_outside_functions(entries.begin()->second, program, translator);
  for (const auto& [number, file] : translator.file.unit(ptx::Form::kDebug).files) {
    if (!is_system_header(file)) program.files.push_back(file);
  }
}

}  // namespace course::sim::inspect
