#include "common/simulator/ptx/program.hpp"

#include <algorithm>
#include <cstring>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/memory/lanes.hpp"
#include "common/simulator/ptx/narrow_addresses.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

constexpr std::size_t kReservedSharedBytes = 1024;

bool calls_through_pointer(const Statement& statement) {
  if (statement.kind != Statement::Kind::kInstruction || !statement.name.starts_with("call"))
    return false;
  return std::ranges::any_of(statement.operands,
                             [](const Term& term) { return term.name.starts_with('%'); });
}

// No GPU has so much shared memory that its offsets need all of their 18 bits, which leaves room
// for gaps. They are multiples of 1024 bytes, so that each variable keeps its banks and its
// swizzle.
std::size_t gap_between(std::size_t variables) {
  constexpr std::size_t kSpareKilobytes = 24, kMostKilobytes = 4;
  return std::min(kSpareKilobytes / (variables + 1), kMostKilobytes) * 1024;
}

CallStack lines_of(const Function& function, Form form, std::size_t instruction) {
  const std::map<int, std::string>& files = function.definition.file->unit(form).files;
  CallStack lines;
  for (int at = function.location_of.at(instruction); at >= 0;) {
    const Location& location = function.locations.at(at);
    if (files.contains(location.file)) lines.push_back({files.at(location.file), location.line});
    at = location.inlined_at;
  }
  return lines;
}

}  // namespace

Program::Program(Module& module, Form form, const Definition<FunctionText>& kernel,
                 Instrumenter* instrumenter)
    : module(module),
      form(form),
      instrumenter(instrumenter),
      parameters_(parameter_offsets(*kernel.text).back()) {
  include(kernel);
  std::deque<Body> bodies;
  while (bodies.size() < functions_.size()) {
    const Definition<FunctionText> next = functions_[bodies.size()].definition;
    include_all_named_in(bodies.emplace_back(parse_body(next.text->body)), *next.file);
  }
  lay_out_shared_memory();
  for (Function& function : functions_) translate(*this, bodies[function.number], function);
  set_stack_limit(0);
}

// The frames of the debug PTX are larger than a GPU's, and the optimiser may turn a recursion into
// a loop. So a thread gets much more than the limit.
void Program::set_stack_limit(std::size_t bytes) {
  constexpr std::size_t kLeastForRecursion = 64 << 10, kGrowthOfFrames = 8;
  constexpr std::size_t kLeastDepth = 2000, kSmallestFrame = 8;
  constexpr std::size_t kMost = local_address::kMostBytes;
  bytes = std::min(bytes, kMost);
  deepest_call = static_cast<int>(std::max(kLeastDepth, bytes / kSmallestFrame));
  const std::size_t for_recursion =
      has_alloca ? kMost : std::max(kLeastForRecursion, kGrowthOfFrames * bytes);
  std::vector<std::size_t> known(functions_.size(), SIZE_MAX);
  variables.stack_bytes = std::min(stack_bytes_of(kernel(), for_recursion, known), kMost);
}

void Program::include(const Definition<FunctionText>& definition) {
  if (function_of_.contains(definition.text)) return;
  const Function& function = functions_.emplace_back(Function{definition, functions_.size()});
  function_of_[definition.text] = function_at_[module.address_of(definition)] = &function;
}

void Program::include_all_named_in(const Body& body, File& file) {
  for (const Statement& statement : body.statements) {
    if (statement.declaration.space == "shared") include_shared({&file, &statement.declaration});
    if (statement.name.starts_with("wgmma.mma_async")) variables.has_bare_addresses = true;
    for (const Term& term : statement.operands) include_named(term, file);
  }
  if (std::ranges::none_of(body.statements, calls_through_pointer)) return;
  for (File& any : module.files()) {  // The pointer may come from another kernel, or from the host.
    for (const auto& [name, text] : any.unit(form).functions) {
      if (!text.is_kernel) include(module.find_function(form, name, &any));
    }
  }
}

void Program::include_named(const Term& term, File& file) {
  for (const Term& part : term.parts) include_named(part, file);
  uses_reserved_ = uses_reserved_ || term.name.starts_with("%reserved_smem_offset");
  if (term.name.empty() || term.name.starts_with('%')) return;
  if (const auto function = module.find_function(form, term.name, &file)) {
    if (!function.text->is_kernel) include(function);
  } else if (const auto variable = module.find_variable(form, term.name, &file)) {
    if (variable.text->space == "shared") include_shared(variable);
  }
}

void Program::include_shared(const Definition<Declaration>& variable) {
  if (shared_addresses_.try_emplace(variable.text).second) shared_.push_back(variable);
}

bool Program::has_narrow_addresses() const {
  if (shared_.empty()) return false;
  const Definition<FunctionText>& own = kernel().definition;
  const auto optimised = module.find_function(Form::kOptimised, own.text->name, own.file);
  return optimised &&
         narrows_shared_addresses(optimised.file->unit(Form::kOptimised), *optimised.text);
}

