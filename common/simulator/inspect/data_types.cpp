// This file turns the entries of the DWARF debug information into DataTypes.

#include "common/simulator/inspect/data_types.hpp"

#include <algorithm>
#include <climits>

namespace course::sim::inspect {
namespace {

namespace dwarf = ptx::dwarf;

DataType::Kind kind_of_base_type(const dwarf::Entry& entry) {
  using Kind = DataType::Kind;
  switch (entry.encoding) {
    case dwarf::Encoding::kBool:
      return Kind::kBool;
    case dwarf::Encoding::kFloat:
      return entry.bytes == 2 ? Kind::kHalf : Kind::kFloat;
    case dwarf::Encoding::kSigned:
      return Kind::kSigned;
    case dwarf::Encoding::kSignedChar:
      return entry.name == "char" ? Kind::kChar : Kind::kSigned;
    default:
      return Kind::kUnsigned;
  }
}

}  // namespace

const DataType::Member* DataType::member(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

const DataType& bool_type() {
  static const auto& type = *new DataType{DataType::Kind::kBool, 1};
  return type;
}

const DataType& long_type() {
  static const auto& type = *new DataType{DataType::Kind::kSigned, 8};
  return type;
}

const DataType& uint3_type() {
  static const auto* axis = new DataType{DataType::Kind::kUnsigned, 4};
  static const auto& type =
      *new DataType{.kind = DataType::Kind::kStruct,
                    .bytes = 12,
                    .members = {{"x", 0, axis}, {"y", 4, axis}, {"z", 8, axis}}};
  return type;
}

// A struct may point to its own type, so a type is entered in the map before its parts are read.
const DataType& DataTypes::at(const ptx::DebugInfo& info, std::size_t position) {
  using dwarf::Tag;
  const dwarf::Entry* entry = info.plain_type(position);
  const auto [known, is_new] = of_entries_.try_emplace(entry);
  DataType& type = known->second;
  if (!is_new || !entry) return type;

  type.bytes = entry->bytes;
  if (entry->tag == Tag::kBaseType) {
    if (type.bytes <= sizeof(std::uint64_t)) type.kind = kind_of_base_type(*entry);
  } else if (entry->tag == Tag::kEnumeration) {
    for (const dwarf::Entry* value : entry->children)
      type.enumerators.emplace(value->constant.value_or(0), value->name);
    const bool has_negative = !type.enumerators.empty() && type.enumerators.begin()->first < 0;
    type.kind = has_negative ? DataType::Kind::kSigned : DataType::Kind::kUnsigned;
  } else if (entry->tag == Tag::kArray) {
    describe_array(info, *entry, type);
  } else if (entry->tag == Tag::kStruct || entry->tag == Tag::kClass || entry->tag == Tag::kUnion) {
    describe_struct(info, *entry, type);
  } else {
    type.kind = entry->tag == Tag::kPointer ? DataType::Kind::kPointer : DataType::Kind::kReference;
    type.bytes = sizeof(Address);
    type.element = &at(info, entry->type);
  }
  return type;
}

// DWARF has one entry for all the axes. Here, float[4][8] is an array of four arrays.
void DataTypes::describe_array(const ptx::DebugInfo& info, const dwarf::Entry& entry,
                               DataType& type) {
  const DataType* element = &at(info, entry.type);
  for (auto axis = entry.children.rbegin(); axis != entry.children.rend(); ++axis) {
    const std::size_t count = (*axis)->count;
    element = &others_.emplace_back(
        DataType{DataType::Kind::kArray, element->bytes * count, element, count});
  }
  type = *element;
}

void DataTypes::describe_struct(const ptx::DebugInfo& info, const dwarf::Entry& entry,
                                DataType& type) {
  if (entry.name == "__half" || entry.name == "__nv_bfloat16") {
    type.kind = entry.name == "__half" ? DataType::Kind::kHalf : DataType::Kind::kBfloat16;
    return;
  }
  type.kind = DataType::Kind::kStruct;
  for (const dwarf::Entry* part : entry.children) {
    const bool is_member = part->tag == dwarf::Tag::kMember;
    if ((!is_member && part->tag != dwarf::Tag::kBaseClass) || part->places.empty()) continue;
    const std::size_t offset = part->places.front().offset;
    const DataType* part_type = &at(info, part->type);
    if (part->bits > 0) {
      DataType& field = others_.emplace_back(*part_type);
      field.field_bits = part->bits;
      field.field_shift = CHAR_BIT * part->bytes - part->bits_above - part->bits;
      part_type = &field;
    }
    // nvcc writes a base class as a member whose name starts with __b_.
    if (is_member && !part->name.empty() && !part->name.starts_with("__b_")) {
      type.members.push_back({std::string(part->name), offset, part_type});
      continue;
    }
    for (const DataType::Member& inner : part_type->members)
      type.members.push_back({inner.name, offset + inner.offset, inner.type});
  }
}

}  // namespace course::sim::inspect
