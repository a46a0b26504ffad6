// This file fetches a variable's value from wherever it is stored, and prints numbers, pointers,
// arrays and structs.

#include "common/simulator/inspect/values.hpp"

#include <fmt/format.h>

#include <climits>
#include <cstring>

#include "common/simulator/ptx/instructions/narrow_floats.hpp"

namespace course::sim::inspect {
namespace {

Value::Bytes copy_of_bytes(const void* first, std::size_t count) {
  const auto* bytes = static_cast<const std::byte*>(first);
  return {bytes, bytes + count};
}

Value not_set(const DataType& type) { return {&type, Value::Words{std::string(kNotSet)}}; }

std::string text_of_integer(const DataType& type, std::int64_t number) {
  if (type.enumerators.contains(number)) return type.enumerators.at(number);
  if (type.kind == DataType::Kind::kBool) return number ? "true" : "false";
  if (type.kind == DataType::Kind::kChar && ' ' <= number && number <= '~')
    return fmt::format("{} '{}'", number, static_cast<char>(number));
  if (type.kind == DataType::Kind::kUnsigned) return std::to_string(std::uint64_t(number));
  return std::to_string(number);
}

}  // namespace

Value Value::of_bits(const DataType& type, std::uint64_t bits) {
  return {&type, copy_of_bytes(&bits, sizeof bits)};
}

Value Value::part(const DataType& part_type, std::ptrdiff_t offset) const {
  if (const auto* place = std::get_if<InMemory>(&content))
    return {&part_type, InMemory{place->address + offset}};
  const auto* bytes = std::get_if<Bytes>(&content);
  if (!bytes) return {&part_type, content};
  if (offset < 0 || offset + part_type.bytes > bytes->size())
    return {&part_type, Words{"out of bounds"}};
  return {&part_type, copy_of_bytes(bytes->data() + offset, part_type.bytes)};
}

// The bits of the number are moved to the top, so that the shift back extends its sign.
std::int64_t integer_in(const Value& loaded) {
  constexpr std::size_t kAllBits = 64;
  const DataType& type = *loaded.type;
  const auto& bytes = std::get<Value::Bytes>(loaded.content);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min(sizeof bits, bytes.size()));
  const std::size_t unused = kAllBits - (type.field_bits ? type.field_bits : CHAR_BIT * type.bytes);
  bits = bits >> type.field_shift << unused;
  const bool has_sign = type.kind == DataType::Kind::kSigned || type.kind == DataType::Kind::kChar;
  return has_sign ? static_cast<std::int64_t>(bits) >> unused
                  : static_cast<std::int64_t>(bits >> unused);
}

// Several arguments may point into one allocation. The nearest argument before the place gives the
// name.
NamedPlace name_place(const Arrays& arrays, const Region& region, std::ptrdiff_t offset) {
  const PointerArgument* nearest = arrays.argument_for(region);
  if (!nearest) {
    const bool is_frame = region.kind == MemoryKind::kLocal && !region.is_variable();
    return {is_frame ? "(local memory)" : arrays.named(region).name, region.layout, offset};
  }
  const Address address = region.start + offset;
  const auto remoteness = [&](const PointerArgument& argument) {
    const bool is_later = argument.address > address;
    return std::pair(is_later, is_later ? argument.address - address : address - argument.address);
  };
  for (const PointerArgument& argument : arrays.pointers()) {
    if (region.contains(argument.address) && remoteness(argument) < remoteness(*nearest))
      nearest = &argument;
  }
  return {nearest->parameter_name.empty() ? nearest->name : nearest->parameter_name,
          nearest->layout, static_cast<std::ptrdiff_t>(address - nearest->address)};
}

