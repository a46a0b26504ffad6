#pragma once

#include "common/operations/convolution/problem.hpp"

namespace course {

// One of a convolution's two gradients, in NHWC. The first input is the output's gradient, and the
// second is whichever of the pictures and the filters is not wanted.
class ConvolutionGradient final : public Convolution {
 public:
  explicit ConvolutionGradient(ConvPass pass) : Convolution(Layout::kNhwc), pass_(pass) {}

  Extents extents(const Shape& shape) const override;
  // Against the definition in float64. A large gradient is sampled, and searched for NaN.
  Verdict check(const Operands& on_host) const override;

 private:
  ConvPass pass_;
};

}  // namespace course
