#pragma once

// A kind of work, such as multiplying matrices: all that the runner needs to know to make inputs,
// judge a result and turn a time into a rate.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/harness/accuracy.hpp"
#include "common/harness/array_shape.hpp"
#include "common/harness/random.hpp"
#include "common/harness/verdict.hpp"
#include "common/support/bytes.hpp"
#include "common/support/error.hpp"

namespace course {

using Shape = std::vector<int>;

std::string to_string(const Shape& shape);  // "2x3x5"
inline Shape cube(int side) { return {side, side, side}; }

class Problem;

// What a step is called with. The pointers are the host's or the device's, as the step needs.
struct Operands {
  Shape shape;
  std::vector<const void*> inputs;
  void* output;
  const Problem* problem = nullptr;
  void* workspace = nullptr;  // As much as the step asked for.
  std::size_t workspace_bytes = 0;
  Arithmetic arithmetic = Arithmetic::kFp32;  // The step's, for the check.
  Coverage coverage = Coverage::kSample;

  template <class T>
  const T* input(std::size_t index) const {
    return static_cast<const T*>(inputs.at(index));
  }
  template <class T>
  T* result() const {
    return static_cast<T*>(output);
  }
};

using Call = std::function<void(const Operands&)>;

// The length and the element type of one operand.
struct Extent {
  using Fill = void (*)(Bytes& input, std::uint64_t seed);

  std::uint64_t count;
  int element_bytes;
  Fill fill;                     // Gives an input its values.
  ToNumber as_number = nullptr;  // Without it, an element is shown as bytes.

  std::uint64_t bytes() const { return count * element_bytes; }
  Elements elements(const void* data) const {
    return {data, static_cast<std::size_t>(element_bytes), as_number};
  }
};

template <class T>
Extent array_of(std::uint64_t count, Extent::Fill fill = random_values<T>) {
  return {count, sizeof(T), fill, to_number<T>()};
}

struct Extents {
  std::vector<Extent> inputs;
  Extent output;

  double bytes() const;  // Of them all. As a double, it cannot wrap around.
};

class Problem {
 public:
  virtual ~Problem() = default;

  virtual std::string_view size_syntax() const = 0;  // "MxNxK"
  virtual std::string_view rate_unit() const = 0;    // Billions of work() a second.
  virtual Extents extents(const Shape& shape) const = 0;
  virtual double work(const Shape& shape) const = 0;

  // Sizes at which kernels tend to go wrong, smallest first. The large ones are too slow to
  // simulate.
  virtual std::vector<Shape> ragged_shapes() const = 0;
  virtual std::vector<Shape> large_ragged_shapes() const = 0;

  virtual Verdict check(const Operands& on_host) const = 0;

  // Whether the output starts as a copy of the last input, and not as poison.
  virtual bool updates_output() const { return false; }

  // Whether the check looks at the workspace too.
  virtual bool checks_workspace() const { return false; }

  // Whether the GPU's L2 cache is overwritten before each timed run.
  virtual bool is_timed_from_cold() const { return false; }

  // Whether only a step with Limits::dilation can take the shape.
  virtual bool is_dilated(const Shape& /*shape*/) const { return false; }

  // What a function is called with, but for its arrays: "m = 2, n = 3, k = 5".
  virtual std::string name_arguments(const Shape& shape) const {
    return name_sides(size_syntax(), shape);
  }

  // What tells this problem from others of its kind, such as "with 3-byte pixels".
  virtual std::string variant() const { return {}; }

  // Reads "N", which sets every side, or all the sides as in size_syntax(). Throws InputError.
  virtual Shape parse_size(std::string_view text) const;
  virtual std::string name_of(const Shape& shape) const { return to_string(shape); }

 protected:
  // The numbers in "2x3x5", however many. Throws InputError.
  Shape parse_sides(std::string_view text) const;
  static std::string name_sides(std::string_view syntax, const Shape& shape);
  InputError refusal(std::string_view text, std::string_view cause) const;
};

}  // namespace course

// The Call for the function of this name in steps/, so that a step needs no header.
#define COURSE_STEP(Problem, function) \
  Problem::bind([] {                   \
    extern Problem::Function function; \
    return &function;                  \
  }())
