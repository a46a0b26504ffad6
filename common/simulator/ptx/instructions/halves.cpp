// This file has arithmetic on f16, bf16 and pairs of them. Each instruction widens its inputs to
// floats, works on those, and rounds the result. A float has over twice as many digits, so rounding
// a sum or a product to a float first does no harm.

#include "common/simulator/memory/tensor_map.hpp"
#include "common/simulator/ptx/instructions/float_modifiers.hpp"
#include "common/simulator/ptx/instructions/integer_types.hpp"

namespace course::sim::ptx {
namespace {

// For a * b + c, a first rounding could land on a tie of the second. So an inexact result is
// "rounded to odd": it becomes whichever neighbour ends in a 1, which no tie does.
float fma_rounded_to_odd(float a, float b, float c) {
  const double product = double{a} * b, sum = product + c;
  const double share_of_c = sum - product;
  const double lost = (product - (sum - share_of_c)) + (c - share_of_c);  // This is knuth's TwoSum.
  const auto nearest = static_cast<float>(sum);
  // Its size does not matter, but it must not vanish as a float. It is a NaN if `sum` is infinite.
  const auto error = static_cast<float>(((sum - nearest) + lost) * 0x1p200);
  const float outwards = error * std::copysign(1.0f, nearest);
  return from_bits<float>((to_bits(nearest) - (outwards < 0)) | (std::abs(outwards) > 0));
}

// clang-format off
enum class HalfOperation : std::uint8_t {
  kAdd, kSubtract, kMultiply, kFma, kNegate, kAbs, kMin, kMax, kExp2, kTanh,
};
// clang-format on
struct HalfOpcode {
  std::string_view name;
  HalfOperation operation;
  int inputs;
};
constexpr auto kHalfOpcodes = std::to_array<HalfOpcode>({{"add", HalfOperation::kAdd, 2},
                                                         {"sub", HalfOperation::kSubtract, 2},
                                                         {"mul", HalfOperation::kMultiply, 2},
                                                         {"fma", HalfOperation::kFma, 3},
                                                         {"neg", HalfOperation::kNegate, 1},
                                                         {"abs", HalfOperation::kAbs, 1},
                                                         {"min", HalfOperation::kMin, 2},
                                                         {"max", HalfOperation::kMax, 2},
                                                         {"ex2", HalfOperation::kExp2, 1},
                                                         {"tanh", HalfOperation::kTanh, 1}});

class HalfInstruction {
 public:
  HalfInstruction(Decoder& decoder, HalfOperation operation)
      : operation_(operation),
        type_(decoder.type()),
        flush_(decoder, type_),
        extreme_(decoder),
        saturates_(decoder.take("sat")),
        has_relu_(decoder.take("relu")),
        zeroes_fill_(operation == HalfOperation::kFma && decoder.take("oob")) {
    decoder.take(operation >= HalfOperation::kExp2 ? "approx" : "rn");
  }

  void operator()(Warp& warp, const Instruction& instruction) const {
    Lanes<std::uint32_t> pairs{};
    for (int half = 0; half < (is_half_pair(type_) ? 2 : 1); ++half) {
      std::array<Lanes<float>, 3> inputs;
      for (int i = 0; i < instruction.input_count; ++i)
        inputs[i] = widen_halves(warp, instruction.in(i), type_, half, flush_);
      Lanes<std::uint32_t> results = narrow(operate(inputs[0], inputs[1], inputs[2]));
      if (zeroes_fill_) zero_filled_lanes(warp, instruction, half, results);
      for (int lane = 0; lane < kLanes; ++lane) pairs[lane] |= results[lane] << (16 * half);
    }
    warp.write_bits(instruction.out(0), pairs, warp.active);
  }

 private:
  // This is .oob. The result is zero if a factor is the NaN that TMA gives beyond a tensor's edges.
  static void zero_filled_lanes(const Warp& warp, const Instruction& instruction, int half,
                                Lanes<std::uint32_t>& results) {
    for (const Operand& factor : instruction.inputs().first(2)) {
      const Values<std::uint32_t> bits = warp.read<std::uint32_t>(factor);
      for (int lane = 0; lane < kLanes; ++lane) {
        if ((bits[lane] >> (16 * half) & 0x7fff) == kOutOfBoundsNan) results[lane] = 0;
      }
    }
  }

  Lanes<float> operate(const Lanes<float>& a, const Lanes<float>& b, const Lanes<float>& c) const {
    switch (operation_) {
      case HalfOperation::kAdd:
        return for_lanes([&](int lane) { return a[lane] + b[lane]; });
      case HalfOperation::kSubtract:
        return for_lanes([&](int lane) { return a[lane] - b[lane]; });
      case HalfOperation::kMultiply:
        return for_lanes([&](int lane) { return a[lane] * b[lane]; });
      case HalfOperation::kFma:
        return for_lanes([&](int lane) { return fma_rounded_to_odd(a[lane], b[lane], c[lane]); });
      case HalfOperation::kNegate:
        return for_lanes([&](int lane) { return -a[lane]; });
      case HalfOperation::kAbs:
        return for_lanes([&](int lane) { return std::abs(a[lane]); });
      case HalfOperation::kExp2:
        return for_lanes([&](int lane) { return std::exp2(a[lane]); });
      case HalfOperation::kTanh:
        return for_lanes([&](int lane) { return std::tanh(a[lane]); });
      case HalfOperation::kMin:
      case HalfOperation::kMax:
        break;
    }
    return for_lanes([&](int lane) { return extreme_(a[lane], b[lane]); });
  }

  Lanes<std::uint32_t> narrow(Lanes<float> values) const {
    for (float& value : values) value = flush_(value);
    if (saturates_) {
      for (float& value : values) value = clamp_to_unit_range(value);
    }
    if (has_relu_) {
      for (float& value : values) value = clamp_to_positive(value);
    }
    if (is_bfloat(type_))
      return for_lanes([&](int lane) -> std::uint32_t { return float_to_bfloat(values[lane]); });
    return for_lanes([&](int lane) -> std::uint32_t { return float_to_half(values[lane]); });
  }

  HalfOperation operation_;
  Type type_;
  Flush flush_;
  Extreme extreme_;
  bool saturates_, has_relu_, zeroes_fill_;
};

}  // namespace

bool decode_half(Decoder& decoder) {
  if (!is_half_precision(decoder.type())) return false;
  for (const HalfOpcode& opcode : kHalfOpcodes) {
    if (!decoder.is(opcode.name)) continue;
    take_output(decoder, decoder.type());
    take_input(decoder, decoder.type(), opcode.inputs);
    decoder.run_vectorised(HalfInstruction(decoder, opcode.operation));
    return true;
  }
  return false;
}

}  // namespace course::sim::ptx
