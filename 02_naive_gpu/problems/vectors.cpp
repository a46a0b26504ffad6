#include "02_naive_gpu/problems/vectors.hpp"

namespace course {

constexpr int kRounds = 128;

Call VectorSum::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(x.input<float>(0), x.input<float>(1), x.result<float>(), x.shape[0]);
  };
}

Extents VectorSum::extents(const Shape& shape) const {
  const Extent vector = array_of<float>(shape[0]);
  return {{vector, vector}, vector};
}

std::vector<Shape> VectorSum::ragged_shapes() const {
  return {{1}, {2}, {33}, {256}, {257}, {5003}, {300'007}};
}

VectorSum::Expected VectorSum::expect(const Operands& x, int index, float /*result*/) const {
  return {x.input<float>(0)[index] + x.input<float>(1)[index]};  // One rounding, the same anywhere.
}

Call TwoRules::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(x.input<float>(0), x.result<float>(), x.shape[0]);
  };
}

Extents TwoRules::extents(const Shape& shape) const {
  return {{array_of<float>(shape[0])}, array_of<float>(shape[0])};
}

// A round takes 2 operations by one rule, and 4 by the other.
double TwoRules::work(const Shape& shape) const { return 3.0 * kRounds * shape[0]; }

std::vector<Shape> TwoRules::ragged_shapes() const {
  return {{1}, {2}, {3}, {33}, {65}, {256}, {513}, {1026}, {5003}};
}

TwoRules::Expected TwoRules::expect(const Operands& x, int index, float /*result*/) const {
  double value = x.input<float>(0)[index];
  for (int round = 0; round < kRounds; ++round)
    value = index % 2 == 0 ? 0.999F * value + 0.01F : value - 0.001F * value * value * value;
  return {value, kRounds * 0x1p-22};  // A round rounds twice at most, and values stay below 4.
}

}  // namespace course
