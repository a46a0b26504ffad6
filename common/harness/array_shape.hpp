#pragma once

// A check uses these types to describe its arrays. It can then cut excerpts (see excerpt.hpp) from
// the arrays, to show the user where a result is wrong.

#include <functional>
#include <map>
#include <type_traits>

#include "common/harness/excerpt.hpp"

namespace course {

// Coordinates give an index for each axis, by the axis's name. Axes with the same name in different
// arrays share that index, as the rows of A and of C do in a product.
using Coordinates = std::map<std::string, std::int64_t>;

struct ArrayShape {
  struct Axis {
    std::string name;
    std::int64_t size;
  };

  std::string name;
  std::vector<Axis> axes;  // The axes are in memory order: the last changes fastest.
  // Normally, the last two axes are printed as rows and columns. If this flag is set, the last axis
  // is the channel, and the two axes before it are printed.
  bool has_channels_last = false;

  Coordinates coordinates_of(std::int64_t index) const;
};

using ToNumber = double (*)(const void* element);

// This function returns a converter from T to double, or null if T is not a number.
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

// Elements is a view of an array of any element type. `bytes` is the size of one element.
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

// This function cuts out the window around `focus`. If `focus` does not name an axis, the window
// starts at index 0 on that axis.
Excerpt excerpt_of(const ArrayShape& shape, const Elements& elements, const Coordinates& focus);

// An ExpectedEntry holds the right value of one entry. `is_met` is true if the step's value is near
// enough to it.
struct ExpectedEntry {
  Excerpt::Cell cell;
  bool is_met;
};

// This function makes excerpts of the expected and the actual output, around the entry with the
// index `wrong`. The caller adds the excerpts of the inputs.
WrongOutput compare_round(const ArrayShape& shape, const Elements& output, std::int64_t wrong,
                          const std::function<ExpectedEntry(std::int64_t index)>& expect);

}  // namespace course
