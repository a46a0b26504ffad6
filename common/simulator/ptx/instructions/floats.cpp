// Arithmetic in single and double precision. The processor and a GPU both follow IEEE 754, so their
// results differ only where that leaves a choice: in which NaN comes out.

#include <cfenv>

#include "common/simulator/ptx/instructions/float_modifiers.hpp"

namespace course::sim::ptx {
namespace {

// Makes the processor round in another direction for a while. The compiler knows nothing of that,
// but it cannot move arithmetic out of the scope if the operands are loaded and stored inside it.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : is_directed_(rounding != Rounding::kNearestEven) {
    constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (is_directed_) std::fesetround(kModes[static_cast<std::size_t>(rounding)]);
  }
  ~RoundingScope() {
    if (is_directed_) std::fesetround(FE_TONEAREST);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  bool is_directed_;
};

template <class... Inputs>
float with_gpu_nan(float result, Inputs... /*inputs*/) {
  return with_canonical_nan(result);
}

// In double precision, a NaN that goes in comes out again, as a quiet one.
template <class... Inputs>
double with_gpu_nan(double result, Inputs... inputs) {
  std::uint64_t nan = 0xfff8000000000000;
  ((nan = std::isnan(inputs) ? to_bits(inputs) | 0x0008000000000000 : nan), ...);
  return std::isnan(result) ? from_bits<double>(nan) : result;
}

// `Inputs` has T once for each input.
template <class T, class... Inputs, class Operation>
void decode_float_operation(Decoder& decoder, Operation operation) {
  const Rounding rounding = take_rounding(decoder).value_or(Rounding::kNearestEven);
  const Flush flush(decoder, decoder.type());
  const bool saturates = decoder.take("sat");
  if (rounding == Rounding::kNearestAway) decoder.refuse();
  if (rounding == Rounding::kNearestEven && !flush.is_on() && !saturates) {
    return decoder.vectorised(
        [operation](Inputs... inputs) { return with_gpu_nan(operation(inputs...), inputs...); });
  }

  decoder.output<T>();
  decoder.input<T>(sizeof...(Inputs));
  decoder.run_vectorised([=](Warp& warp, const Instruction& instruction) {
    const RoundingScope scope(rounding);
    const auto work_out = [&](const auto... inputs) {
      return for_lanes([&](int lane) {
        return with_gpu_nan(flush(operation(flush(inputs[lane])...)), inputs[lane]...);
      });
    };
    Lanes<T> results = [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return work_out(warp.read<T>(instruction.in(kIndex))...);
    }
    (std::index_sequence_for<Inputs...>{});
    if (saturates) {
      for (T& result : results) result = clamp_to_unit_range(result);
    }
    warp.write(instruction.out(0), [&](int lane) { return results[lane]; });
  });
}

template <class T>
void decode_float_extreme(Decoder& decoder) {
  if constexpr (std::is_same_v<T, float>) {
    if (const Extreme extreme(decoder); !extreme.is_plain()) {
      return decoder.lanewise([extreme, flush = Flush(decoder, Type::kF32)](float a, float b) {
        return with_canonical_nan(extreme(flush(a), flush(b)));
      });
    }
  }
  if (decoder.is("min")) {
    decode_float_operation<T, T, T>(decoder, [](T a, T b) { return smaller_number(a, b); });
  } else {
    decode_float_operation<T, T, T>(decoder, [](T a, T b) { return larger_number(a, b); });
  }
}

template <class T>
bool decode_float_of_type(Decoder& decoder) {
  if (decoder.is("add")) {
    decode_float_operation<T, T, T>(decoder, [](T a, T b) { return a + b; });
  } else if (decoder.is("sub")) {
    decode_float_operation<T, T, T>(decoder, [](T a, T b) { return a - b; });
  } else if (decoder.is("mul")) {
    decode_float_operation<T, T, T>(decoder, [](T a, T b) { return a * b; });
  } else if (decoder.is("fma") || decoder.is("mad")) {
    decode_float_operation<T, T, T, T>(decoder, [](T a, T b, T c) { return std::fma(a, b, c); });
  } else if (decoder.is("div")) {
    decode_float_operation<T, T, T>(decoder, [](T a, T b) { return a / b; });
  } else if (decoder.is("rcp")) {
    decode_float_operation<T, T>(decoder, [](T a) { return 1 / a; });
  } else if (decoder.is("sqrt")) {
    decode_float_operation<T, T>(decoder, [](T a) { return std::sqrt(a); });
  } else if (decoder.is("abs")) {
    decode_float_operation<T, T>(decoder, [](T a) { return std::abs(a); });
  } else if (decoder.is("neg")) {
    decode_float_operation<T, T>(decoder, [](T a) { return -a; });
  } else if (decoder.is("min") || decoder.is("max")) {
    decode_float_extreme<T>(decoder);
  } else if (decoder.is("copysign")) {
    decoder.vectorised([](T sign, T magnitude) { return std::copysign(magnitude, sign); });
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool decode_float(Decoder& decoder) {
  if (decoder.type() != Type::kF32 && decoder.type() != Type::kF64) return false;
  if (decode_approximation(decoder)) return true;
  return decoder.type() == Type::kF32 ? decode_float_of_type<float>(decoder)
                                      : decode_float_of_type<double>(decoder);
}

}  // namespace course::sim::ptx