// As on a GPU, the variables follow one another, and all that are `extern` start where those end.
void Program::lay_out_shared_memory() {
  constexpr std::size_t kLeastAlignment = 16;
  const auto is_static = [](const Definition<Declaration>& v) { return !v.text->is_extern; };
  const auto first_dynamic = std::stable_partition(shared_.begin(), shared_.end(), is_static);
  std::size_t dynamic_alignment = 1;
  for (const Definition<Declaration>& variable : std::span(first_dynamic, shared_.end()))
    dynamic_alignment = std::max(dynamic_alignment, variable.text->alignment);

  const std::size_t gap = variables.has_bare_addresses ? gap_between(shared_.size()) : 0;
  // Narrow addresses must be bare too, but they have no room for gaps.
  variables.has_bare_addresses = variables.has_bare_addresses || has_narrow_addresses();
  std::size_t end = gap;
  const auto place = [&](Region region, std::size_t alignment) {
    const std::size_t offset = round_up(end, std::max(alignment, kLeastAlignment));
    region.start = variables.has_bare_addresses
                       ? kSharedWindow + offset
                       : shared_address::make(variables.shared.size(), offset);
    end = offset + region.bytes + (region.is_dynamic ? 0 : gap);
    return variables.shared.emplace_back(std::move(region)).start;
  };
  if (uses_reserved_) {
    Region region{{0, kReservedSharedBytes}, MemoryKind::kShared, {}, "(reserved)"};
    region.is_reserved = true;
    reserved_ = place(region, 1);
  }
  for (const Definition<Declaration>& variable : shared_) {
    Region region = region_for(variable, MemoryKind::kShared);
    region.is_dynamic = !is_static(variable);
    shared_addresses_[variable.text] =
        place(region, region.is_dynamic ? dynamic_alignment : variable.text->alignment);
  }
}

// How deep recursion goes cannot be known, nor what a pointer calls.
std::size_t Program::stack_bytes_of(const Function& function, std::size_t for_recursion,
                                    std::vector<std::size_t>& known) const {
  if (known[function.number] != SIZE_MAX) return known[function.number];
  known[function.number] = for_recursion;
  std::size_t deepest = 0;
  for (const Function* callee : function.callees)
    deepest =
        std::max(deepest, callee ? stack_bytes_of(*callee, for_recursion, known) : for_recursion);
  return known[function.number] = function.local_bytes + deepest;
}

const Function* Program::function_at(Address pointer) const {
  const auto found = function_at_.find(pointer);
  return found == function_at_.end() ? nullptr : found->second;
}

const Function& Program::function(const Definition<FunctionText>& definition) const {
  if (!function_of_.contains(definition.text)) throw Unsupported("launches from kernels");
  return *function_of_.at(definition.text);
}

void Program::set_arguments(std::span<const std::byte> parameters, std::size_t dynamic_bytes) {
  std::copy_n(parameters.begin(), std::min(parameters.size(), parameters_.size()),
              parameters_.begin());
  if (parameter_copy_)
    std::ranges::copy(parameters_, reinterpret_cast<std::byte*>(parameter_copy_->start));
  for (Region& region : variables.shared) {
    if (region.is_dynamic) region.bytes = dynamic_bytes;
  }
}

Code Program::first_code(const Function& function, Code caller) {
  const std::lock_guard one_at_a_time(codes_lock_);
  Code& first = first_codes_[{&function, caller}];
  if (first) return first;
  return first = reserve_codes(function.code.size(), [&function, caller, form = form](Code index) {
           CallStack lines = lines_of(function, form, index);
           std::ranges::copy(call_stack(caller), std::back_inserter(lines));
           return lines;
         });
}

Operand Program::constant(std::uint64_t bits, Operand::Width width) {
  const auto [entry, is_new] = constant_of_.try_emplace({bits, width});
  if (!is_new) return entry->second;
  const auto offset = static_cast<std::uint32_t>(constants_.size() * sizeof(RegisterPiece) +
                                                 sizeof(RegisterHeader));
  const std::size_t bytes = width == Operand::Width::k64 ? 8 : 4;
  constants_.resize(constants_.size() + register_bytes(width) / sizeof(RegisterPiece));
  header_of(constants() + offset) = {bits, true, false};
  for (int lane = 0; lane < kLanes; ++lane)
    std::memcpy(constants() + offset + lane * bytes, &bits, bytes);
  return entry->second = {offset, Operand::Bank::kConstants, width};
}

Operand Program::special_register(int which) {
  if (std::ranges::count(special_registers, which) == 0) special_registers.push_back(which);
  const std::size_t place = std::ranges::find(special_registers, which) - special_registers.begin();
  const std::size_t offset = place * register_bytes(Operand::Width::k32) + sizeof(RegisterHeader);
  return {static_cast<std::uint32_t>(offset), Operand::Bank::kSpecial};
}

Address Program::address_of(const Definition<Declaration>& variable) {
  if (variable.text->space == "shared") return shared_addresses_.at(variable.text);
  return module.storage(form, variable).start;
}

Address Program::parameter_address() {
  if (!parameter_copy_) {
    parameter_copy_ =
        GlobalMemory::instance().allocate(parameters_.size(), MemoryKind::kConstant, 0);
    if (!parameter_copy_) throw std::bad_alloc();
    parameter_copy_->name = "(the kernel's parameters)";
  }
  return parameter_copy_->start;
}

}  // namespace course::sim::ptx
