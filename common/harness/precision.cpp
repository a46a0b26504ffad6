// This file finds out how a result lost precision. It lists hypotheses, such as "the factors were
// rounded to TF32". For each hypothesis, it computes what the sampled entries would be. It names
// the hypothesis whose values are clearly closest to the step's.
//
// Several hypotheses are about split products. There, each factor is written as a high part, which
// a tensor core can hold, plus a low part. The product is then high·high + high·low + low·high.

#include "common/harness/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <span>
#include <string_view>

namespace course {
namespace {

// These are the significant bits of each format, with the hidden leading bit.
constexpr int kFloatBits = 24, kTf32Bits = 11, kBf16Bits = 8;

using Entries = std::span<const SumOfProducts>;
// A model computes one entry in the way that a faulty step would.
using Model = std::function<double(const SumOfProducts&)>;

// A hypothesis is one possible cause. Its models differ only in details, such as the depth of a
// tile.
struct Hypothesis {
  std::string cause;
  std::vector<Model> models;
};

template <class Multiply>
Model with_products(Multiply multiply) {
  return [=](const SumOfProducts& entry) {
    double sum = 0;
    for (std::size_t i = 0; i < entry.a.size(); ++i) sum += multiply(entry.a[i], entry.b[i]);
    return entry.offset + entry.scale * sum;
  };
}

double exact_value(const SumOfProducts& entry) {
  return with_products([](double a, double b) { return a * b; })(entry);
}

// A FactorChange is one way to damage a factor before it is multiplied. `words` describes the
// damage in a message.
struct FactorChange {
  double (*apply)(float x);
  std::string_view words;
  bool drops_low_part = false;
};

double tf32_nearest(float x) { return round_to_bits(x, kTf32Bits); }
double tf32_truncated(float x) { return cut_to_bits(x, kTf32Bits); }
double bf16_nearest(float x) { return round_to_bits(x, kBf16Bits); }
double bf16_truncated(float x) { return cut_to_bits(x, kBf16Bits); }

// The first change leaves a factor as it is. TF32 and FP16 share their entries, because they give
// the same results while the values are within FP16's range.
constexpr std::string_view kLowTwice = "split, but their low part is added twice";
constexpr std::string_view kLowNegated = "split, but their low part has the wrong sign";
constexpr std::array<FactorChange, 11> kFactorChanges = {{
    {[](float x) -> double { return x; }, ""},
    {tf32_nearest, "rounded to TF32, or to FP16: both keep only 11 of a float's 24 bits", true},
    {tf32_truncated, "rounded to TF32, towards zero: a tensor core ignores their last 13 bits",
     true},
    {bf16_nearest, "rounded to BF16, which keeps only 8 of a float's 24 bits", true},
    {bf16_truncated, "rounded to BF16, towards zero, which keeps only 8 of a float's 24 bits",
     true},
    {[](float x) { return x + (x - tf32_nearest(x)); }, kLowTwice},
    {[](float x) { return x + (x - tf32_truncated(x)); }, kLowTwice},
    {[](float x) { return tf32_nearest(x) - (x - tf32_nearest(x)); }, kLowNegated},
    {[](float x) { return tf32_truncated(x) - (x - tf32_truncated(x)); }, kLowNegated},
    {[](float x) { return tf32_truncated(x) + (x - tf32_nearest(x)); },
     "split, but the low part belongs to a rounded high part,\nwhile the tensor core gets the "
     "whole float and cuts it: give it the rounded high part"},
    {[](float x) { return tf32_nearest(x) + (x - tf32_truncated(x)); },
     "split, but the high part is rounded, while the low part belongs to one that is cut"},
}};

std::string factor_cause(const FactorChange& of_a, const FactorChange& of_b,
                         const PrecisionSample& sample) {
  const std::string both = sample.a_name + " and " + sample.b_name;
  std::string cause;
  const auto say = [&](const std::string& name, std::string_view words) {
    if (words.empty()) return;
    cause += fmt::format("{}the entries of {} are {}", cause.empty() ? "" : "\n", name, words);
  };
  if (of_a.words == of_b.words) {
    say(both, of_a.words);
  } else {
    say(sample.a_name, of_a.words);
    say(sample.b_name, of_b.words);
  }
  if (!of_a.drops_low_part && !of_b.drops_low_part) return cause;
  if (of_a.drops_low_part && of_b.drops_low_part) {
    return cause + (sample.arithmetic == Arithmetic::kSplit
                        ? "\nso both low parts are missing: add high·low and low·high"
                        : "\nthis result must have FP32's accuracy, which that rounding loses");
  }
  return cause + fmt::format(
                     "\nso the low part of {} is missing: a split product takes both "
                     "high·low and low·high",
                     of_a.drops_low_part ? sample.a_name : sample.b_name);
}

void add_factor_hypotheses(const PrecisionSample& sample, std::vector<Hypothesis>& hypotheses) {
  for (const FactorChange& of_a : kFactorChanges) {
    for (const FactorChange& of_b : kFactorChanges) {
      if (of_a.words.empty() && of_b.words.empty()) continue;
      const auto multiply = [&](float a, float b) { return of_a.apply(a) * of_b.apply(b); };
      hypotheses.push_back({factor_cause(of_a, of_b, sample), {with_products(multiply)}});
    }
  }
}

void add_split_hypotheses(std::vector<Hypothesis>& hypotheses) {
  const auto without_high_parts = [](double (*high)(float)) {
    return with_products([=](float a, float b) { return double{a} * b - high(a) * high(b); });
  };
  hypotheses.push_back({"the product of the high parts, high·high, is missing",
                        {without_high_parts(tf32_nearest), without_high_parts(tf32_truncated)}});

  const auto in_bf16_parts = [](float a, float b) {
    const auto low = [](float x) { return bf16_nearest(x - round_to_bits(x, kBf16Bits)); };
    return bf16_nearest(a) * (bf16_nearest(b) + low(b)) + low(a) * bf16_nearest(b);
  };
  hypotheses.push_back({"the entries are split into BF16 parts, and two of those keep only 16 bits",
                        {with_products(in_bf16_parts)}});
}

// This model keeps its sum in a 16-bit format. It rounds the sum after every `depth` products.
struct NarrowSum {
  int sum_bits, factor_bits;
  std::size_t depth;
  bool rounds_each_part;  // If true, each group's own sum is rounded before it is added.