Value ThreadView::value_of(const Variable& variable) const {
  const DataType& type = *variable.type;
  if (const auto* constant = std::get_if<Variable::Constant>(&variable.home))
    return Value::of_bits(type, constant->bits);
  if (const auto* place = std::get_if<Variable::AtAddress>(&variable.home))
    return {&type, Value::InMemory{place->address}};
  if (const auto* parameter = std::get_if<Variable::KernelParameter>(&variable.home))
    return {&type, copy_of_bytes(parameter->bytes, type.bytes)};
  if (std::holds_alternative<Variable::Lost>(variable.home)) return not_set(type);

  const KeptValue& kept = program_.kept(variable, frame_);
  if (!has_lane(kept.set_lanes, lane_)) return not_set(type);
  const bool is_in_frame = std::holds_alternative<Variable::InFrame>(variable.home);
  // A struct that a function takes by value is known by the address of its copy.
  const bool is_address = is_in_frame || type.kind == DataType::Kind::kStruct;
  return through_reference(is_address ? Value{&type, Value::InMemory{kept.bits[lane_]}}
                                      : Value::of_bits(type, kept.bits[lane_]));
}

std::optional<Value> ThreadView::built_in(std::string_view name) const {
  const LaunchShape& shape = block_.settings.shape;
  const auto triple = [](uint3 xyz) {
    return Value{&uint3_type(), copy_of_bytes(&xyz, sizeof xyz)};
  };
  if (name == "threadIdx") return triple(coordinates(frame_.warp * kLanes + lane_, shape.block));
  if (name == "blockIdx") return triple(block_at(shape, block_.id.number));
  if (name == "blockDim") return triple(shape.block);
  if (name == "gridDim") return triple(shape.grid);
  if (name == "warpSize") return Value::of_bits(long_type(), kLanes);
  return std::nullopt;
}

std::optional<Access> ThreadView::locate(Address address, std::size_t bytes) const {
  Access access{};
  access.width = static_cast<int>(bytes);
  const Addresses<Address> addresses{.bases = nullptr, .uniform_base = address};
  if (!block_.memory.locate(access, frame_.warp, addresses, kLaneBit[lane_])) return std::nullopt;
  return access;
}

// A local variable is shown as soon as any of its bytes is set.
static bool has_value(const BlockMemory& memory, const Access& access, unsigned warp, int from,
                      int bytes) {
  if (access.region->kind == MemoryKind::kLocal)
    return memory.count_set(access, warp, first_lane(access.lanes), from, bytes) > 0;
  return !memory.lanes_with_unset(access, warp, from, bytes);
}

Value ThreadView::load(const Value& value) const {
  const auto* place = std::get_if<Value::InMemory>(&value.content);
  if (!place) return value;
  const std::optional<Access> access = locate(place->address, value.type->bytes);
  if (!access) return {value.type, Value::Words{"out of bounds"}};
  if (block_.memory.may_have_unset(*access->region) &&
      !has_value(block_.memory, *access, frame_.warp, 0, access->width))
    return not_set(*value.type);
  return {value.type, copy_of_bytes(access->bytes(lane_), value.type->bytes)};
}

void ThreadView::append_raw(Address address, std::size_t bytes, std::size_t element_bytes,
                            std::string& raw) const {
  const std::optional<Access> access = locate(address, bytes);
  if (!access) return;
  raw.append(reinterpret_cast<const char*>(access->bytes(lane_)), bytes);
  const auto step = static_cast<int>(element_bytes);
  for (int from = 0; from < access->width; from += step)
    raw += has_value(block_.memory, *access, frame_.warp, from, step) ? '1' : '0';
}

Value ThreadView::pointee(const Value& pointer, std::int64_t index) const {
  const DataType& element = *pointer.type->element;
  const Value loaded = load(pointer);
  if (std::holds_alternative<Value::Words>(loaded.content)) return {&element, loaded.content};
  return {&element, Value::InMemory{integer_in(loaded) + index * element.bytes}};
}

Value ThreadView::through_reference(const Value& value) const {
  return value.type->kind == DataType::Kind::kReference ? pointee(value) : value;
}

