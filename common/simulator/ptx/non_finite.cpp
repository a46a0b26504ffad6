#include "common/simulator/ptx/non_finite.hpp"

#include <algorithm>
#include <cfloat>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/instructions/integer_types.hpp"
#include "common/simulator/ptx/instructions/narrow_floats.hpp"
#include "common/simulator/ptx/taint_flow.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

using Cause = NonFiniteValue::Cause;
using Operation = NonFiniteWatch::Operation;

// This is how a register holds numbers of one type: one of them, or a pair of 16 bits each.
struct Numbers {
  FloatFormat format;
  int count;
  const char* name;

  int bits() const { return 1 + format.exponent_bits + format.fraction_bits; }
  double at(std::uint64_t word, int index) const {
    return value_of_float(format, word >> (16 * index) & (format.sign_bit() | format.nan()));
  }
};

// For any other type there are none.
constexpr Numbers numbers_of(Type type) {
  switch (type) {
    case Type::kF16:
    case Type::kF16x2:
      return {kHalfFormat, type == Type::kF16 ? 1 : 2, "__half"};
    case Type::kBf16:
    case Type::kBf16x2:
      return {kBfloatFormat, type == Type::kBf16 ? 1 : 2, "__nv_bfloat16"};
    case Type::kTf32:
    case Type::kF32:
      return {kSingleFormat, 1, "float"};
    default:
      return {kDoubleFormat, type == Type::kF64 ? 1 : 0, "double"};
  }
}

bool is_floating(Type type) { return numbers_of(type).count > 0; }

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
}

bool divides(std::string_view operation) { return has_any(operation, {"div", "rcp", "rsqrt"}); }
bool grows_exponentially(std::string_view function) {
  return has_any(function, {"exp", "ex2", "pow", "cosh", "sinh"});
}

// An infinity or a NaN has all the bits of its exponent set.
Mask non_finite_lanes(const Warp& warp, const Operand& operand, Type type) {
  const Numbers numbers = numbers_of(type);
  const std::uint64_t exponent = numbers.format.nan() & ~(numbers.format.smallest_normal() - 1);
  const auto lanes_with = [&]<class Word>(Word bits) {
    const Values<Word> words = warp.read<Word>(operand);
    return warp.active & lanes_where([&](int lane) { return (words[lane] & bits) == bits; });
  };
  if (numbers.count == 0) return 0;
  if (operand.width == Operand::Width::k64) return lanes_with(exponent);
  const auto low = static_cast<std::uint32_t>(exponent);
  return lanes_with(low) | (numbers.count == 2 ? lanes_with(low << 16) : 0);
}

// Programs write such numbers in place of infinity, above all in masks.
bool stands_for_infinity(double input, double result) {
  constexpr double kLowestHalf = -65504, kUsualMask = -1e9;
  return input == FLT_MAX || (result < 0 && (input == kLowestHalf || input <= kUsualMask));
}

// It is null if the program meant it.
std::shared_ptr<const Taint> new_taint(const Operation& operation, const WarpAt& who,
                                       std::vector<double> inputs, double result) {
  if (std::ranges::any_of(inputs, [&](double x) { return stands_for_infinity(x, result); }))
    return nullptr;
  const bool is_at_pole =
      std::ranges::count(inputs, 0.0) > 0 &&
      (divides(operation.name) || has_any(operation.name, {"log", "lg2", "pow"}));
  const Cause cause = std::isnan(result)         ? Cause::kUndefined
                      : is_at_pole               ? Cause::kPole
                      : operation.is_exponential ? Cause::kExponentialOverflow
                                                 : Cause::kOverflow;
  return std::make_shared<const Taint>(NonFiniteValue{cause, who, operation.name, std::move(inputs),
                                                      result, numbers_of(operation.types[0]).name});
}

// The operands are the operation's outputs, and then its inputs.
class Watcher {
 public:
  explicit Watcher(Operation operation) : operation_(std::move(operation)) {}

  void operator()(Warp& warp, const Instruction& watch) const {
    for (std::size_t output = 0; output < operation_.output_count; ++output) {
      const Mask lanes = non_finite_lanes(warp, watch.inputs()[output], operation_.types[output]);
      if (lanes || warp.has_taints) [[unlikely]]
        taint_result(warp, watch.inputs(), output, lanes);
    }
  }

