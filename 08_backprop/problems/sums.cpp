#include "08_backprop/problems/sums.hpp"

namespace course {

// None is 0, so none can be left out unnoticed.
static void with_quarters(Bytes& input, std::uint64_t seed) {
  random_values<float>(input, seed);
  for (float& value : input.as<float>())
    value = std::copysign(1 + std::floor(8 * std::abs(value)), value) / 4;
}

Call Sums::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(x.input<float>(0), x.result<float>(), x.shape[0]);
  };
}

Call Sums::bind_columns(std::function<OfColumns> function) {
  return [function = std::move(function)](const Operands& x) {
    function(x.input<float>(0), x.result<float>(), x.shape[0], x.shape[1]);
  };
}

Extents Sums::extents(const Shape& shape) const {
  return {{array_of<float>(std::uint64_t{1} * shape[0] * cols(shape), with_quarters)},
          array_of<float>(cols(shape))};
}

std::vector<Shape> Sums::ragged_shapes() const {
  if (!of_columns_) return {{1}, {2}, {31}, {33}, {255}, {256}, {257}, {1025}, {5003}, {70'001}};
  return {{1, 1},    {2, 3},   {5, 10},   {33, 1},    {1, 33},
          {257, 16}, {64, 32}, {9, 1025}, {1031, 37}, {9001, 3}};
}

Sums::ArrayShapes Sums::array_shapes(const Shape& shape) const {
  if (!of_columns_) return Formula::array_shapes(shape);
  const ArrayShape::Axis rows{"row", shape[0]}, columns{"col", shape[1]};
  return {{{"in", {rows, columns}}}, {"sums", {columns}}};
}

Sums::Expected Sums::expect(const Operands& x, int index, float result) const {
  double sum = 0;
  for (std::int64_t row = 0; row < x.shape[0]; ++row)
    sum += x.input<float>(0)[row * cols(x.shape) + index];
  return {
      sum, 0,
      std::isnan(result) ? "it was added to before it was set, or something unset was added" : ""};
}

}  // namespace course
