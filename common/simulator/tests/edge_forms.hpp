#pragma once

// The parts of the edge-value test: the forms, their operands, and the record of their results.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/simulator/tests/edge_case.hpp"

namespace course::edge {

// A floating-point type, or a pair of them.
struct FloatLayout {
  int exponent_bits, fraction_bits, parts;

  int bits() const { return 1 + exponent_bits + fraction_bits; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  std::uint64_t sign() const { return std::uint64_t{1} << (bits() - 1); }
  std::uint64_t power_of_two(int exponent) const {
    return static_cast<std::uint64_t>(exponent + bias()) << fraction_bits;
  }
  std::uint64_t infinity() const { return power_of_two(bias() + 1); }
};
std::optional<FloatLayout> float_layout(const std::string& type);

struct Tolerance {
  FloatLayout layout;
  double ulps, absolute;
};

struct Form {
  std::vector<std::string> operand_kinds;
  std::string text;
  std::optional<Tolerance> tolerance;
};

std::vector<Form> parse_forms(const std::string& list);       // From edge_forms.txt.
std::string source_of_forms(const std::vector<Form>& forms);  // For edge_forms.inc.

// The kCases operands of a form: every pair of edge values, and then seeded random ones.
const std::vector<Operands>& operands_of(const Form& form);
std::string operand_file(const std::vector<Form>& forms);

// A short text that stands for a form's results.
std::string record_of(const Form& form, std::span<const Result> results);

// Names the operands on which the results differ from that record. It is empty if none do.
std::string differences(const Form& form, std::span<const Result> results,
                        const std::string& record);

}  // namespace course::edge
