#pragma once

// This file makes up the sizes between a kind's small sizes and its timed size.
//
// A size is a list of numbers, called sides, such as a matrix's rows and columns. The grader does
// not know what each side means. So a new size keeps what all of the kind's own sizes have in
// common, such as two equal sides.

#include "common/grader/kind.hpp"

namespace course {

class SizeRange {
 public:
  SizeRange(const Kind& kind, Shape timed);

  // rising() returns sizes in rising order, each with about twice the work of the one before. The
  // last is the timed size.
  std::vector<Shape> rising() const;

  // with_one_long_side() returns small sizes, in each of which one side is as long as in the timed
  // size. A side that already has that length in `checked` is left out.
  std::vector<Shape> with_one_long_side(const Shape& checked) const;

 private:
  std::optional<Shape> halved(const Shape& shape) const;
  std::optional<Shape> with_side(Shape shape, std::size_t side, int length) const;
  bool are_always_equal(std::size_t side, std::size_t other) const;
  int common_factor(std::size_t side) const;

  const Problem& problem_;
  Shape timed_, shortest_;
  std::vector<Shape> known_;
};

}  // namespace course
