#pragma once

// check_convolved() tests whether a step has computed a convolution correctly.

#include <course/conv_shape.hpp>

#include "common/harness/accuracy.hpp"
#include "common/harness/verdict.hpp"

namespace course {

// This struct points to the tensors of a convolution that a step has computed.
struct Convolved {
  ConvShape shape;
  Layout layout;
  const float *in, *filters, *bias, *out;  // `bias` may be null.
  bool pooled = false;                     // If true, ReLU and 2×2 max pooling follow.
  Arithmetic arithmetic = Arithmetic::kFp32;
  Coverage coverage = Coverage::kSample;
};

// This function compares the output with a direct convolution in float64. If the output is large,
// it compares only some pixels: a random sample, and those that look most wrong under a random
// weighted sum of all the filters. With Coverage::kEveryEntry, it then checks all the other pixels
// too.
Verdict check_convolved(const Convolved& convolved, Rounding rounding = Rounding::kRandom);

}  // namespace course
