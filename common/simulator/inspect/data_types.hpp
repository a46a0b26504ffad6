#pragma once

// This file reads the types of the source's variables from the debug information, as far as they
// are needed to print a value.

#include <deque>

#include "common/simulator/ptx/debug_info.hpp"

namespace course::sim::inspect {

struct DataType {
  enum class Kind : std::uint8_t {
    kUnknown,
    kSigned,  // An enumeration is kSigned or kUnsigned.
    kUnsigned,
    kChar,
    kBool,
    kFloat,  // A double is of this kind too.
    kHalf,
    kBfloat16,
    kPointer,
    kReference,
    kArray,
    kStruct,
  };

  struct Member {
    std::string name;
    std::size_t offset;
    const DataType* type;
  };

  Kind kind = Kind::kUnknown;
  std::size_t bytes = 0;
  const DataType* element = nullptr;  // A pointer points to this type, and an array is made of it.
  std::size_t count = 0;  // An array has this many elements. An `extern __shared__` array has 0.
  std::vector<Member> members = {};  // The members of base classes are included.
  std::map<std::int64_t, std::string> enumerators = {};
  std::size_t field_bits = 0, field_shift = 0;  // A bit field has only some of its bytes' bits.

  bool is_integer() const { return Kind::kSigned <= kind && kind <= Kind::kBool; }
  const Member* member(std::string_view name) const;  // This gives null for an unknown name.
};

// These types are for values that the debug information does not describe.
const DataType& bool_type();
const DataType& long_type();
const DataType& uint3_type();

class DataTypes {
 public:
  // `position` is where the type's entry lies in the debug information. The result lives as long as
  // this object.
  const DataType& at(const ptx::DebugInfo& info, std::size_t position);

 private:
  void describe_array(const ptx::DebugInfo& info, const ptx::dwarf::Entry& entry, DataType& type);
  void describe_struct(const ptx::DebugInfo& info, const ptx::dwarf::Entry& entry, DataType& type);

  std::map<const ptx::dwarf::Entry*, DataType> of_entries_;
  std::deque<DataType> others_;  // These are the types of arrays' rows and of bit fields.
};

}  // namespace course::sim::inspect
