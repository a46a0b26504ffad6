#pragma once

// A Problem describes one kind of work, such as multiplying matrices. It tells the runner and the
// grader how to make inputs, how to check a result, and how to turn a time into a rate. A Step (see
// step.hpp) is one way to solve a Problem.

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

// A shape lists the numbers that make up a problem's size, such as M, N and K. Each number is a
// side.
using Shape = std::vector<int>;

std::string to_string(const Shape& shape);  // An example is "2x3x5".
inline Shape cube(int side) { return {side, side, side}; }

class Problem;

// Operands are the arguments of a step. The pointers are to host or device memory, whichever the
// step needs.
struct Operands {
  Shape shape;
  std::vector<const void*> inputs;
  void* output;
  const Problem* problem = nullptr;
  void* workspace = nullptr;  // This is the scratch memory that the step asked for.
  std::size_t workspace_bytes = 0;
  Arithmetic arithmetic = Arithmetic::kFp32;  // The check allows the errors of this arithmetic.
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

// An Extent gives the length and the element type of one array.
struct Extent {
  using Fill = void (*)(Bytes& input, std::uint64_t seed);

  std::uint64_t count;
  int element_bytes;
  Fill fill;                     // This function gives an input its values.
  ToNumber as_number = nullptr;  // If this is null, an element is shown as bytes.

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

  double bytes() const;  // The total of all arrays is a double, so it cannot overflow.
};

class Problem {
 public:
  virtual ~Problem() = default;

  virtual std::string_view size_syntax() const = 0;  // An example is "MxNxK".
  // This unit names 10⁹ of work() a second, such as "GFLOP/s".
  virtual std::string_view rate_unit() const = 0;
  virtual Extents extents(const Shape& shape) const = 0;
  virtual double work(const Shape& shape) const = 0;

  // Ragged shapes are sizes at which kernels often go wrong, such as those that do not fill whole
  // tiles. Both lists start with the smallest. The large ones are too slow to simulate.
  virtual std::vector<Shape> ragged_shapes() const = 0;
  virtual std::vector<Shape> large_ragged_shapes() const = 0;

  virtual Verdict check(const Operands& on_host) const = 0;

  // If this is true, the output starts as a copy of the last input, and not as kPoison.
  virtual bool updates_output() const { return false; }

  // If this is true, check() also reads the workspace.
  virtual bool checks_workspace() const { return false; }

  // If this is true, the GPU's L2 cache is overwritten before each timed run.
  virtual bool is_timed_from_cold() const { return false; }

  // If this is true, only a step with Limits::dilation can take the shape.
  virtual bool is_dilated(const Shape& /*shape*/) const { return false; }

  // This function lists a step's arguments, apart from the arrays: "m = 2, n = 3, k = 5".
  virtual std::string name_arguments(const Shape& shape) const {
    return name_sides(size_syntax(), shape);
  }

  // The variant tells this problem from others of its class. An example is "with 3-byte pixels".
  virtual std::string variant() const { return {}; }

  // parse_size() reads all the sides, as in size_syntax(), or one number for every side. It throws
  // InputError.
  virtual Shape parse_size(std::string_view text) const;
  virtual std::string name_of(const Shape& shape) const { return to_string(shape); }

 protected:
  // parse_sides() reads any count of numbers, as in "2x3x5". It throws InputError.
  Shape parse_sides(std::string_view text) const;
  static std::string name_sides(std::string_view syntax, const Shape& shape);
  // This function makes the error for a size that cannot be used.
  InputError refusal(std::string_view text, std::string_view cause) const;
};

}  // namespace course

// This macro makes the Call for a function in steps/. It declares the function itself, so a step
// needs no header.
#define COURSE_STEP(Problem, function) \
  Problem::bind([] {                   \
    extern Problem::Function function; \
    return &function;                  \
  }())
