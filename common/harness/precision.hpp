#pragma once

// explain_precision() finds out how a sum of products has lost its precision. It tries each known
// cause, such as rounding to TF32, on a sample of entries. A cause is named if it gives the same
// errors as the step did.

#include <optional>
#include <string>
#include <vector>

#include "common/harness/accuracy.hpp"

namespace course {

// A SumOfProducts is one entry of a result. Its right value is offset + scale · Σ a[i] · b[i].
struct SumOfProducts {
  std::vector<float> a, b;
  float result;
  double scale = 1, offset = 0;
};

struct PrecisionSample {
  // These entries are beyond their error bound. There may be none.
  std::vector<SumOfProducts> wrong;
  // These entries come from anywhere, and may be right or wrong.
  std::vector<SumOfProducts> random;
  Arithmetic arithmetic;  // The step should have used this arithmetic.
  std::string a_name = "A", b_name = "B";
};

// This function returns the cause that gives these results, if exactly one cause does.
std::optional<std::string> explain_precision(const PrecisionSample& sample);

// This function returns the nearest float that has only `bits` significant bits. TF32 and FP16 have
// 11, and BF16 has 8.
float round_to_bits(float value, int bits);
float cut_to_bits(float value, int bits);  // This one rounds towards zero.

}  // namespace course
