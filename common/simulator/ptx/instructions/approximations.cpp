// The instructions with .approx or .full. A GPU works them out from tables that NVIDIA does not
// publish. Our results are within the error that the PTX manual allows, so their last bits may
// differ from a GPU's.

#include <numbers>

#include "common/simulator/ptx/instructions/float_modifiers.hpp"

namespace course::sim::ptx {
namespace {

// A GPU multiplies by the reciprocal. It first scales both operands if the divisor or its
// reciprocal is subnormal, but div.approx leaves out the second case, and gives zero there.
void decode_approximate_division(Decoder& decoder) {
  const float scale_if_huge = decoder.take_one_of({"approx", "full"}) == 0 ? 1 : 0.25f;
  const Flush flush(decoder, Type::kF32);
  decoder.output<float>();
  decoder.input<float>(2);
  decoder.run_vectorised([scale_if_huge, flush](Warp& warp, const Instruction& instruction) {
    const Values<float> a = warp.read<float>(instruction.in(0));
    const Values<float> b = warp.read<float>(instruction.in(1));
    const Lanes<float> scales = for_lanes([&](int lane) {
      const float size = std::abs(b[lane]);
      return size > 0x1p126f ? scale_if_huge : size < 0x1p-126f ? 0x1p24f : 1;
    });
    const Lanes<float> reciprocals =
        for_lanes([&](int lane) { return flush_subnormal(1 / (flush(b[lane]) * scales[lane])); });
    warp.write(instruction.out(0), [&](int lane) {
      return with_canonical_nan(flush(flush(flush(a[lane]) * scales[lane]) * reciprocals[lane]));
    });
  });
}

// This gives 2^x to 11 digits, which is plenty for a float. Unlike std::exp2, it can be vectorised.
double power_of_two(float x) {
  const float bounded = x < -200 ? -200 : x > 200 ? 200 : x;
  // The sum is rounded to a whole number, and its low bits are then the exponent field of 2^whole.
  constexpr double kRounder = 0x1.8p52 + 1023;
  const double sum = bounded + kRounder, whole = sum - kRounder;
  const double y = (bounded - whole) * std::numbers::ln2;
  double series = 1;  // This is Taylor's series for e^y.
  for (int n = 9; n >= 1; --n) series = 1 + series * (y * (1.0 / n));
  return series * from_bits<double>(to_bits(sum) << 52);
}

float hyperbolic_tangent(float x) {
  const double growth = power_of_two(x * (2 * std::numbers::log2e_v<float>));
  return std::abs(x) < 0x1p-12f ? x : static_cast<float>((growth - 1) / (growth + 1));
}

template <class Function>
auto flushing_around(Decoder& decoder, Function function) {
  return [function, flush = Flush(decoder, Type::kF32)](float a) {
    return with_canonical_nan(flush(function(flush(a))));
  };
}

void decode_library_function(Decoder& decoder, float (*function)(float)) {
  decoder.lanewise(flushing_around(decoder, function));
}

void decode_single_approximation(Decoder& decoder) {
  if (decoder.is("rcp")) {
    decoder.vectorised(flushing_around(decoder, [](float a) { return 1 / a; }));
  } else if (decoder.is("sqrt")) {
    decoder.vectorised(flushing_around(decoder, [](float a) { return std::sqrt(a); }));
  } else if (decoder.is("rsqrt")) {
    decoder.vectorised(flushing_around(
        decoder, [](float a) { return static_cast<float>(1 / std::sqrt(double{a})); }));
  } else if (decoder.is("ex2")) {
    decoder.vectorised(
        flushing_around(decoder, [](float a) { return static_cast<float>(power_of_two(a)); }));
  } else if (decoder.is("lg2")) {
    decode_library_function(decoder, [](float a) { return std::log2(a); });
  } else if (decoder.is("sin")) {
    decode_library_function(decoder, [](float a) { return std::sin(flush_subnormal(a)); });
  } else if (decoder.is("cos")) {
    decode_library_function(decoder, [](float a) { return std::cos(a); });
  } else if (decoder.is("tanh")) {
    decode_library_function(decoder, hyperbolic_tangent);
  } else {
    decoder.refuse();
  }
}

// This keeps a double's upper 32 bits, and flushes it to zero if it is subnormal.
double upper_word_of(double value) {
  if (std::abs(value) < 0x1p-1022) return std::copysign(0.0, value);
  return from_bits<double>(to_bits(value) & 0xffffffff00000000);
}

// With .ftz, these give a first guess of 20 bits, which libdevice improves by Newton's method.
void decode_double_approximation(Decoder& decoder) {
  const bool takes_root = decoder.is("rsqrt");
  if (!takes_root && !decoder.is("rcp")) decoder.refuse();
  if (!decoder.take("ftz")) {
    if (!takes_root) decoder.refuse();
    return decoder.lanewise(
        [](double a) { return a < 0 ? from_bits<double>(0xfff8000000000000) : 1 / std::sqrt(a); });
  }
  decoder.lanewise([takes_root](double a) {
    const double result = 1 / (takes_root ? std::sqrt(upper_word_of(a)) : upper_word_of(a));
    return std::isnan(result) ? from_bits<double>(0x7fffffff00000000) : upper_word_of(result);
  });
}

}  // namespace

bool decode_approximation(Decoder& decoder) {
  if (decoder.is("div") && (decoder.has("approx") || decoder.has("full"))) {
    decode_approximate_division(decoder);
  } else if (!decoder.take("approx")) {
    return false;
  } else if (decoder.type() == Type::kF32) {
    decode_single_approximation(decoder);
  } else {
    decode_double_approximation(decoder);
  }
  return true;
}

}  // namespace course::sim::ptx
