// For each row of scores, the mean of some values, weighted by the row's softmax.

#include <algorithm>
#include <array>

#include "common/grader/formula.hpp"
#include "common/grader/kind.hpp"

using namespace course;

namespace {

class WeightedMean : public Formula<float> {
 public:
  enum class Scores { kModerate, kRising, kVeryNegative };

  explicit WeightedMean(Scores scores) : scores_(scores) {}

  static Call bind(auto* function) {
    return [=](const Operands& x) {
      function(x.input<float>(0), x.input<float>(1), x.result<float>(), x.shape[0], x.shape[1]);
    };
  }

  std::string_view size_syntax() const override { return "ROWSxCOLS"; }
  Extents extents(const Shape& shape) const override {
    constexpr std::array kFills = {fill<Scores::kModerate>, fill<Scores::kRising>,
                                   fill<Scores::kVeryNegative>};
    const std::uint64_t rows = shape[0], cols = shape[1];
    return {.inputs = {array_of<float>(rows * cols, kFills.at(static_cast<int>(scores_))),
                       array_of<float>(cols)},
            .output = array_of<float>(rows)};
  }
  std::vector<Shape> ragged_shapes() const override {
    return {{1, 1}, {3, 2}, {2, 32}, {9, 33}, {3, 257}, {70, 3}, {2, 5003}};
  }
  std::string variant() const override {
    return std::array{"", "with rising scores", "with scores near -1000"}.at(
        static_cast<int>(scores_));
  }

 private:
  // The rise is gentle, so that earlier scores still count, but for leaps that no double can hold.
  template <Scores kScores>
  static void fill(Bytes& input, std::uint64_t seed) {
    const std::span<float> scores = input.as<float>();
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const std::size_t place = i % 5003;
      const float rising = 0.02F * static_cast<float>(place) + (place >= 100 ? 800.0F : 0.0F);
      scores[i] = 2 * random_float(seed, i) + (kScores == Scores::kModerate ? 0
                                               : kScores == Scores::kRising ? rising
                                                                            : -1000);
    }
  }

  // What a warp would get, if each lane took every 32nd score and did not rescale all it should.
  struct Rescaled {
    bool sum = true, total = true, when_joining = true;
  };
  static double by_a_warp(std::span<const float> scores, const float* values, Rescaled rescaled) {
    const double largest_of_all = std::ranges::max(scores);
    double sum_of_all = 0, total_of_all = 0;
    for (std::size_t lane = 0; lane < std::min<std::size_t>(32, scores.size()); ++lane) {
      double largest = scores[lane], sum = 0, total = 0;
      for (std::size_t i = lane; i < scores.size(); i += 32) {
        const double rescale = scores[i] > largest ? std::exp(largest - scores[i]) : 1;
        largest = std::max<double>(largest, scores[i]);
        const double weight = std::exp(scores[i] - largest);
        sum = sum * (rescaled.sum ? rescale : 1) + weight * values[i];
        total = total * (rescaled.total ? rescale : 1) + weight;
      }
      const double rescale = rescaled.when_joining ? std::exp(largest - largest_of_all) : 1;
      sum_of_all += sum * rescale;
      total_of_all += total * rescale;
    }
    return sum_of_all / total_of_all;
  }

  std::string advice_for(std::span<const float> scores, const float* values, float result) const {
    if (!std::isfinite(result)) {
      return scores_ == Scores::kModerate
                 ? "a lane with no score may have taken -INFINITY from -INFINITY, which is NaN"
                 : "a weight overflowed, or all underflowed to 0: subtract the largest score so "
                   "far";
    }
    const auto gives = [&](Rescaled rescaled) {
      return std::abs(result - by_a_warp(scores, values, rescaled)) < 1e-5;
    };
    if (gives({.when_joining = false}))
      return "the lanes' sums are joined without being rescaled to the same largest score";
    if (gives({.sum = false})) return "the sum of values is not rescaled when a larger score comes";
    if (gives({.total = false})) return "the total is not rescaled when a larger score comes";
    if (gives({.sum = false, .total = false}))
      return "nothing is rescaled when a larger score comes";
    return {};
  }

  ArrayShapes array_shapes(const Shape& shape) const override {
    const ArrayShape::Axis rows{"row", shape[0]}, cols{"col", shape[1]};
    return {{{"scores", {rows, cols}}, {"values", {cols}}}, {"out", {rows}}};
  }

  Expected expect(const Operands& x, int row, float result) const override {
    const std::size_t cols = x.shape[1];
    const std::span scores(x.input<float>(0) + row * cols, cols);
    // No value is larger than 1. These are the sums' roundings, the fast exponential's, and one at
    // the size of the scores themselves.
    const auto terms = static_cast<double>(cols);
    Expected expected = {by_a_warp(scores, x.input<float>(1), {}),
                         0x1p-24 * (4 * std::sqrt(terms) + 0.01 * terms + 256 +
                                    2 * std::abs(std::ranges::max(scores)))};
    if (std::abs(result - expected.value) <= expected.tolerance) return expected;
    expected.advice = advice_for(scores, x.input<float>(1), result);
    return expected;
  }

  Scores scores_;
};

}  // namespace

COURSE_KIND(weighted_mean) {
  using Scores = WeightedMean::Scores;
  return {.signature = COURSE_SIGNATURE(WeightedMean::bind, const float* scores,
                                        const float* values, float* out, int rows, int cols),
          .problems = each_of<WeightedMean>(
              std::vector{Scores::kModerate, Scores::kRising, Scores::kVeryNegative}),
          .sizes = {.budget = {32, 1024}, .timed_on_cpu = {4096, 4096}}};
}