std::string ThreadView::text_of(const Value& value, int most_numbers) const {
  std::string text;
  print(value, most_numbers, text);
  return text;
}

void ThreadView::print(const Value& value, int& numbers_left, std::string& text) const {
  const DataType& type = *value.type;
  const bool is_array = type.kind == DataType::Kind::kArray;
  if (const auto* words = std::get_if<Value::Words>(&value.content)) {
    text += words->text;
    --numbers_left;
  } else if (type.kind == DataType::Kind::kReference) {
    print(pointee(value), numbers_left, text);
  } else if (is_array || type.kind == DataType::Kind::kStruct) {
    const bool has_unknown_length = is_array && type.count == 0;
    const std::size_t count = has_unknown_length ? SIZE_MAX
                              : is_array         ? type.count
                                                 : type.members.size();
    if (count == 0) --numbers_left;
    text += '{';
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) text += ", ";
      if (numbers_left <= 0) {
        text += "...";
        break;
      }
      if (!is_array) text += type.members[i].name + '=';
      const DataType& part = is_array ? *type.element : *type.members[i].type;
      const std::size_t offset = is_array ? i * part.bytes : type.members[i].offset;
      print(value.part(part, static_cast<std::ptrdiff_t>(offset)), numbers_left, text);
    }
    text += '}';
  } else {
    text += type.kind == DataType::Kind::kUnknown ? "(of an unknown type)"
                                                  : text_of_number(load(value));
    --numbers_left;
  }
}

std::string ThreadView::text_of_number(const Value& loaded) const {
  if (const auto* words = std::get_if<Value::Words>(&loaded.content)) return words->text;
  const DataType& type = *loaded.type;
  const std::int64_t bits = integer_in(loaded);
  switch (type.kind) {
    case DataType::Kind::kPointer:
      return text_of_pointer(bits, *type.element);
    case DataType::Kind::kHalf:
      return fmt::format("{:.5g}", ptx::half_to_float(static_cast<std::uint16_t>(bits)));
    case DataType::Kind::kBfloat16:
      return fmt::format("{:.4g}", ptx::bfloat_to_float(static_cast<std::uint16_t>(bits)));
    case DataType::Kind::kFloat:
      if (type.bytes == sizeof(double)) return fmt::format("{}", std::bit_cast<double>(bits));
      return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    default:
      return text_of_integer(type, bits);
  }
}

// A pointer that has missed its array is still named after that array, because this is the usual
// bug.
std::string ThreadView::text_of_pointer(Address address, const DataType& pointee) const {
  if (address == 0) return "null";
  const std::optional<Access> inside = locate(address, 1);
  const std::optional<InvalidAccess> outside = block_.memory.check({.width = 1}, address, lane_);
  const Region* region = inside ? inside->region : outside ? outside->region : nullptr;
  if (!region) return "(in no array)";
  NamedPlace place =
      name_place(arrays_, *region,
                 inside ? static_cast<std::ptrdiff_t>(inside->first_offset) : outside->offset);

  const std::size_t axes = place.layout.strides.size();
  if (region->is_variable() && axes == 0 && place.offset == 0) return '&' + place.array;
  std::size_t step = axes > 0 ? place.layout.strides.back() : pointee.bytes;
  const bool is_at_element = step > 0 && place.offset % static_cast<std::ptrdiff_t>(step) == 0;
  if (is_at_element && axes > 1) {
    const Region named{{}, region->kind, place.layout, place.array};
    return '&' + Target{named, place.offset, 1}.element();
  }
  if (!is_at_element) {
    place.array.insert(0, region->is_variable() && axes == 0 ? "(char*)&" : "(char*)");
    step = 1;
  }
  return fmt::format("{} {} {}", place.array, place.offset < 0 ? '-' : '+',
                     std::abs(place.offset) / step);
}

}  // namespace course::sim::inspect