 private:
  // An infinity that gives a finite result is mostly harmless: exp(-inf) is 0, and so, rightly, is
  // 1 / (1 + exp(100)). But to divide by a sum that has overflowed gives 0 in place of a number.
  [[gnu::noinline]] void taint_result(Warp& warp, std::span<const Operand> operands,
                                      std::size_t output, Mask non_finite) const {
    if (taint_in(warp, operands[output]).as<UnsetValue>()) return;
    const auto reached_by = [&](Mask lanes) {
      return operation_.mixes_lanes && lanes ? kAllLanes : lanes;
    };
    TaintedLanes result;
    Mask inherited = 0;
    for (std::size_t i = operation_.output_count; i < operands.size(); ++i) {
      const Mask lanes = non_finite_lanes(warp, operands[i], operation_.types[i]);
      inherited |= reached_by(lanes);
      const TaintedLanes taint = taint_in(warp, operands[i]);
      const NonFiniteValue* value = taint.as<NonFiniteValue>();
      if (!value) continue;
      include(result, {reached_by(taint.lanes & lanes) & non_finite, taint.value});
      if (value->is_hidden) include(result, {reached_by(taint.lanes), taint.value});
      if (value->cause == Cause::kOverflow && divides(operation_.name)) {
        NonFiniteValue hidden = *value;
        hidden.is_hidden = true;
        include(result, {taint.lanes & lanes & ~non_finite, std::make_shared<const Taint>(hidden)});
      }
    }
    if (const Mask made = non_finite & ~inherited) {
      if (const auto taint = taint_made(warp, operands, output, first_lane(made)))
        include(result, {made, taint});
    }
    set_taint(warp, operands[output], result);
  }

  std::shared_ptr<const Taint> taint_made(const Warp& warp, std::span<const Operand> operands,
                                          std::size_t output, int lane) const {
    const auto number = [&](std::size_t i, int index) {
      const Numbers numbers = numbers_of(operation_.types[i]);
      return numbers.at(read_lane_bits(warp, operands[i], lane),
                        std::min(index, numbers.count - 1));
    };
    // This tells which of a pair it is.
    const int index = std::isfinite(number(output, 0)) ? 1 : 0;
    std::vector<double> inputs;
    for (std::size_t i = operation_.output_count; i < operands.size() && !operation_.mixes_lanes;
         ++i)
      inputs.push_back(number(i, index));
    return new_taint(operation_, warp.here(kLaneBit[lane]), inputs, number(output, index));
  }

  Operation operation_;
};

}  // namespace

void NonFiniteWatch::add_before(const Statement& statement) {
  constexpr std::array kArithmetic = {"add",  "sub",   "mul", "fma", "mad", "div",     "rcp",
                                      "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos",     "tanh",
                                      "cvt",  "min",   "max", "neg", "abs", "copysign"};
  operation_.reset();
  operands_.clear();
  // Only the debug PTX knows its source, and there the maths library's functions have none.
  if (translator_.source.declared_at.line == 0) return;
  const Decoder parts(translator_, statement);
  if (parts.is("call") || parts.has("param")) return watch_call(statement, parts.types());
  if (std::ranges::none_of(parts.types(), is_floating)) return;
  if (parts.is("mma") || parts.has("mma")) return watch_product(statement, parts.types());
  if (std::ranges::count(kArithmetic, parts.name()) > 0) watch_arithmetic(statement, parts.types());
}

// In cuda_fp16.h, hexp is a few plain instructions.
void NonFiniteWatch::watch_arithmetic(const Statement& statement, const std::vector<Type>& types) {
  const std::string_view name = statement.name.substr(0, statement.name.find('.'));
  const bool is_in_exponential = is_system_header(translator_.source.declared_at.file) &&
                                 grows_exponentially(translator_.function.definition.text->name);
  operation_ = {std::string(name), is_in_exponential || grows_exponentially(name)};
  add_outputs(statement.operands.at(0), types.front());
  for (const Term& term : std::span(statement.operands).subspan(1)) add_inputs(term, types.back());
}

void NonFiniteWatch::watch_product(const Statement& statement, const std::vector<Type>& types) {
  const auto as_packed = [](Type type) {
    return type == Type::kF16 ? Type::kF16x2 : type == Type::kBf16 ? Type::kBf16x2 : type;
  };
  const Type factor = types.size() == 4 ? types[1] : Type::kF16;  // wmma may leave that out.
  operation_ = {.name = "mma", .mixes_lanes = true};
  add_outputs(statement.operands.at(0), as_packed(types.front()));
  add_inputs(statement.operands.at(1), as_packed(factor));
  add_inputs(statement.operands.at(2), as_packed(factor));
  add_inputs(statement.operands.at(3), as_packed(types.back()));
}

