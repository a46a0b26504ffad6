#pragma once

// This file reads the values that one thread sees, and turns them into text. Reading changes
// nothing, and the checks do not see it.

#include "common/simulator/checks/phrases.hpp"
#include "common/simulator/inspect/instrumented_program.hpp"

namespace course::sim::inspect {

inline constexpr std::string_view kNotSet = "?";

struct Value {
  struct InMemory {
    Address address;
  };
  using Bytes = std::vector<std::byte>;
  struct Words {  // Words stand in place of a value, and say for example that it is not set.
    std::string text;
  };

  const DataType* type;
  std::variant<InMemory, Bytes, Words> content;

  static Value of_bits(const DataType& type, std::uint64_t bits);
  Value part(const DataType& part_type, std::ptrdiff_t offset) const;
};

// A NamedPlace is an element of an array, with the name that the kernel uses for the array.
struct NamedPlace {
  std::string array;
  Layout layout;
  std::ptrdiff_t offset;
};

NamedPlace name_place(const Arrays& arrays, const Region& region, std::ptrdiff_t offset);

class ThreadView {
 public:
  ThreadView(const InstrumentedProgram& program, ptx::Block& block, const Arrays& arrays,
             WarpFrame frame, int lane)
      : program_(program), block_(block), arrays_(arrays), frame_(frame), lane_(lane) {}

  Value value_of(const Variable& variable) const;
  std::optional<Value> built_in(std::string_view name) const;  // This gives threadIdx and the like.

  // This function fetches a number or a pointer from memory. The result has Bytes, or else Words
  // that say why it has none.
  Value load(const Value& value) const;
  Value pointee(const Value& pointer, std::int64_t index = 0) const;
  Value through_reference(const Value& value) const;

  // For an array or a struct, the text has at most `most_numbers` numbers.
  std::string text_of(const Value& value, int most_numbers) const;

  // This function appends those bytes of memory to `raw`, and then a flag for each element that
  // says whether it is set.
  void append_raw(Address address, std::size_t bytes, std::size_t element_bytes,
                  std::string& raw) const;

 private:
  std::optional<Access> locate(Address address, std::size_t bytes) const;
  void print(const Value& value, int& numbers_left, std::string& text) const;
  std::string text_of_number(const Value& loaded) const;
  std::string text_of_pointer(Address address, const DataType& pointee) const;

  const InstrumentedProgram& program_;
  ptx::Block& block_;
  const Arrays& arrays_;
  WarpFrame frame_;
  int lane_;
};

// The value must be an integer or a pointer, and must have Bytes.
std::int64_t integer_in(const Value& loaded);

}  // namespace course::sim::inspect
