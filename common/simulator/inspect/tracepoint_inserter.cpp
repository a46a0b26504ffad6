// This file follows the translator through a function's PTX. It adds a tracepoint where a line
// starts, and copies each variable after it is assigned.

#include "common/simulator/inspect/tracepoint_inserter.hpp"

#include <algorithm>

#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::inspect {
namespace {

using ptx::Instruction, ptx::Operand, ptx::Statement, ptx::Term, ptx::Warp;

bool is_jump(const Statement& statement) {
  return statement.kind == Statement::Kind::kInstruction && statement.name.starts_with("bra");
}

// A loop's head is a label to which a later instruction jumps back. The loop's tail is the last
// label before that jump. In a `for`, the counter is advanced there.
LoopLabels find_loops(const ptx::Body& body) {
  LoopLabels loops;
  std::set<std::string_view> passed;
  std::string_view latest;
  for (const Statement& statement : body.statements) {
    if (statement.kind == Statement::Kind::kLabel && statement.name.starts_with("$L__BB"))
      passed.insert(latest = statement.name);
    if (!is_jump(statement) || !passed.contains(statement.operands.at(0).name)) continue;
    loops.heads.insert(statement.operands[0].name);
    loops.tails.insert(latest);
  }
  return loops;
}

// nvcc names each register after its type. Symbols and constants are read as 64 bits.
ptx::Type type_to_read(const Term& term) {
  if (term.name.starts_with("%p")) return ptx::Type::kPred;
  const bool is_narrow =
      term.name.starts_with('%') && !term.name.starts_with("%rd") && !term.name.starts_with("%fd");
  return is_narrow ? ptx::Type::kU32 : ptx::Type::kU64;
}

Lanes<std::uint64_t> bits_in(const Warp& warp, const Operand& operand) {
  return for_lanes([&](int lane) -> std::uint64_t {
    if (operand.width == Operand::Width::kPredicate) return warp.read<bool>(operand)[lane];
    return ptx::read_lane_bits(warp, operand, lane);
  });
}

// nvcc turns the result of a comparison into a bool with this instruction.
bool makes_bool(const Statement& instruction) {
  const auto is_literal = [&](std::size_t index, std::int64_t value) {
    const Term& term = instruction.operands.at(index);
    return term.kind == Term::Kind::kInteger && term.value == value;
  };
  return instruction.name == "selp.u16" && is_literal(1, 1) && is_literal(2, 0);
}

bool sets_predicate(const Statement& instruction) {
  return !instruction.operands.empty() && instruction.operands.front().name.starts_with("%p");
}

}  // namespace

void TracepointInserter::start_function(ptx::Translator& translator) {
  translator_ = &translator;
  function_.reset();
  if (known_files_.insert(&translator.file).second) add_file_variables(program_, translator);
  const ptx::dwarf::Entry* entry =
      translator.file.debug_info().function_entry(translator.function.definition.text->name);
  if (!entry) return;
  function_.emplace(
      FunctionState{FunctionScopes(program_, translator, *entry), find_loops(translator.body)});
  for (const SourceScope& scope : function_->scopes.all()) {
    for (const ScopeVariable& one : scope.variables) {
      for (const ptx::dwarf::Place& place : one.places) {
        if (place.first_label.empty() && !place.in_register.empty())
          function_->held.emplace(place.in_register, one.variable);
      }
    }
  }
}

