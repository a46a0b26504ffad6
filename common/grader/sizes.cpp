// This file derives smaller sizes from the timed size, by halving one side at a time.

#include "common/grader/sizes.hpp"

#include <algorithm>
#include <numeric>

namespace course {

// The constructor finds the shortest length of each side. That is its length in the budget's size,
// or its longest length in a small case if that is less. This lower bound protects a side that is
// not a length, such as a convolution's stride.
SizeRange::SizeRange(const Kind& kind, Shape timed)
    : problem_(*kind.problems.front()),
      timed_(std::move(timed)),
      shortest_(timed_),
      known_(problem_.ragged_shapes()) {
  std::erase_if(known_, [&](const Shape& shape) { return shape.size() != timed_.size(); });
  for (std::size_t side = 0; side < std::min(timed_.size(), kind.sizes.budget.size()); ++side) {
    int longest_ragged = 1;
    for (const Shape& shape : known_) longest_ragged = std::max(longest_ragged, shape[side]);
    shortest_[side] = std::min({timed_[side], kind.sizes.budget[side], longest_ragged});
  }
  known_.push_back(timed_);
}

bool SizeRange::are_always_equal(std::size_t side, std::size_t other) const {
  return std::ranges::all_of(known_,
                             [&](const Shape& shape) { return shape[side] == shape[other]; });
}

int SizeRange::common_factor(std::size_t side) const {
  int factor = 0;
  for (const Shape& shape : known_) factor = std::gcd(factor, shape[side]);
  return std::max(factor, 1);
}

// with_side() returns the shape with one side changed, or nothing if the problem has no such size.
// A kind may promise square matrices or multiples of 4, and the new shape keeps those promises.
std::optional<Shape> SizeRange::with_side(Shape shape, std::size_t side, int length) const {
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (are_always_equal(side, other)) shape[other] = length - length % common_factor(side);
  }
  try {
    if (problem_.parse_size(to_string(shape)) == shape) return shape;
  } catch (const InputError&) {
  }
  return std::nullopt;
}

// The side that is halved is the one that is furthest from its shortest.
std::optional<Shape> SizeRange::halved(const Shape& shape) const {
  std::optional<Shape> best;
  double furthest = 0;
  for (std::size_t side = 0; side < shape.size(); ++side) {
    const double distance = 1.0 * shape[side] / std::max(1, shortest_[side]);
    if (distance < 2 || distance <= furthest) continue;
    const std::optional<Shape> half = with_side(shape, side, shape[side] / 2);
    if (!half || problem_.work(*half) >= problem_.work(shape)) continue;
    best = half;
    furthest = distance;
  }
  return best;
}

std::vector<Shape> SizeRange::rising() const {
  std::vector<Shape> shapes;
  for (std::optional<Shape> shape = timed_; shape; shape = halved(*shape)) shapes.push_back(*shape);
  std::ranges::reverse(shapes);
  return shapes;
}

std::vector<Shape> SizeRange::with_one_long_side(const Shape& checked) const {
  const Shape smallest = rising().front();
  std::vector<Shape> shapes;
  for (std::size_t side = 0; side < timed_.size(); ++side) {
    if (checked[side] == timed_[side]) continue;
    const std::optional<Shape> shape = with_side(smallest, side, timed_[side]);
    if (shape && std::ranges::count(shapes, *shape) == 0) shapes.push_back(*shape);
  }
  return shapes;
}

}  // namespace course
