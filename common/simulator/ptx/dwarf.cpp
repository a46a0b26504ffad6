#include "common/simulator/ptx/dwarf.hpp"

#include <cstring>

namespace course::sim::ptx::dwarf {
namespace {

enum Attribute : std::uint16_t {
  kLocation = 0x02,
  kName = 0x03,
  kByteSize = 0x0B,
  kBitOffset = 0x0C,
  kBitSize = 0x0D,
  kLowAddress = 0x11,
  kHighAddress = 0x12,
  kConstantValue = 0x1C,
  kUpperBound = 0x2F,
  kAbstractOrigin = 0x31,
  kCount = 0x37,
  kMemberLocation = 0x38,
  kFile = 0x3A,
  kLine = 0x3B,
  kEncoding = 0x3E,
  kSpecification = 0x47,
  kType = 0x49,
  kCallFile = 0x58,
  kCallLine = 0x59,
};

// This says how an attribute's value is stored.
enum Form : std::uint8_t {
  kAddress = 0x01,
  kBlock2 = 0x03,
  kBlock4 = 0x04,
  kData2 = 0x05,
  kData4 = 0x06,
  kData8 = 0x07,
  kString = 0x08,
  kBlock = 0x09,
  kBlock1 = 0x0A,
  kData1 = 0x0B,
  kFlag = 0x0C,
  kSigned = 0x0D,
  kStringOffset = 0x0E,
  kUnsigned = 0x0F,
  kReferenceAddress = 0x10,
  kReference4 = 0x13,
  kSectionOffset = 0x17,
  kExpression = 0x18,
  kFlagPresent = 0x19,
};

enum Operation : std::uint8_t {
  kPushAddress = 0x03,
  kPushUnsigned = 0x10,
  kPushSigned = 0x11,
  kAddConstant = 0x23,
  kRegister = 0x90,
};

struct Cursor {
  const Section& section;
  std::size_t position = 0;

  bool at_end() const { return position >= section.bytes.size(); }

  std::uint64_t fixed(int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes && !at_end(); ++i)
      value |= std::uint64_t{section.bytes[position++]} << 8 * i;
    return value;
  }

  // LEB128 has seven bits in each byte. The eighth says that more follow.
  std::uint64_t leb128() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const std::uint64_t byte = fixed(1);
      if (shift < 64) value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

  // The highest of the bits that were read is the sign.
  std::uint64_t signed_leb128() {
    const std::size_t start = position;
    const std::uint64_t value = leb128();
    const std::size_t bits = 7 * (position - start);
    const bool is_negative = bits > 0 && bits < 64 && value >> (bits - 1);
    return is_negative ? value | ~std::uint64_t{0} << bits : value;
  }

