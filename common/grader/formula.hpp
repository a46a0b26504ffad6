#pragma once

// This file is the short way to write the problem of a new kind. Derive from Formula if each entry
// of the output can be computed by a formula, and write that formula in expect().
// docs/instructors.md has an example.

#include <cmath>
#include <limits>
#include <sstream>

#include "common/harness/accuracy.hpp"
#include "common/harness/mistakes.hpp"
#include "common/harness/problem.hpp"

namespace course {

template <class Output>
class Formula : public Problem {
 public:
  std::string_view rate_unit() const override { return "GB/s"; }
  double work(const Shape& shape) const override { return extents(shape).bytes(); }
  std::vector<Shape> large_ragged_shapes() const override { return {}; }

  Verdict check(const Operands& x) const override {
    const auto count = static_cast<int>(extents(x.shape).output.count);
    for (int index = 0; index < count; ++index) {
      const Output& result = x.result<Output>()[index];
      auto [value, allowed, advice] = expect(x, index, result);
      if (std::abs(result - value) <= allowed) continue;
      if (is_unwritten(&result, sizeof result))
        advice = "it was not written, or was added to before it was set";
      std::ostringstream complaint;
      complaint.precision(std::numeric_limits<Output>::digits10 + 1);
      complaint << "entry " << index << " of the output is " << +result << ", but should be "
                << value;
      Verdict verdict{complaint.str(), 1};
      if (!advice.empty()) verdict.likely_causes = {advice};
      verdict.wrong_output = show_wrong_entry(x, index);
      return verdict;
    }
    return {};
  }

 protected:
  struct Expected {
    double value, tolerance = 0;
    std::string advice = {};  // If the result shows a known mistake, this text explains it.
  };
  // expect() returns the right value of entry `index` of the output, and the error that is allowed.
  // `result` is the value that the answer gave.
  virtual Expected expect(const Operands& x, int index, Output result) const = 0;

  // These tell how the arrays are printed when an entry is wrong. By default, each is a vector that
  // has the name of its parameter.
  struct ArrayShapes {
    std::vector<ArrayShape> inputs;
    ArrayShape output;
  };
  virtual ArrayShapes array_shapes(const Shape& shape) const {
    const Extents all = extents(shape);
    const auto vector = [&](const Extent& extent) {
      const char* axis = extent.count == all.output.count ? "as the output" : "another";
      return ArrayShape{"", {{axis, static_cast<std::int64_t>(extent.count)}}};
    };
    ArrayShapes shapes{{}, vector(all.output)};
    for (const Extent& input : all.inputs) shapes.inputs.push_back(vector(input));
    return shapes;
  }

  // focus_for() returns the coordinates around which the inputs are printed when `entry` is wrong.
  // Override this function if an input has an axis that the output lacks.
  virtual Coordinates focus_for(const Shape& /*shape*/, Coordinates entry) const { return entry; }

 private:
  WrongOutput show_wrong_entry(const Operands& x, int wrong) const {
    const ArrayShapes shapes = array_shapes(x.shape);
    const Output* results = x.result<Output>();
    WrongOutput shown = compare_round(shapes.output, results, wrong, [&](std::int64_t index) {
      const Expected expected = expect(x, static_cast<int>(index), results[index]);
      return ExpectedEntry{{expected.value},
                           std::abs(results[index] - expected.value) <= expected.tolerance};
    });
    const Coordinates focus = focus_for(x.shape, shapes.output.coordinates_of(wrong));
    const std::vector<Extent> inputs = extents(x.shape).inputs;
    for (std::size_t i = 0; i < shapes.inputs.size(); ++i)
      shown.inputs.push_back(
          excerpt_of(shapes.inputs[i], inputs.at(i).elements(x.inputs.at(i)), focus));
    return shown;
  }
};

}  // namespace course
