// This is the part of the Translator that knows what each name means, and turns terms into
// operands.

#include <algorithm>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/special_registers.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

using Width = Operand::Width;

Width register_width(Type type) {
  if (type == Type::kPred) return Width::kPredicate;
  return bits_of(type) > 32 ? Width::k64 : Width::k32;
}

}  // namespace

Operand Translator::new_register(Width width) {
  draft_.registers.push_back(width);
  register_names_.emplace_back();
  return {.offset = static_cast<std::uint32_t>(draft_.registers.size() - 1), .width = width};
}

Operand Translator::carry_flag() {
  if (!carry_) carry_ = new_register(Width::kPredicate);
  return *carry_;
}

Operand Translator::high_half(const Operand& wide_register) {
  const auto [entry, is_new] = high_halves_.try_emplace(wide_register.offset);
  if (is_new) entry->second = new_register(Width::k64);
  return entry->second;
}

void Translator::declare(const Declaration& declaration) {
  Scope& scope = *open_scopes_.back();
  const Width width = register_width(type_named(declaration.type));
  if (declaration.space == "reg" && declaration.register_count > 0) {
    scope.register_ranges[declaration.name] = width;
  } else if (declaration.space == "reg") {
    scope.registers[declaration.name] = new_register(width);
  } else if (declaration.space == "param") {
    declare_call_parameter(declaration);
  } else if (declaration.space == "shared") {
    scope.shared[declaration.name] = &declaration;
  } else if (declaration.space == "local") {
    const Local frame = scope.locals[declaration.name] = declare_local(declaration.bytes);
    if (declaration.name.starts_with("__local_depot")) name_locals(frame);
  }
}

CallParameter Translator::declare_call_parameter(const Declaration& declaration) {
  CallParameter registers;
  if (declaration.bytes == 8 && declaration.element_bytes == 8) {
    registers.push_back(new_register(Width::k64));
  } else {
    for (std::size_t byte = 0; byte < declaration.bytes; byte += 4)
      registers.push_back(new_register(Width::k32));
  }
  return open_scopes_.back()->call_parameters[declaration.name] = registers;
}

Translator::Local Translator::declare_local(std::size_t bytes) {
  constexpr std::size_t kAlignment = 16;
  const Local local{program.variables.local.size(), function.local_bytes, bytes};
  if (local.number == local_address::kMostVariables) throw Unsupported("so many local variables");
  program.variables.local.push_back({{0, bytes}, MemoryKind::kLocal});
  function.local_bytes += round_up(bytes, kAlignment);
  return local;
}

// nvcc puts all of a function's local memory into one array, which %SP points to. The user's own
// variables in it are told apart, so that each has its own bounds.
void Translator::name_locals(const Local& frame) {
  frame_number_ = frame.number;
  for (const auto& [offset, variable] : source.in_local_memory) {
    if (variable.bytes == 0 || offset + variable.bytes > frame.bytes ||
        is_system_header(variable.declared_at.file) ||
        program.variables.local.size() >= local_address::kMostVariables / 2)
      continue;
    named_locals_[offset] = {program.variables.local.size(), offset, variable.bytes};
    program.variables.local.push_back(region_for(variable, MemoryKind::kLocal));
  }
}

// This gives what to add to the register in place of `offset`.
std::int64_t Translator::into_named_local(std::string_view base, std::int64_t offset) const {
  const auto after = named_locals_.upper_bound(offset);
  if ((base != "%SP" && base != "%SPL") || after == named_locals_.begin()) return offset;
  const Local& local = std::prev(after)->second;
  const std::size_t inside = offset - local.offset;
  if (inside >= local.bytes) return offset;
  return static_cast<std::int64_t>(
      local_address::distance(local.number - frame_number_, local.offset) + inside);
}

const Region* Translator::local_at(std::int64_t offset) const {
  const auto found = named_locals_.find(offset);
  if (found == named_locals_.end()) return nullptr;
  return &program.variables.local[found->second.number];
}

const Region* Translator::variable_named(std::string_view name) {
  const Declaration* const* own = look_up(&Scope::shared, name);
  const Definition<Declaration> found =
      own ? Definition<Declaration>{&file, *own}
          : program.module.find_variable(program.form, name, &file);
  if (!found) return nullptr;
  if (found.text->space != "shared") return &program.module.storage(program.form, found);
  return &*std::ranges::find(program.variables.shared, program.address_of(found), &Region::start);
}

