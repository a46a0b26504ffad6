#pragma once

// The types of the source's variables, as far as they are needed to print a value.

#include <deque>

#include "common/simulator/ptx/debug_info.hpp"

namespace course::sim::inspect {

struct DataType {
  enum class Kind : std::uint8_t {
    kUnknown,
    kSigned,  // An enumeration is of this kind, or of the next.
    kUnsigned,
    kChar,
    kBool,
    kFloat,  // Or a double.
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
  const DataType* element = nullptr;  // What a pointer points to, or what an array is made of.
  std::size_t count = 0;              // An `extern __shared__` array has 0.
  std::vector<Member> members = {};   // Those of its base classes are among them.
  std::map<std::int64_t, std::string> enumerators = {};
  std::size_t field_bits = 0, field_shift = 0;  // A bit field has only some of its bytes' bits.

  bool is_integer() const { return Kind::kSigned <= kind && kind <= Kind::kBool; }
  const Member* member(std::string_view name) const;  // Null if there is none.
};

// These serve for values of which the debug information says nothing.
const DataType& bool_type();
const DataType& long_type();
const DataType& uint3_type();

class DataTypes {
 public:
  // `position` is that of the type's entry. The result lasts as long as this object.
  const DataType& at(const ptx::DebugInfo& info, std::size_t position);

 private:
  void describe_array(const ptx::DebugInfo& info, const ptx::dwarf::Entry& entry, DataType& type);
  void describe_struct(const ptx::DebugInfo& info, const ptx::dwarf::Entry& entry, DataType& type);

  std::map<const ptx::dwarf::Entry*, DataType> of_entries_;
  std::deque<DataType> others_;  // The rows of arrays, and bit fields.
};

}  // namespace course::sim::inspect