void TracepointInserter::add_at_label(const Statement& label) {
  if (!function_) return;
  FunctionState& function = *function_;
  if (function.loops.heads.contains(label.name)) function.is_at_loop_head = true;
  if (function.loops.tails.contains(label.name)) function.is_at_loop_tail = true;

  // A variable that is declared inside a loop is a new variable in each iteration.
  for (const SourceScope* scope : function.scopes.pass_label(label.name)) {
    for (const ScopeVariable& one : scope->variables) {
      const bool is_in_frame = std::holds_alternative<Variable::InFrame>(one.variable->home);
      if (!one.is_parameter && !is_in_frame) add_forget(*one.variable);
    }
  }

  for (const SourceScope& scope : function.scopes.all()) {
    for (const ScopeVariable& one : scope.variables) {
      for (const ptx::dwarf::Place& place : one.places) {
        if (place.last_label == label.name) {
          std::erase_if(function.held, [&](const auto& held) {
            return held.second == one.variable && held.first == place.in_register;
          });
        }
        if (place.first_label != label.name) continue;
        if (place.constant) {
          add_assignment(*one.variable, {.kind = Term::Kind::kInteger,
                                         .value = static_cast<std::int64_t>(*place.constant)});
        } else if (!place.in_register.empty()) {
          function.held.emplace(place.in_register, one.variable);
          if (function.has_started) add_assignment(*one.variable, {.name = place.in_register});
        }
      }
    }
  }
}

// At the start of a call, the variables have no values. Those in the call's frame get their
// addresses.
void TracepointInserter::add_entry() {
  for (const SourceScope& scope : function_->scopes.all()) {
    for (const ScopeVariable& one : scope.variables) {
      if (!std::holds_alternative<Variable::InFrame>(one.variable->home)) {
        add_forget(*one.variable);
        continue;
      }
      const ptx::dwarf::Place& place = one.places.front();
      add_keep(*one.variable,
               {.name = place.symbol, .value = static_cast<std::int64_t>(place.offset)});
    }
  }
}

// A line's code starts after a .loc directive. An instruction without a directive either continues
// that line, or belongs to no line at all.
void TracepointInserter::add_before(const Statement& instruction) {
  // The prologue, which fetches the parameters, has this many .loc directives.
  constexpr int kDirectivesOfPrologue = 2;
  if (!function_) return;
  FunctionState& function = *function_;
  if (!std::exchange(function.has_started, true)) add_entry();
  const bool has_directive = function.location != instruction.location;
  function.location = instruction.location;
  const bool is_in_loop_control = function.is_at_loop_head || function.is_at_loop_tail;
  if ((has_directive || is_in_loop_control) && instruction.location >= kDirectivesOfPrologue) {
    const SourceLine where = translator_->source_line(instruction.location);
    if (!is_system_header(where.file)) add_tracepoint(where, instruction, has_directive);
  }
  function.is_at_loop_head = function.is_at_loop_tail = false;
}

void TracepointInserter::add_tracepoint(const SourceLine& where, const Statement& instruction,
                                        bool has_directive) {
  FunctionState& function = *function_;
  const SourceScope& body = *function.scopes.innermost().function;
  Tracepoint*& counter = function.visit_counters[{&body, where}];
  if (!counter) find_bools(where, instruction);
  // The jump that ends an `if` or a loop has the line of some statement that has run already.
  const bool is_line_of_loop = function.is_at_loop_head || (counter && counter->is_loop_head);
  const bool only_jumps = is_jump(instruction) && !instruction.guard;
  if (!is_line_of_loop && (!has_directive || (counter && only_jumps))) return;

  const std::vector<Variable*> visible = function.scopes.visible_at(where);
  Tracepoint& tracepoint = program_.tracepoints.emplace_back(
      Tracepoint{where, body.name, body.declared_at, {visible.begin(), visible.end()}});
  tracepoint.is_loop_head = function.is_at_loop_head;
  tracepoint.is_loop_tail = function.is_at_loop_tail;
  if (!counter || tracepoint.is_loop_head) {
    if (counter) counter->counts_visit = false;
    counter = &tracepoint;
    counter->counts_visit = true;
  }
  translator_->add({}, {}, ptx::TaintRule::kOwn,
                   [&program = program_, &tracepoint](Warp& warp, const Instruction&) {
                     program.announce(tracepoint, warp);
                   });
}