// The registers of a range such as %r<900> are made as they are met.
std::optional<Operand> Translator::find_register(std::string_view name) {
  const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (auto scope = open_scopes_.rbegin(); scope != open_scopes_.rend(); ++scope) {
    auto& registers = (*scope)->registers;
    if (const auto found = registers.find(name); found != registers.end()) return found->second;
    const auto range = (*scope)->register_ranges.find(prefix);
    if (range == (*scope)->register_ranges.end() || prefix == name) continue;
    const Operand made = registers[name] = new_register(range->second);
    register_names_.back() = name;
    return made;
  }
  return std::nullopt;
}

bool Translator::is_predicate(const Term& term) {
  const std::optional<Operand> operand = find_register(term.name);
  return operand && operand->width == Width::kPredicate;
}

const CallParameter* Translator::call_parameter(std::string_view name) {
  return look_up(&Scope::call_parameters, name);
}

std::optional<std::size_t> Translator::kernel_parameter(std::string_view name) const {
  const FunctionText& text = *function.definition.text;
  const auto found = std::ranges::find(text.parameters, name, &Declaration::name);
  if (!text.is_kernel || found == text.parameters.end()) return std::nullopt;
  return parameter_offsets(text)[found - text.parameters.begin()];
}

Operand Translator::address_of_symbol(const Term& term, Width width) {
  const auto fixed = [&](Address address) {
    if (window_of(address) == kSharedWindow) address -= kSharedWindow;  // cvta adds that.
    return constant(address + term.value, width);
  };
  if (const Local* local = look_up(&Scope::locals, term.name)) {
    const Operand result = new_register(Width::k64);
    add({&result, 1}, {}, TaintRule::kComputes,
        [local = *local, extra = term.value](Warp& warp, const Instruction& move) {
          const Address address =
              local_address::make(local.number, warp.frame->stack_start + local.offset) + extra;
          warp.write_uniform(move.out(0), address, warp.active);
        });
    return result;
  }
  if (const Declaration* const* shared = look_up(&Scope::shared, term.name))
    return fixed(program.address_of({&file, *shared}));
  if (const auto offset = kernel_parameter(term.name))
    return fixed(program.parameter_address() + *offset);
  if (const auto variable = program.module.find_variable(program.form, term.name, &file))
    return fixed(program.address_of(variable));
  if (const auto callee = program.module.find_function(program.form, term.name, &file))
    return fixed(program.module.address_of(callee));
  if (term.name.starts_with("%reserved_smem_offset"))
    return fixed(program.reserved_shared_memory());
  throw Unsupported("`" + std::string(term.name) + "`");
}

Operand Translator::input(const Term& term, Type type) {
  const Width width = register_width(type);
  if (term.kind == Term::Kind::kList || term.kind == Term::Kind::kAddress)
    throw Unsupported("a list or an address in the place of a value");
  if (term.kind != Term::Kind::kName) {
    const std::uint64_t bits = bits_of_literal(term, type);
    return constant(width == Width::kPredicate && bits ? kAllLanes : bits, width);
  }
  std::optional<Operand> operand = find_register(term.name);
  if (const int special = operand ? -1 : find_special_register(term.name); special >= 0)
    operand = program.special_register(special);
  if (!operand) operand = address_of_symbol(term, width);
  if (operand->width == width && !term.is_negated) return *operand;
  if ((operand->width == Width::kPredicate) != (width == Width::kPredicate) ||
      term.is_negated != (width == Width::kPredicate))
    throw Unsupported("this use of `" + std::string(term.name) + "`");

  const Operand converted = new_register(width);
  if (term.is_negated) {
    add({&converted, 1}, {&*operand, 1}, TaintRule::kComputes,
        [](Warp& warp, const Instruction& i) {
          warp.write_predicate(i.out(0), ~warp.read<bool>(i.in(0)).mask);
        });
  } else {
    add_move(converted, *operand);
  }
  return converted;
}

Operand Translator::output(const Term& term, Type type) {
  const Width width = register_width(type);
  if (term.name == "_") return new_register(width);
  const std::optional<Operand> operand = find_register(term.name);
  if (!operand ||
      (operand->width != width && (operand->width != Width::k64 || width != Width::k32)))
    throw Unsupported("a result in `" + std::string(term.name) + "`");
  return *operand;
}

Operand Translator::address(const Term& term, bool is_shared) {
  if (term.kind != Term::Kind::kAddress || term.parts.size() != 1)
    throw Unsupported("an address of this form");
  Term base = term.parts.front();
  const std::int64_t displacement = into_named_local(base.name, std::exchange(base.value, 0));
  Operand operand = input(base, is_shared ? Type::kU32 : Type::kU64);
  operand.is_address = true;
  operand.displacement = displacement;
  return operand;
}

}  // namespace course::sim::ptx
