// This file reads and prints sizes, such as "2x3x5", for every Problem.

#include "common/harness/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <climits>

#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course {

std::string to_string(const Shape& shape) {
  std::vector<std::string> sides;
  for (const int side : shape) sides.push_back(std::to_string(side));
  return join(sides, "x");
}

double Extents::bytes() const {
  double total = static_cast<double>(output.count) * output.element_bytes;
  for (const Extent& input : inputs)
    total += static_cast<double>(input.count) * input.element_bytes;
  return total;
}

InputError Problem::refusal(std::string_view text, std::string_view cause) const {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' '; }, '?');
  return InputError{fmt::format("size '{}' {}; give N or {}, in whole numbers from 1 up", shown,
                                cause, size_syntax())};
}

Shape Problem::parse_sides(std::string_view text) const {
  std::string spelt = lower_case(text);
  constexpr std::string_view kTimes = "×";  // The lessons print sizes with this sign.
  for (std::size_t at; (at = spelt.find(kTimes)) != std::string::npos;) {
    spelt.replace(at, kTimes.size(), "x");
  }
  Shape shape;
  for (const std::string& part : split(spelt, 'x')) {
    const std::string digits = trim(part);
    int side = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), side);
    if (digits.empty() || end != digits.data() + digits.size()) throw refusal(text, "is malformed");
    if (digits[0] == '-') throw refusal(text, "is negative");
    if (error == std::errc::result_out_of_range) {
      throw InputError(
          fmt::format("size '{}' is too large; keep each side within {}", text, INT_MAX));
    }
    shape.push_back(side);
  }
  return shape;
}

std::string Problem::name_sides(std::string_view syntax, const Shape& shape) {
  std::vector<std::string> names = split(syntax, 'x');
  if (names.size() != shape.size()) return {};
  for (std::size_t i = 0; i < names.size(); ++i)
    names[i] = fmt::format("{} = {}", lower_case(names[i]), shape[i]);
  return join(names, ", ");
}

Shape Problem::parse_size(std::string_view text) const {
  const std::size_t rank = split(size_syntax(), 'x').size();
  Shape shape = parse_sides(text);
  if (std::count(shape.begin(), shape.end(), 0)) throw refusal(text, "is empty");
  if (shape.size() == 1) shape.resize(rank, shape[0]);
  if (shape.size() != rank) throw refusal(text, fmt::format("has {} sides", shape.size()));
  return shape;
}

}  // namespace course
