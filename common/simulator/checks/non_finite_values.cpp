#include "common/simulator/checks/non_finite_values.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "common/support/text.hpp"

namespace course::sim {
namespace {

// This gives "expf(89)" or "64000 + 1600".
std::string as_formula(const NonFiniteValue& value) {
  const std::map<std::string, std::string> signs = {
      {"add", " + "}, {"sub", " - "}, {"mul", " * "}, {"div", " / "}};
  const std::string& name = value.operation;
  std::vector<std::string> inputs;
  inputs.reserve(value.inputs.size());
  for (const double input : value.inputs) inputs.push_back(fmt::format("{:g}", input));
  if (signs.contains(name)) return join(inputs, signs.at(name));
  if (name == "fma" || name == "mad")
    return inputs.at(0) + " * " + inputs.at(1) + " + " + inputs.at(2);
  if (name == "rcp") return "1 / " + inputs.at(0);
  if (name == "mma") return "a sum on the tensor cores";
  if (name == "cvt" && inputs.empty()) return "the conversion of an integer";
  if (name == "cvt") return "the conversion of " + join(inputs, " and ");
  return name + "(" + join(inputs, ", ") + ")";
}

std::string hint_for(const NonFiniteValue& value) {
  using enum NonFiniteValue::Cause;
  const bool is_half = value.type == "__half";
  switch (value.cause) {
    case kExponentialOverflow:
      return fmt::format(
          "an exponential of more than {} is too large for a {}. In a softmax, subtract the row's "
          "maximum from each value first. That does not change the result.",
          is_half                  ? 11
          : value.type == "double" ? 709
                                   : 88,
          value.type);
    case kOverflow:
      return is_half
                 ? "a __half ends at 65,504. Multiply and add up in float, and convert only the "
                   "result, scaled down if need be."
                 : "scale the values down before they are multiplied or added up. If they are "
                   "exponentials, subtract the largest exponent from each first.";
    case kPole:
      return "test for 0 first, or add a small number such as 1e-6. A value that is too small for "
             "its type becomes 0, as the exponential of a very negative number does.";
    default:
      return "0 / 0 has no value, and neither has the root or the logarithm of a negative number. "
             "Look for an empty or fully masked row, or for a variance that rounding took below 0.";
  }
}

}  // namespace

void NonFiniteCheck::on_non_finite_store(const WarpAt& who, const NonFiniteValue& value) {
  const auto times = static_cast<std::uint64_t>(std::popcount(who.lanes));
  flag({.fault = Fault::kDubious, .here = value.made.code, .times = times}, [&] {
    const bool is_nan = std::isnan(value.result);
    const char* const result = is_nan ? "NaN" : value.result < 0 ? "-infinity" : "infinity";
    return Finding{
        Fault::kDubious,
        fmt::format("{} is made from finite values", is_nan ? "a NaN" : "an infinity"),
        {phrases_.in_block(first_of(value.made),
                           fmt::format("computes {}, which as a {} is {}", as_formula(value),
                                       value.type, result)),
         phrases_.in_same_block(
             first_of(who), value.is_hidden
                                ? "stores a result in which a division by it gave 0"
                                : "stores an infinity or a NaN that came of it, in global memory")},
        hint_for(value)};
  });
}

}  // namespace course::sim
