#include "common/simulator/ptx/translator.hpp"

#include <algorithm>
#include <set>

#include "common/simulator/ptx/bit_fields.hpp"
#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/inlined_calls.hpp"
#include "common/simulator/ptx/instrumenter.hpp"
#include "common/simulator/ptx/non_finite.hpp"
#include "common/simulator/ptx/row_checks.hpp"
#include "common/simulator/ptx/unset_variables.hpp"
#include "common/simulator/ptx/wgmma_guards.hpp"

namespace course::sim::ptx {
namespace {

using Kind = Statement::Kind;

constexpr std::array kFamilies = {decode_wide_register, decode_cluster,  decode_move,
                                  decode_bulk_copy,     decode_mbarrier, decode_warpgroup,
                                  decode_load_or_store, decode_control,  decode_integer,
                                  decode_bits,          decode_float,    decode_comparison,
                                  decode_conversion,    decode_half,     decode_atomic,
                                  decode_barrier,       decode_exchange, decode_matrix,
                                  decode_asynchronous,  decode_texture,  decode_stack};

bool is_branch(const Statement& statement) {
  return statement.name.starts_with("bra") || statement.name.starts_with("brx");
}

bool takes_address_of(const Statement& statement, std::string_view name) {
  return statement.name.starts_with("mov") && statement.operands.back().name == name;
}

}  // namespace

void translate(Program& program, const Body& body, Function& function) {
  Translator(program, body, function).run();
}

Translator::Translator(Program& program, const Body& body, Function& function)
    : program(program),
      function(function),
      file(*function.definition.file),
      body(body),
      source(program.form == Form::kDebug
                 ? file.debug_info().function(function.definition.text->name)
                 : SourceFunction{}) {}

void Translator::run() {
  new_block();  // The first is kept for mark_unset_registers().
  continue_in(new_block());
  find_labels();
  auto next_scope = scopes_.begin();
  open_scopes_ = {&*next_scope++};
  declare_parameters();
  declare_alloca_area();

  function.locations = body.locations;
  InlinedCalls inlined_calls(source, function.locations);
  RowChecks row_checks(*this);
  FoldedReads folded_reads(*this);
  NonFiniteWatch watch(*this);
  WgmmaGuards wgmma_guards(*this);
  Instrumenter* const instrumenter = program.instrumenter;
  if (instrumenter) instrumenter->start_function(*this);
  for (const Statement& statement : body.statements) {
    location_ = inlined_calls.locate(statement);
    if (statement.kind == Kind::kOpenScope) open_scopes_.push_back(&*next_scope++);
    if (statement.kind == Kind::kCloseScope) open_scopes_.pop_back();
    if (statement.kind == Kind::kDeclaration) declare(statement.declaration);
    if (statement.kind == Kind::kLabel && open_scopes_.back()->labels.contains(statement.name))
      continue_in(targets(statement.name).front());
    if (statement.kind == Kind::kLabel && instrumenter) instrumenter->add_at_label(statement);
    if (statement.kind != Kind::kInstruction) continue;
    if (instrumenter) instrumenter->add_before(statement);
    folded_reads.add_before(statement);
    row_checks.add_before(statement);
    forget_locals_of_loop(statement);
    decode(statement, watch, wgmma_guards);
    excuse_bit_field_load(*this, statement);
    if (instrumenter) instrumenter->add_after(statement);
    if (!block().code.empty() && leaves_block(block().code.back().instruction.flow))
      continue_in(new_block());
  }
  add({.flow = Flow::kReturn}, {}, nullptr);  // A function may just run off its end.

  mark_unset_registers();
  folded_reads.confirm();
  assemble(std::move(draft_), function);
}

SourceLine Translator::source_line(int location) const {
  if (location < 0) return {};
  const std::map<int, std::string>& files = file.unit(program.form).files;
  const auto found = files.find(function.locations[location].file);
  return {found == files.end() ? "" : found->second, function.locations[location].line};
}

int Translator::new_block() {
  draft_.blocks.emplace_back();
  return static_cast<int>(draft_.blocks.size()) - 1;
}

void Translator::continue_in(int next) { block_ = block().next = next; }

// A branch may come before its label. Inline PTX has labels of one name in several scopes.
void Translator::find_labels() {
  std::set<std::string_view> wanted;
  for (const Statement& statement : body.statements) {
    if (statement.kind != Kind::kBranchTargets && !is_branch(statement)) continue;
    for (const Term& term : statement.operands) wanted.insert(term.name);
  }
  open_scopes_ = {&scopes_.emplace_back()};
  for (const Statement& statement : body.statements) {
    if (statement.kind == Kind::kOpenScope) open_scopes_.push_back(&scopes_.emplace_back());
    if (statement.kind == Kind::kCloseScope) open_scopes_.pop_back();
    if (statement.kind == Kind::kLabel && wanted.contains(statement.name))
      open_scopes_.back()->labels[statement.name] = {new_block()};
  }
}

std::vector<int> Translator::targets(std::string_view label) {
  if (const std::vector<int>* blocks = look_up(&Scope::labels, label)) return *blocks;
  std::vector<int> blocks;
  for (const Statement& statement : body.statements) {
    if (statement.kind != Kind::kBranchTargets || statement.name != label) continue;
    for (const Term& term : statement.operands) blocks.push_back(targets(term.name).front());
  }
  if (blocks.empty()) throw Unsupported("a branch to `" + std::string(label) + "`");
  return blocks;
}

// A parameter whose address is taken is copied into local memory.
void Translator::declare_parameters() {
  const FunctionText& text = *function.definition.text;
  if (text.is_kernel) return;
  for (const Declaration& result : text.results)
    std::ranges::copy(declare_call_parameter(result), std::back_inserter(function.results));
  for (const Declaration& parameter : text.parameters) {
    const CallParameter registers = declare_call_parameter(parameter);
    std::ranges::copy(registers, std::back_inserter(function.parameters));
    if (std::ranges::none_of(body.statements, [&](const Statement& statement) {
          return takes_address_of(statement, parameter.name);
        }))
      continue;
    open_scopes_.back()->locals[parameter.name] = declare_local(round_up(parameter.bytes, 4));
    Operand to =
        address({.kind = Term::Kind::kAddress, .parts = {{.name = parameter.name}}}, false);
    for (const Operand& word : registers) {
      add_store(*this, to, word);
      to.displacement += 4;
    }
  }
}

void Translator::declare_alloca_area() {
  const auto is_alloca = [](const Statement& one) { return one.name.starts_with("alloca."); };
  if (std::ranges::none_of(body.statements, is_alloca)) return;
  constexpr std::string_view kName = "(alloca)";
  open_scopes_.back()->locals[kName] = declare_local(AllocaArea::kBytes);
  alloca_area = {input({.name = kName}, Type::kU64), new_register(Operand::Width::k64)};
  add_move(alloca_area->used_bytes, constant(0, Operand::Width::k64));
  program.has_alloca = true;
}

// An instruction that is not supported is refused when a thread gets to it.
void Translator::decode(const Statement& written, NonFiniteWatch& watch,
                        WgmmaGuards& wgmma_guards) {
  const Statement* statement = &written;
  Statement moved;
  if (written.name == "add.u64" && written.operands.at(2).kind == Term::Kind::kInteger) {
    statement = &(moved = written);
    moved.operands[2].value = into_named_local(moved.operands[1].name, moved.operands[2].value);
  }
  try {
    if (written.guard) {
      guard_ = input({.name = written.guard->name}, Type::kPred);
      is_guard_negated_ = written.guard->is_negated;
    }
    watch.add_before(written);
    wgmma_guards.add_before(written);
    const bool is_known = std::ranges::any_of(kFamilies, [&](auto family) {
      Decoder decoder(*this, *statement);
      if (!family(decoder)) return false;
      decoder.finish();
      return true;
    });
    if (!is_known) Decoder(*this, written).refuse();
    watch.add_after();
    wgmma_guards.add_after(written);
  } catch (const Unsupported& lack) {
    add({}, {}, TaintRule::kOwn, [what = std::string(lack.what())](Warp& warp, const Instruction&) {
      warp.fail(Failure::Kind::kUnsupported, what);
    });
  }
  guard_.reset();
}

void Translator::add(const Instruction& instruction, std::vector<Operand> operands,
                     std::shared_ptr<const void> detail) {
  block().code.push_back({instruction, std::move(operands), {}, location_});
  Instruction& added = block().code.back().instruction;
  if (detail) added.detail = function.details.emplace_back(std::move(detail)).get();
  if (!guard_) return;
  added.is_guarded = true;
  added.is_guard_negated = is_guard_negated_;
  added.guard = guard_->offset;
}

// An array that is declared inside a loop is a new one in each round. A branch back to a line above
// its declaration ends a round. An inlined helper's lines say nothing of that, and lie elsewhere.
void Translator::forget_locals_of_loop(const Statement& statement) {
  if (named_locals_.empty() || statement.guard || !statement.name.starts_with("bra")) return;
  const std::vector<int>* label = look_up(&Scope::labels, statement.operands.at(0).name);
  if (!label || draft_.blocks[label->front()].code.empty()) return;  // Then it lies ahead.
  const SourceLine loop = source_line(draft_.blocks[label->front()].code.front().location);
  for (const auto& [offset, local] : named_locals_) {
    const SourceVariable& variable = source.in_local_memory.at(offset);
    if (variable.is_inlined || loop < source.declared_at || variable.declared_at <= loop) continue;
    add({}, {}, TaintRule::kOwn, [local = local](Warp& warp, const Instruction&) {
      const std::size_t first = warp.frame->stack_start + local.offset;
      warp.block.memory.forget_local(warp.number, warp.active, first, local.bytes);
    });
  }
}

// `float sum;` is a register that may be read before it is written. It is given a value that shows,
// and the same one each time, and it is marked if it stands for one of the user's variables.
void Translator::mark_unset_registers() {
  constexpr std::uint64_t kPoison = 0xFFFFADBE'FFDEADBE;  // It is a NaN, and an unlikely integer.
  const UnsetVariables variables(*this, draft_, register_names_);
  block_ = 0;
  location_ = -1;
  for (const std::uint32_t number : live_at_entry(draft_)) {
    const Operand unset{.offset = number, .width = draft_.registers[number]};
    const bool is_parameter = std::ranges::count(function.parameters, number, &Operand::offset);
    if (is_parameter || register_names_[number].empty()) continue;
    add_move(unset, constant(kPoison, unset.width));
    if (const SourceVariable* variable = variables.held_in(number)) {
      add_unset_mark(*this, unset, *variable);
      followed_variables.push_back(variable->name);
    }
  }
}

}  // namespace course::sim::ptx
