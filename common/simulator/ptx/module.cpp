#include "common/simulator/ptx/module.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/simulator/compiler/listing.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/ptx/program.hpp"
#include "common/support/text.hpp"

namespace course::sim::ptx {
namespace {

// The compiler numbers its own variables, such as the text of a printf, differently in each form.
bool is_same_variable(const Declaration& a, const Declaration& b) {
  return a.bytes == b.bytes &&
         std::ranges::equal(a.initialiser, b.initialiser, [](const Term& x, const Term& y) {
           return x.value == y.value && (x.name == y.name || x.name.starts_with('$'));
         });
}

bool is_visible(const FunctionText& function) { return function.is_visible; }
bool is_visible(const Declaration& variable) { return variable.is_visible; }
bool is_defined(const FunctionText& /*function*/) { return true; }

bool is_defined(const Declaration& variable) {
  return !variable.is_extern || (variable.space == "shared" && variable.bytes == 0);
}

// This gives "tile", from the symbol of kernel<16>(float*)::tile.
std::string short_name(std::string_view symbol) {
  const std::string name = full_name(std::string(symbol));
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

const Unit& File::unit(Form form) {
  std::optional<Unit>& unit = units_.at(static_cast<std::size_t>(form));
  if (!unit) unit = parse_unit(form == Form::kDebug ? code.debug_ptx : code.ptx);
  return *unit;
}

const DebugInfo& File::debug_info() {
  if (!debug_info_) debug_info_.emplace(unit(Form::kDebug));
  return *debug_info_;
}

// A warning looks like "file.cu:12: warning: text".
const std::vector<Warning>& File::warnings() {
  constexpr std::string_view kMark = ": warning: ";
  if (warnings_) return *warnings_;
  warnings_.emplace();
  for (const std::string& line : split(code.messages, '\n')) {
    const std::size_t mark = line.find(kMark), colon = line.rfind(':', mark - 1);
    if (mark == std::string::npos || colon == std::string::npos) continue;
    warnings_->push_back({{line.substr(0, colon), std::atoi(line.c_str() + colon + 1)},
                          line.substr(mark + kMark.size())});
  }
  return *warnings_;
}

Module::Module() = default;
Module::~Module() = default;

template <class Text>
Definition<Text> Module::find(Form form, std::string_view name, File* from,
                              std::map<std::string_view, Text> Unit::*table) {
  const auto in = [&](File& file) -> Definition<Text> {
    const Unit& unit = file.unit(form);
    const auto found =
        (unit.*table).find(unit.aliases.contains(name) ? unit.aliases.at(name) : name);
    if (found == (unit.*table).end() || !is_defined(found->second)) return {};
    return {&file, &found->second};
  };
  // Several files may define a template's or an inline function's. As in a linker, the first
  // counts.
  if (const Definition<Text> own = from ? in(*from) : Definition<Text>{};
      own && (!is_visible(*own.text) || files_.size() == 1))
    return own;
  for (File& file : files_) {
    if (const Definition<Text> found = in(file); found && (!from || is_visible(*found.text)))
      return found;
  }
  return {};
}

Definition<FunctionText> Module::find_function(Form form, std::string_view name, File* from) {
  return find(form, name, from, &Unit::functions);
}

Definition<Declaration> Module::find_variable(Form form, std::string_view name, File* from) {
  return find(form, name, from, &Unit::variables);
}

Region& Module::storage(Form form, const Definition<Declaration>& variable) {
  const Declaration& text = *variable.text;
  if (const auto known = variables_.find(&text); known != variables_.end())
    return *known->second.region;
  if (form == Form::kDebug) {
    const auto optimised = find_variable(Form::kOptimised, text.name, variable.file);
    if (optimised && is_same_variable(text, *optimised.text))
      return storage(Form::kOptimised, optimised);
  }
  const MemoryKind kind = text.is_managed         ? MemoryKind::kManaged
                          : text.space == "const" ? MemoryKind::kConstant
                                                  : MemoryKind::kDevice;
  Region* region = GlobalMemory::instance().allocate(text.bytes, kind, 0);
  if (!region) throw std::bad_alloc();
  const Address start = region->start;
  std::shared_ptr<SetBytes> set = std::move(region->set);
  *region = region_for(variable, kind);
  region->start = start;
  region->set = std::move(set);
  initialise(variables_[&text] = {form, variable, region});
  return *region;
}

void Module::initialise(const Variable& variable) {
  const Declaration& text = *variable.definition.text;
  // All of a variable is set at first, but a kernel may store a partly set value in it.
  if (variable.region->set) variable.region->set->fill(0, text.bytes);
  auto* to = reinterpret_cast<std::byte*>(variable.region->start);
  for (const Term& term : text.initialiser) {
    std::uint64_t bits = bits_of_literal(term, type_named(text.type));
    if (term.kind == Term::Kind::kName) {
      File* const file = variable.definition.file;
      if (const auto other = find_variable(variable.form, term.name, file)) {
        bits += storage(variable.form, other).start;
      } else if (const auto function = find_function(variable.form, term.name, file)) {
        bits = address_of(function);
      }
      bits >>= 8 * std::max(0, term.byte);
    }
    std::memcpy(to, &bits, std::min(sizeof bits, text.element_bytes));
    to += text.element_bytes;
  }
}

void Module::reset_variables() {
  for (const auto& [text, variable] : variables_) {
    std::memset(reinterpret_cast<void*>(variable.region->start), 0, variable.region->bytes);
    initialise(variable);
  }
}

Address Module::address_of(const Definition<FunctionText>& function) {
  constexpr Address kApart = 256;
  // Machine code keeps a pointer's low half, and the replay needs that to be no small number.
  static Address next = kFunctionWindow + (1 << 20);
  const auto [entry, is_new] =
      function_addresses_.try_emplace({function.file, function.text->name});
  if (is_new) entry->second = next += kApart;
  return entry->second;
}

Program* Module::program(Form form, const std::string& kernel) {
  if (const auto known = programs_.find({form, kernel}); known != programs_.end())
    return known->second.get();
  const bool has_form =
      form == Form::kOptimised ||
      std::ranges::none_of(files_, [](const File& file) { return file.code.debug_ptx.empty(); });
  const auto entry = has_form ? find_function(form, kernel) : Definition<FunctionText>{};
  auto program = entry ? std::make_unique<Program>(*this, form, entry) : nullptr;
  return (programs_[{form, kernel}] = std::move(program)).get();
}

Region region_for(const SourceVariable& variable, MemoryKind kind) {
  const Code declared_at =
      variable.declared_at.line == 0
          ? 0
          : reserve_codes(1, [line = variable.declared_at](Code) { return CallStack{line}; });
  return {{0, variable.bytes}, kind, variable.layout, variable.name, declared_at};
}

Region region_for(const Definition<Declaration>& variable, MemoryKind kind) {
  const std::string_view symbol = variable.text->name;
  SourceVariable source = variable.file->debug_info().variable(symbol).value_or(SourceVariable{});
  if (source.name.empty() || source.name.starts_with("_Z")) source.name = short_name(symbol);
  source.bytes = variable.text->bytes;
  return region_for(source, kind);
}

std::uint64_t bits_of_literal(const Term& literal, Type type) {
  const auto bits = static_cast<std::uint64_t>(literal.value);
  double value = 0;
  if (literal.kind == Term::Kind::kDouble && bits_of(type) != 64) {
    value = std::bit_cast<double>(bits);
  } else if (literal.kind == Term::Kind::kFloat && type == Type::kF64) {
    value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if (literal.kind == Term::Kind::kInteger && (type == Type::kF32 || type == Type::kF64)) {
    value = static_cast<double>(literal.value);
  } else {
    return bits;
  }
  return bits_of(type) == 64 ? std::bit_cast<std::uint64_t>(value)
                             : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

std::vector<std::size_t> parameter_offsets(const FunctionText& kernel) {
  std::vector<std::size_t> offsets;
  std::size_t end = 0;
  for (const Declaration& parameter : kernel.parameters) {
    offsets.push_back(round_up(end, parameter.alignment));
    end = offsets.back() + parameter.bytes;
  }
  offsets.push_back(end);
  return offsets;
}

}  // namespace course::sim::ptx