// A bool that only comparisons set is missing from the debug information, so it is added here.
Variable* TracepointInserter::find_or_add(const Assignment& assignment, const SourceLine& where) {
  FunctionScopes& scopes = function_->scopes;
  const std::vector<Variable*> visible = scopes.visible_at(where);
  const auto named = std::ranges::find(visible, assignment.name, &Variable::name);
  Variable* const known = named == visible.end() ? nullptr : *named;
  if (!assignment.declares_bool || (known && known->declared_at == where)) return known;
  Variable& added = program_.variables.emplace_back(Variable{assignment.name, &bool_type(), where});
  added.last_line = program_.source.end_of_scope(where);
  scopes.innermost().function->variables.push_back({&added});
  add_forget(added);
  return &added;
}

// This function pairs the bools that a line sets with the instructions that make a bool, in order.
// The last bool may stay a predicate. If the two counts do not agree, nothing is guessed.
void TracepointInserter::find_bools(const SourceLine& where, const Statement& first) {
  std::vector<Variable*> bools;
  bool ends_line = false;
  for (const Assignment& assignment : program_.source.assignments_in(where)) {
    Variable* variable = find_or_add(assignment, where);
    const bool is_bool = variable && variable->type->kind == DataType::Kind::kBool;
    if (is_bool) bools.push_back(variable);
    ends_line = is_bool && assignment.is_in_plain_line;
  }
  if (bools.empty()) return;

  std::vector<const Statement*> makers;
  // This instruction comes after the last of the makers.
  const Statement* last_predicate = nullptr;
  const std::vector<Statement>& statements = translator_->body.statements;
  for (const Statement& next : std::span(statements).subspan(&first - statements.data())) {
    if (next.kind != Statement::Kind::kInstruction) continue;
    if (translator_->source_line(next.location) != where) break;
    if (makes_bool(next)) makers.push_back(&next);
    if (makes_bool(next) || sets_predicate(next))
      last_predicate = makes_bool(next) ? nullptr : &next;
  }
  if (ends_line && last_predicate && makers.size() + 1 == bools.size())
    makers.push_back(last_predicate);
  if (makers.size() != bools.size()) return;
  for (std::size_t i = 0; i < bools.size(); ++i) function_->bools[makers[i]] = bools[i];
}

void TracepointInserter::add_after(const Statement& instruction) {
  if (!function_ || instruction.operands.empty() || instruction.name.starts_with("br")) return;
  FunctionState& function = *function_;
  // The rest of a line gets a tracepoint of its own, because the called function has passed others.
  if (instruction.name.starts_with("call")) function.location = -1;
  const Term& result = instruction.operands.front();
  const bool is_list = result.kind == Term::Kind::kList;
  for (const Term& written : is_list ? std::span(result.parts) : std::span(&result, 1)) {
    for (auto [held, end] = function.held.equal_range(written.name); held != end; ++held)
      add_assignment(*held->second, written);
  }
  if (function.bools.contains(&instruction))
    add_assignment(*function.bools.at(&instruction), result);
}

void TracepointInserter::add_assignment(Variable& variable, const Term& from) {
  if (std::holds_alternative<Variable::Lost>(variable.home))
    variable.home = Variable::InRegisters{};
  const bool is_too_wide = from.name.starts_with("%rq");  // Such a register has 128 bits.
  if (std::holds_alternative<Variable::InRegisters>(variable.home) && !is_too_wide)
    add_keep(variable, from);
}

void TracepointInserter::add_keep(const Variable& variable, const Term& from) {
  const Operand operand = translator_->input(from, type_to_read(from));
  translator_->add({}, {&operand, 1}, ptx::TaintRule::kOwn,
                   [&program = program_, &variable](Warp& warp, const Instruction& keep) {
                     const ptx::TaintedLanes taint = ptx::taint_in(warp, keep.in(0));
                     const Mask unset = taint.as<UnsetValue>() ? taint.lanes : 0;
                     program.keep(variable, warp, bits_in(warp, keep.in(0)), ~unset);
                   });
}

void TracepointInserter::add_forget(const Variable& variable) {
  translator_->add({}, {}, ptx::TaintRule::kOwn,
                   [&program = program_, &variable](Warp& warp, const Instruction&) {
                     program.forget(variable, warp);
                   });
}

}  // namespace course::sim::inspect