  std::string_view string() {
    const char* start = reinterpret_cast<const char*>(section.bytes.data()) + position;
    const std::string_view text(start, strnlen(start, section.bytes.size() - position));
    position += text.size() + 1;
    return text;
  }
};

struct Abbreviation {
  Tag tag;
  bool has_children;
  std::vector<std::pair<Attribute, Form>> attributes = {};
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(const Section& section) {
  std::map<std::uint64_t, Abbreviation> all;
  Cursor cursor{section};
  while (const std::uint64_t number = cursor.leb128()) {
    Abbreviation& one = all[number] = {static_cast<Tag>(cursor.leb128()), cursor.fixed(1) != 0};
    while (const std::uint64_t attribute = cursor.leb128())
      one.attributes.emplace_back(Attribute(attribute), Form(cursor.leb128()));
    cursor.leb128();
  }
  return all;
}

Place read_place(Cursor cursor, std::size_t bytes) {
  Place place;
  for (const std::size_t end = cursor.position + bytes; cursor.position < end;) {
    const std::uint64_t operation = cursor.fixed(1);
    if (operation == kPushAddress && cursor.section.names.contains(cursor.position)) {
      place.symbol = cursor.section.names.at(cursor.position);
      cursor.fixed(8);
    } else if (operation == kAddConstant) {
      place.offset += cursor.leb128();
    } else if (operation == kPushUnsigned || operation == kPushSigned) {
      place.constant = operation == kPushSigned ? cursor.signed_leb128() : cursor.leb128();
    } else if (operation == kRegister) {  // nvcc spells the register's name in its number's bytes.
      for (std::uint64_t letters = cursor.leb128(); letters; letters >>= 8)
        place.in_register.insert(0, 1, static_cast<char>(letters));
    } else {
      break;
    }
  }
  return place;
}

// A variable that moves from register to register has a list: two labels, then a place, and so on.
std::vector<Place> read_places(Cursor cursor) {
  std::vector<Place> places;
  while (cursor.section.names.contains(cursor.position)) {
    const auto first_label = cursor.section.names.find(cursor.position);
    const auto last_label = cursor.section.names.find(cursor.position + sizeof(std::uint64_t));
    cursor.position += 2 * sizeof(std::uint64_t);
    const std::size_t bytes = cursor.fixed(2);
    Place& place = places.emplace_back(read_place(cursor, bytes));
    place.first_label = first_label->second;
    if (last_label != cursor.section.names.end()) place.last_label = last_label->second;
    cursor.position += bytes;
  }
  return places;
}

// For a block, this is its length.
std::uint64_t read_number(Cursor& cursor, Form form) {
  switch (form) {
    case kFlagPresent:
      return 1;
    case kData1:
    case kFlag:
    case kBlock1:
      return cursor.fixed(1);
    case kData2:
    case kBlock2:
      return cursor.fixed(2);
    case kData4:
    case kBlock4:
    case kStringOffset:
    case kReference4:
    case kSectionOffset:
      return cursor.fixed(4);
    case kData8:
    case kAddress:
    case kReferenceAddress:
      return cursor.fixed(8);
    case kSigned:
      return cursor.signed_leb128();
    case kUnsigned:
    case kBlock:
    case kExpression:
      return cursor.leb128();
    default:
      throw Unsupported("debug information of form " + std::to_string(form));
  }
}

void read_attribute(Cursor& cursor, Attribute attribute, Form form, const Section& lists,
                    Entry& entry) {
  if (form == kString) {
    const std::string_view text = cursor.string();
    if (attribute == kName) entry.name = text;
    return;
  }
  if (const auto label = cursor.section.names.find(cursor.position);
      label != cursor.section.names.end()) {
    if (attribute == kLowAddress) entry.first_label = label->second;
    if (attribute == kHighAddress) entry.last_label = label->second;
  }
  const std::uint64_t value = read_number(cursor, form);
  if (form == kBlock || form == kBlock1 || form == kBlock2 || form == kBlock4 ||
      form == kExpression) {
    if (attribute == kLocation || attribute == kMemberLocation)
      entry.places = {read_place(cursor, value)};
    if (attribute == kConstantValue && value <= sizeof(std::uint64_t))
      entry.constant = Cursor(cursor).fixed(static_cast<int>(value));
    cursor.position += value;
    return;
  }
  if (attribute == kLocation) entry.places = read_places({lists, value});
  if (attribute == kMemberLocation) entry.places = {{.offset = value}};
  if (attribute == kByteSize) entry.bytes = value;
  if (attribute == kBitSize) entry.bits = value;
  if (attribute == kBitOffset) entry.bits_above = value;
  if (attribute == kEncoding) entry.encoding = static_cast<Encoding>(value);
  if (attribute == kConstantValue) entry.constant = value;
  if (attribute == kCount) entry.count = value;
  if (attribute == kUpperBound) entry.count = value + 1;
  if (attribute == kAbstractOrigin || attribute == kSpecification) entry.origin = value;
  if (attribute == kType) entry.type = value;
  if (attribute == kFile || attribute == kCallFile) entry.file = static_cast<int>(value);
  if (attribute == kLine || attribute == kCallLine) entry.line = static_cast<int>(value);
}

Section section_of(const Unit& unit, std::string_view name) {
  return unit.sections.contains(name) ? parse_section(unit.sections.at(name)) : Section{};
}

}  // namespace

Tree::Tree(const Unit& unit) : information_(section_of(unit, "debug_info")) {
  constexpr std::size_t kHeaderBytes = 11;
  const auto abbreviations = read_abbreviations(section_of(unit, "debug_abbrev"));
  const Section lists = section_of(unit, "debug_loc");
  std::vector<Entry*> parents;
  for (Cursor cursor{information_, kHeaderBytes}; !cursor.at_end();) {
    const std::size_t position = cursor.position;
    const auto abbreviation = abbreviations.find(cursor.leb128());
    if (abbreviation == abbreviations.end()) {  // A zero ends a list of children.
      if (parents.empty()) return;
      parents.pop_back();
      continue;
    }
    Entry& entry = entries_.emplace_hint(entries_.end(), position, Entry{})->second;
    entry.tag = abbreviation->second.tag;
    for (const auto& [attribute, form] : abbreviation->second.attributes)
      read_attribute(cursor, attribute, form, lists, entry);
    if (!parents.empty()) parents.back()->children.push_back(&entry);
    if (abbreviation->second.has_children) parents.push_back(&entry);
  }
}

const Entry* Tree::at(std::size_t position) const {
  const auto found = entries_.find(position);
  return found == entries_.end() ? nullptr : &found->second;
}

}  // namespace course::sim::ptx::dwarf