// A call is some st.param, then the call itself, and then ld.param for its result.
void NonFiniteWatch::watch_call(const Statement& statement, const std::vector<Type>& types) {
  const std::vector<Term>& terms = statement.operands;
  if (statement.name.starts_with("st")) {
    if (terms.at(0).parts.at(0).name == "param0") arguments_.clear();
    arguments_.emplace_back(terms.at(1), types.at(0));
  } else if (statement.name.starts_with("call")) {
    const std::string_view callee = terms.size() == 3 ? terms[1].name : "";
    const bool is_library = translator_.file.unit(Form::kDebug).functions.contains(callee) &&
                            translator_.file.debug_info().function(callee).declared_at.line == 0;
    library_function_ = is_library ? callee : "";
  } else if (const std::string_view name = std::exchange(library_function_, {}); !name.empty()) {
    const auto takes = [&](auto is_such) {
      return std::ranges::any_of(arguments_, is_such, &std::pair<Term, Type>::second);
    };
    // Through a pointer, it could fetch an infinity that it has not made.
    if (!takes(is_floating) || takes([](Type type) { return type == Type::kB64; })) return;
    operation_ = {std::string(name), grows_exponentially(name)};
    add_outputs(terms.at(0), types.at(0));
    for (const auto& [term, type] : arguments_) add_inputs(term, type);
  }
}

void NonFiniteWatch::add_outputs(const Term& term, Type type) {
  for (const Term& part : term.parts) add_outputs(part, type);
  if (!term.parts.empty()) return;
  operands_.push_back(translator_.output(term, type));
  operation_->types.push_back(type);
  ++operation_->output_count;
}

// An input that is an output too must be kept until it has been looked at.
void NonFiniteWatch::add_inputs(const Term& term, Type type) {
  for (const Term& part : term.parts) add_inputs(part, type);
  if (!term.parts.empty() || !is_floating(type)) return;
  Operand input = translator_.input(term, type);
  const auto outputs = std::span(operands_).first(operation_->output_count);
  if (input.bank == Operand::Bank::kFrame &&
      std::ranges::count(outputs, input.offset, &Operand::offset) > 0) {
    const Operand copy = translator_.new_register(input.width);
    translator_.add_move(copy, std::exchange(input, copy));
  }
  operands_.push_back(input);
  operation_->types.push_back(type);
}

void NonFiniteWatch::add_after() {
  if (operation_) translator_.add({}, operands_, TaintRule::kOwn, Watcher(*operation_));
}

// A store does not say what type its bits have. A register that holds a pair has one taint for
// both.
void announce_non_finite_store(const Warp& warp, const Operand& value, const TaintedLanes& taint) {
  const NonFiniteValue& origin = *taint.as<NonFiniteValue>();
  Mask lanes = origin.is_hidden ? kAllLanes : 0;
  for (const Type type : {Type::kF16x2, Type::kBf16x2, Type::kF64}) {
    if ((type == Type::kF64) == (value.width == Operand::Width::k64))
      lanes |= non_finite_lanes(warp, value, type);
  }
  if (lanes & taint.lanes)
    warp.block.tell(&Observer::on_non_finite_store, warp.here(lanes & taint.lanes), origin);
}

void watch_atomic_sum(Warp& warp, int lane, const AtomicSum& atomic) {
  const Numbers numbers = numbers_of(atomic.type);
  const WarpAt who = warp.here(kLaneBit[lane]);
  const TaintedLanes brought = taint_in(warp, atomic.value);
  std::shared_ptr<const Taint> taint;
  if (brought.as<NonFiniteValue>() && has_lane(brought.lanes, lane)) taint = brought.value;
  for (int index = 0; index < numbers.count && !taint; ++index) {
    const double sum = numbers.at(atomic.sum, index);
    if (std::isfinite(sum)) continue;
    const double old = numbers.at(atomic.old, index);
    const double value = numbers.at(read_lane_bits(warp, atomic.value, lane), index);
    if (std::isfinite(old) && std::isfinite(value))
      taint = new_taint({.name = "add", .types = {atomic.type}}, who, {old, value}, sum);
  }
  if (taint && atomic.shared_place) {
    warp.block.stored_taints.set(atomic.shared_place, numbers.count * numbers.bits() / 8, taint);
  } else if (taint) {
    warp.block.tell(&Observer::on_non_finite_store, who, std::get<NonFiniteValue>(*taint));
  }
}

}  // namespace course::sim::ptx
