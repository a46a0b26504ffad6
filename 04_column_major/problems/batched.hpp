#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common/operations/gemm/problem.hpp"

namespace course {

// Many products of one kind, whose matrices follow one another. A shape's fourth side counts them.
template <class One>
class Batched final : public One {
 public:
  using One::One;

  std::string_view size_syntax() const override { return "MxNxKxBATCH"; }
  double work(const Shape& shape) const override { return batch_of(shape) * One::work(shape); }

  Extents extents(const Shape& shape) const override {
    // Capped far beyond any memory, so that an absurd size cannot wrap around to a small one.
    const auto repeat = [count = batch_of(shape)](Extent& extent) {
      extent.count = std::min(extent.count, UINT64_MAX / count) * count;
    };
    Extents all = One::extents(shape);
    std::ranges::for_each(all.inputs, repeat);
    repeat(all.output);
    return all;
  }

  std::vector<Shape> ragged_shapes() const override {
    return {{1, 1, 1, 1}, {2, 3, 5, 7}, {15, 17, 16, 3}, {7, 11, 131, 2}, {33, 8, 64, 2}};
  }
  std::vector<Shape> large_ragged_shapes() const override {
    return {{197, 197, 64, 37}, {200, 64, 208, 150}, {16, 16, 16, 3001}, {130, 264, 1040, 5}};
  }

  Verdict check(const Operands& x) const override {
    const Shape shape(x.shape.begin(), x.shape.begin() + 3);
    const Extents one = One::extents(shape);
    std::vector<Verdict> verdicts(batch_of(x.shape));
#pragma omp parallel for schedule(dynamic)
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
      Operands part = x;
      part.shape = shape;
      for (std::size_t input = 0; input < x.inputs.size(); ++input)
        part.inputs[input] = x.input<std::byte>(input) + i * one.inputs[input].bytes();
      part.output = x.result<std::byte>() + i * one.output.bytes();
      verdicts[i] = One::check(part);
    }

    const auto wrong = std::ranges::find_if_not(verdicts, &Verdict::correct);
    if (wrong == verdicts.end()) return *std::ranges::max_element(verdicts, {}, &Verdict::error);
    wrong->complaint.insert(0, "in product " + std::to_string(wrong - verdicts.begin()) + ", ");
    return *wrong;
  }
};

}  // namespace course