  double operator()(const SumOfProducts& entry) const {
    float sum = 0;
    for (std::size_t first = 0; first < entry.a.size(); first += depth) {
      double part = 0;
      for (std::size_t i = first; i < std::min(first + depth, entry.a.size()); ++i) {
        part +=
            double{round_to_bits(entry.a[i], factor_bits)} * round_to_bits(entry.b[i], factor_bits);
      }
      if (rounds_each_part) part = round_to_bits(static_cast<float>(part), sum_bits);
      sum = round_to_bits(static_cast<float>(sum + part), sum_bits);
    }
    return entry.offset + entry.scale * sum;
  }
};

void add_narrow_sum_hypotheses(std::vector<Hypothesis>& hypotheses) {
  for (const int bits : {kTf32Bits, kBf16Bits}) {
    Hypothesis narrow{fmt::format("the sums are kept in 16 bits, as {}: add in FP32 to the end",
                                  bits == kBf16Bits ? "BF16" : "FP16"),
                      {}};
    for (const int factor_bits : {kFloatBits, bits}) {
      // These are the usual depths of a tile. The last one stands for the whole sum in one group.
      for (const std::size_t depth : {1, 8, 16, 32, 64, 1 << 30}) {
        for (const bool rounds_each_part : {false, true})
          narrow.models.emplace_back(NarrowSum{bits, factor_bits, depth, rounds_each_part});
      }
    }
    hypotheses.push_back(narrow);
  }
}

// A tensor core rounds its sum towards zero. This function returns how much a sum would lose, if it
// lost one unit in the last place after every eight terms.
double truncation_loss(const SumOfProducts& entry) {
  double sum = 0, lost = 0;
  for (std::size_t i = 0; i < entry.a.size(); ++i) {
    sum += double{entry.a[i]} * entry.b[i];
    if (i % 8 == 7 && sum != 0)
      lost += std::copysign(std::ldexp(1, std::ilogb(sum) + 1 - kFloatBits), sum);
  }
  return entry.scale * lost;
}

// The number of units that a tensor core loses depends on its instructions, so least squares fits
// that number.
void add_drift_hypothesis(Entries entries, std::vector<Hypothesis>& hypotheses) {
  // Rounding towards zero cannot explain a larger loss.
  constexpr double kMostUnits = 4;
  double along = 0, squares = 0;
  for (const SumOfProducts& entry : entries) {
    const double lost = truncation_loss(entry);
    along += (exact_value(entry) - entry.result) * lost;
    squares += lost * lost;
  }
  if (!(along > 0 && along <= kMostUnits * squares)) return;
  const auto drifting = [units = along / squares](const SumOfProducts& entry) {
    return exact_value(entry) - units * truncation_loss(entry);
  };
  hypotheses.push_back(
      {"the results are slightly too small in size: the long sum is kept inside the tensor core,\n"
       "which rounds towards zero. Start each short sum from 0, and add it outside",
       {drifting}});
}

std::vector<Hypothesis> hypotheses_for(const PrecisionSample& sample, Entries entries) {
  std::vector<Hypothesis> hypotheses;
  add_narrow_sum_hypotheses(hypotheses);
  // The factors are exact in BF16, so they cannot have lost bits.
  if (sample.arithmetic == Arithmetic::kBf16) {
    const auto cut = [](const SumOfProducts& entry) {
      return bf16_truncated(static_cast<float>(exact_value(entry)));
    };
    hypotheses.push_back({"the sums are cut to BF16, but should be rounded to the nearest", {cut}});
    return hypotheses;
  }
  add_factor_hypotheses(sample, hypotheses);
  add_split_hypotheses(hypotheses);
  add_drift_hypothesis(entries, hypotheses);
  return hypotheses;
}

// This class measures the residual of a model: the sum of the squared differences between the
// model's values and the step's results.
class ResidualMeter {
 public:
  ResidualMeter(Entries entries, Arithmetic arithmetic)
      : entries_(entries), stored_bits_(arithmetic == Arithmetic::kBf16 ? kBf16Bits : kFloatBits) {
    double errors = 0, results = 0;
    int differing = 0;
    for (const SumOfProducts& entry : entries) {
      const double error = squared_error(entry, exact_value(entry));
      errors += error;
      results += double{entry.result} * entry.result;
      differing += error != 0;
    }
    // Too few inexact entries prove nothing. BF16 needs more of them, because its 8 bits often
    // agree by chance.
    if (differing < (arithmetic == Arithmetic::kBf16 ? 3 : 1)) return;
    // Suppose that n entries have errors. A false model reduces all n errors to a fraction s of
    // their size with a chance of about sⁿ. So s is chosen to make that chance kChance.
    constexpr double kChance = 1e-6, kLargestShare = 0.25;
    const double share = std::min(kLargestShare, std::pow(kChance, 1.0 / differing));
    // The limit by `results` stops results that are all 0 from matching a model whose values are
    // only very small.
    allowed_ = share * share * std::min(errors, results);
  }

