#include "common/simulator/ptx/debug_info.hpp"

namespace course::sim::ptx {
namespace {

using dwarf::Entry, dwarf::Tag;

constexpr std::string_view kFrameSymbol = "__local_depot";  // A number follows it.

bool is_pointer(const Entry& type) {
  return type.tag == Tag::kPointer || type.tag == Tag::kReference ||
         type.tag == Tag::kRvalueReference;
}

bool is_struct(const Entry& type) {
  return type.tag == Tag::kStruct || type.tag == Tag::kClass || type.tag == Tag::kUnion;
}

// A base class counts as a member. A static member has no place in its struct.
bool is_data_member(const Entry& entry) {
  return (entry.tag == Tag::kMember || entry.tag == Tag::kBaseClass) && !entry.places.empty();
}

}  // namespace

DebugInfo::DebugInfo(const Unit& unit) : unit_(unit), tree_(unit) {
  for (const auto& [position, entry] : tree_.entries()) {
    if (entry.tag == Tag::kFunction) {
      functions_[entry.first_label] = &entry;
    } else if (entry.tag == Tag::kVariable && !entry.places.empty()) {
      variables_[entry.places.front().symbol] = &entry;
    }
  }
}

// An entry for something that is inlined, or declared elsewhere, has its name and type in another.
const Entry& DebugInfo::described(const Entry& entry) const {
  const Entry* source = &entry;
  while (source->name.empty() && tree_.at(source->origin)) source = tree_.at(source->origin);
  return *source;
}

// This looks through typedefs, const and volatile. It is null for void, and for a pointer to a
// member, whose size is not given.
const Entry* DebugInfo::plain_type(std::size_t position) const {
  const Entry* type = tree_.at(position);
  while (type && type->bytes == 0 && type->tag != Tag::kArray && !is_pointer(*type) &&
         !is_struct(*type))
    type = type->tag == Tag::kPointerToMember ? nullptr : tree_.at(type->type);
  return type;
}

SourceLine DebugInfo::declaration_of(const Entry& entry) const {
  const auto file = unit_.files.find(entry.file);
  return file == unit_.files.end() ? SourceLine{} : SourceLine{file->second, entry.line};
}

// This returns the type's size.
std::size_t DebugInfo::lay_out(std::size_t type, Layout& layout) const {
  const Entry* plain = plain_type(type);
  if (!plain) return 0;
  if (plain->tag != Tag::kArray) {
    layout.is_of_structs = is_struct(*plain);
    layout.has_gaps = layout.is_of_structs && has_gaps(*plain);
    return layout.element_bytes = is_pointer(*plain) ? sizeof(void*) : plain->bytes;
  }
  std::size_t bytes = lay_out(plain->type, layout);
  for (auto axis = plain->children.rbegin(); axis != plain->children.rend() && bytes; ++axis) {
    layout.strides.insert(layout.strides.begin(), bytes);
    bytes *= (*axis)->count;
  }
  return bytes;
}

// The members of a union overlap, and so do bit-fields. So their sizes add up to too much.
bool DebugInfo::has_gaps(const Entry& type) const {
  std::size_t bytes = 0;
  for (const Entry* member : type.children) {
    if (!is_data_member(*member)) continue;
    Layout layout;
    bytes += lay_out(member->type, layout);
    if (layout.has_gaps) return true;
  }
  return bytes != type.bytes;
}

SourceVariable DebugInfo::describe(const Entry& entry) const {
  const Entry& source = described(entry);
  SourceVariable variable{.name = std::string(source.name), .declared_at = declaration_of(source)};
  variable.is_inlined = &source != &entry;
  variable.bytes = lay_out(source.type, variable.layout);
  return variable;
}

std::optional<SourceVariable> DebugInfo::variable(std::string_view symbol) const {
  const auto found = variables_.find(symbol);
  return found == variables_.end() ? std::nullopt : std::optional(describe(*found->second));
}

void DebugInfo::find_pointers(std::size_t type, const PointerField& so_far,
                              std::vector<PointerField>& pointers) const {
  const Entry* plain = plain_type(type);
  if (plain && is_pointer(*plain)) {
    PointerField& pointer = pointers.emplace_back(so_far);
    if (const std::size_t bytes = lay_out(plain->type, pointer.layout))
      pointer.layout.strides.insert(pointer.layout.strides.begin(), bytes);
  }
  if (!plain || !is_struct(*plain)) return;
  for (const Entry* member : plain->children) {
    if (!is_data_member(*member)) continue;
    const std::string name = member->tag == Tag::kMember ? "." + std::string(member->name) : "";
    find_pointers(member->type,
                  {so_far.offset + member->places.front().offset, so_far.member + name, {}},
                  pointers);
  }
}

void DebugInfo::add_variables(const Entry& scope, SourceFunction& function) const {
  for (const Entry* entry : scope.children) {
    if (entry->tag == Tag::kInlinedCall)
      function.inlined_calls.insert(
          {entry->first_label, {entry->last_label, {entry->file, entry->line}}});
    if (entry->tag != Tag::kFunction) add_variables(*entry, function);
    if (entry->tag != Tag::kVariable && entry->tag != Tag::kParameter) continue;
    const SourceVariable variable = describe(*entry);
    for (const dwarf::Place& place : entry->places) {
      if (place.symbol.starts_with(kFrameSymbol)) function.in_local_memory[place.offset] = variable;
      if (!place.in_register.empty()) function.in_registers.emplace(place.in_register, variable);
    }
  }
}

const Entry* DebugInfo::function_entry(std::string_view symbol) const {
  if (!unit_.functions.contains(symbol)) return nullptr;
  const std::string_view body = unit_.functions.at(symbol).body;
  const std::size_t label = body.find("$L__func_begin");
  if (label == std::string_view::npos) return nullptr;
  const auto found = functions_.find(body.substr(label, body.find(':', label) - label));
  return found == functions_.end() ? nullptr : found->second;
}

SourceFunction DebugInfo::function(std::string_view symbol) const {
  SourceFunction function;
  const Entry* entry = function_entry(symbol);
  if (!entry) return function;
  function.declared_at = declaration_of(described(*entry));
  for (const Entry* child : entry->children) {
    if (child->tag != Tag::kParameter) continue;
    const Entry& source = described(*child);
    function.parameters.push_back({std::string(source.name), {}});
    find_pointers(source.type, {}, function.parameters.back().pointers);
  }
  add_variables(*entry, function);
  return function;
}

}  // namespace course::sim::ptx
