#pragma once

// A check describes its arrays with these, to cut excerpts from them.

#include <functional>
#include <map>
#include <type_traits>

#include "common/harness/excerpt.hpp"

namespace course {

// A place along each named axis. Axes of several arrays that have one name go together, as the rows
// of A and of C do in a product.
using Coordinates = std::map<std::string, std::int64_t>;

struct ArrayShape {
  struct Axis {
    std::string name;
    std::int64_t size;
  };

  std::string name;
  std::vector<Axis> axes;  // They are in the order of memory, and the last changes fastest.
  // The last two axes are printed as rows and columns. With this, the two before the last are.
  bool has_channels_last = false;

  Coordinates coordinates_of(std::int64_t index) const;
};

using ToNumber = double (*)(const void* element);

// It is null for a type that is no number.
template <class T>
constexpr ToNumber to_number() {
  if constexpr (std::is_arithmetic_v<T>) {
    return [](const void* element) { return static_cast<double>(*static_cast<const T*>(element)); };
  } else if constexpr (std::is_constructible_v<float, const T&>) {  // BF16 is such a type.
    return [](const void* element) -> double {
      return static_cast<float>(*static_cast<const T*>(element));
    };
  } else {
    return nullptr;
  }
}

// The elements of an array of any type.
struct Elements {
  template <class T>
  Elements(const T* data)  // NOLINT(google-explicit-constructor)
      : Elements(data, sizeof(T), to_number<T>()) {}
  Elements(const void* data, std::size_t bytes, ToNumber as_number)
      : data(static_cast<const std::byte*>(data)), bytes(bytes), as_number(as_number) {}

  const std::byte* address(std::int64_t index) const { return data + index * bytes; }
  Excerpt::Cell cell(std::int64_t index) const;

  const std::byte* data;
  std::size_t bytes;
  ToNumber as_number;
};

// An axis that `focus` does not name is shown from its start.
Excerpt excerpt_of(const ArrayShape& shape, const Elements& elements, const Coordinates& focus);

// What one entry of an output should be, and whether the step's is near enough to that.
struct ExpectedEntry {
  Excerpt::Cell cell;
  bool is_met;
};

// Shows an output round its entry `wrong`. The caller adds the inputs.
WrongOutput compare_round(const ArrayShape& shape, const Elements& output, std::int64_t wrong,
                          const std::function<ExpectedEntry(std::int64_t index)>& expect);

}  // namespace course
