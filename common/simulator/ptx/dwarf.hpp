#pragma once

// This file has the tree of entries in DWARF, the format of the debug information that nvcc -G
// writes into PTX.

#include "common/simulator/ptx/syntax.hpp"

namespace course::sim::ptx::dwarf {

// The numbers are the standard's.
enum class Tag : std::uint16_t {
  kNone = 0x00,
  kArray = 0x01,
  kClass = 0x02,
  kEnumeration = 0x04,
  kParameter = 0x05,
  kLexicalBlock = 0x0B,
  kMember = 0x0D,
  kPointer = 0x0F,
  kReference = 0x10,
  kStruct = 0x13,
  kUnion = 0x17,
  kBaseClass = 0x1C,
  kInlinedCall = 0x1D,
  kPointerToMember = 0x1F,
  kAxis = 0x21,
  kBaseType = 0x24,
  kEnumerator = 0x28,
  kFunction = 0x2E,
  kVariable = 0x34,
  kRvalueReference = 0x42,
};

// This says how the bits of a base type are to be read.
enum class Encoding : std::uint8_t {
  kNone = 0x00,
  kBool = 0x02,
  kFloat = 0x04,
  kSigned = 0x05,
  kSignedChar = 0x06,
};

// A variable is in a register, or so many bytes past a symbol.
struct Place {
  std::string in_register = {};
  std::string_view symbol = {};
  std::size_t offset = 0;
  // If these are set, it is there only between them.
  std::string_view first_label = {}, last_label = {};
  std::optional<std::uint64_t> constant = {};  // It may be nowhere, and have this value.
};

struct Entry {
  Tag tag = Tag::kNone;
  std::string_view name;
  std::string_view first_label, last_label;  // A function and an inlined call have these.
  std::size_t type = 0;                      // The entry of its type is here.
  std::size_t origin = 0;                    // An entry that says more about this one is here.
  std::size_t bytes = 0, count = 0;          // The second is an axis's length.
  int file = 0, line = 0;                    // These place its declaration, or an inlined call.
  Encoding encoding = Encoding::kNone;
  std::size_t bits = 0, bits_above = 0;  // These place a bit field within its `bytes`.
  std::optional<std::uint64_t> constant;
  std::vector<Place> places;
  std::vector<const Entry*> children;
};

class Tree {
 public:
  explicit Tree(const Unit& unit);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  const std::map<std::size_t, Entry>& entries() const { return entries_; }
  const Entry* at(std::size_t position) const;  // It is null if there is none.

 private:
  Section information_;  // The names point into it.
  std::map<std::size_t, Entry> entries_;
};

}  // namespace course::sim::ptx::dwarf
