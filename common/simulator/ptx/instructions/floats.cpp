// This file has arithmetic in single and double precision. The processor and a GPU both follow IEEE
// 754, so their results differ only where that leaves a choice: in which NaN comes out.

#include "common/simulator/ptx/instructions/float_modifiers.hpp"

namespace course::sim::ptx {
namespace {

// This is an operation with .ftz, .sat or a rounding mode other than the usual one.
template <class T, class Operation, std::size_t... kIndex>
struct ModifiedOperation {
  Operation operation;
  Rounding rounding;
  Flush flush;
  bool saturates;

  void operator()(Warp& warp, const Instruction& instruction) const {
    const RoundingScope scope(rounding);
    const std::array inputs{warp.read<T>(instruction.in(kIndex))...};
    Lanes<T> results;
    if constexpr (std::is_same_v<T, double>) {
      results = for_lanes([&](int lane) { return operation(inputs[kIndex][lane]...); });
    } else {
      results =
          for_lanes([&](int lane) { return flush(operation(flush(inputs[kIndex][lane])...)); });
      const auto is_borderline = [&](int lane) { return std::abs(results[lane]) == 0x1p-126f; };
      for (const int lane : EachLane(flush.is_on() ? lanes_where(is_borderline) : 0)) {
        if (is_subnormal_at_full_precision(operation(double{flush(inputs[kIndex][lane])}...)))
          results[lane] *= 0;
      }
      if (saturates) {
        for (T& result : results) result = clamp_to_unit_range(result);
      }
    }
    warp.write(instruction.out(0), [&](int lane) { return results[lane]; });
  }
};

// `Inputs` has T once for each input.
template <class T, class... Inputs, class Operation>
void decode_float_operation(Decoder& decoder, Operation operation) {
  const Rounding rounding = take_rounding(decoder).value_or(Rounding::kNearestEven);
  const Flush flush(decoder, decoder.type());
  const bool saturates = decoder.take("sat");
  if (rounding == Rounding::kNearestAway) decoder.refuse();
  if (rounding == Rounding::kNearestEven && !flush.is_on() && !saturates)
    return decoder.vectorised([operation](Inputs... inputs) { return operation(inputs...); });

  const auto modify = [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return ModifiedOperation<T, Operation, kIndex...>{operation, rounding, flush, saturates};
  };
  const auto modified = modify(std::index_sequence_for<Inputs...>{});
  decoder.output<T>();
  decoder.input<T>(sizeof...(Inputs));
  if constexpr (std::is_same_v<T, float>) {
    decoder.run_vectorised(modified);  // --use_fast_math puts .ftz on every instruction.
  } else {
    if (flush.is_on() || saturates) decoder.refuse();
    decoder.run(modified);
  }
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
    decode_float_operation<T, T, T>(
        decoder, [](auto a, auto b) { return with_gpu_nan(smaller_number(a, b), a, b); });
  } else {
    decode_float_operation<T, T, T>(
        decoder, [](auto a, auto b) { return with_gpu_nan(larger_number(a, b), a, b); });
  }
}

template <class T>
bool decode_float_of_type(Decoder& decoder) {
  if (decoder.is("add")) {
    decode_float_operation<T, T, T>(decoder,
                                    [](auto a, auto b) { return with_gpu_nan(a + b, a, b); });
  } else if (decoder.is("sub")) {
    decode_float_operation<T, T, T>(decoder,
                                    [](auto a, auto b) { return with_gpu_nan(a - b, a, b); });
  } else if (decoder.is("mul")) {
    decode_float_operation<T, T, T>(decoder,
                                    [](auto a, auto b) { return with_gpu_nan(a * b, a, b); });
  } else if (decoder.is("fma") || decoder.is("mad")) {
    decode_float_operation<T, T, T, T>(
        decoder, [](auto a, auto b, auto c) { return with_gpu_nan(std::fma(a, b, c), a, c, b); });
  } else if (decoder.is("div")) {
    decode_float_operation<T, T, T>(decoder,
                                    [](auto a, auto b) { return with_gpu_nan(a / b, b, a); });
  } else if (decoder.is("rcp")) {
    decode_float_operation<T, T>(decoder, [](auto a) { return with_gpu_nan(1 / a, a); });
  } else if (decoder.is("sqrt")) {
    decode_float_operation<T, T>(decoder, [](auto a) { return with_gpu_nan(std::sqrt(a), a); });
  } else if (decoder.is("abs")) {
    decode_float_operation<T, T>(decoder, [](auto a) { return with_gpu_nan(std::abs(a), a); });
  } else if (decoder.is("neg")) {
    decode_float_operation<T, T>(decoder, [](auto a) { return with_gpu_nan(-a, a); });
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