  // This function returns the model's residual, or nothing if the residual is too large.
  std::optional<double> of(const Model& model) const {
    double residual = 0;
    for (const SumOfProducts& entry : entries_) {
      residual += squared_error(entry, model(entry));
      if (!(residual < allowed_)) return std::nullopt;
    }
    return residual;
  }

 private:
  double squared_error(const SumOfProducts& entry, double sum) const {
    const double error =
        double{entry.result} - round_to_bits(static_cast<float>(sum), stored_bits_);
    return error * error;
  }

  Entries entries_;
  int stored_bits_;
  double allowed_ = 0;
};

// This function returns the cause that fits best, if it fits at least twice as closely as every
// other. Residuals are squares, so twice as close means a factor of 4.
std::optional<std::string> closest_cause(const PrecisionSample& sample, Entries entries) {
  if (entries.empty()) return std::nullopt;
  const ResidualMeter residuals(entries, sample.arithmetic);
  std::optional<std::string> cause;
  double best = INFINITY, second = INFINITY;
  for (const Hypothesis& hypothesis : hypotheses_for(sample, entries)) {
    double residual = INFINITY;
    for (const Model& model : hypothesis.models)
      residual = std::min(residual, residuals.of(model).value_or(INFINITY));
    second = std::min(second, std::max(best, residual));
    if (residual < best) cause = hypothesis.cause;
    best = std::min(best, residual);
  }
  return 4 * best < second ? cause : std::nullopt;
}

}  // namespace

std::optional<std::string> explain_precision(const PrecisionSample& sample) {
  std::vector<SumOfProducts> all = sample.wrong;
  all.insert(all.end(), sample.random.begin(), sample.random.end());
  std::optional<std::string> cause = closest_cause(sample, all);
  // BF16 results have only 8 bits, so the few wrong entries alone would prove too little.
  if (cause || sample.arithmetic == Arithmetic::kBf16) return cause;
  return closest_cause(sample, sample.wrong);  // Only some tiles may have lost bits.
}

float cut_to_bits(float value, int bits) {
  const int dropped = kFloatBits - bits;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) >> dropped << dropped);
}

// A value that lies halfway between two numbers is rounded to the even one.
float round_to_bits(float value, int bits) {
  if (bits == kFloatBits || !std::isfinite(value)) return value;
  const int dropped = kFloatBits - bits;
  const auto word = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t nearly_half = (1U << (dropped - 1)) - 1, is_odd = word >> dropped & 1;
  return cut_to_bits(std::bit_cast<float>(word + nearly_half + is_odd), bits);
}

}  // namespace course
