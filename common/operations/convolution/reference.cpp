// This file checks a convolution against float64, and looks for the cause if the result is wrong.
//
// Here, a pixel is one position (n, p, q) of the output, with all its k channels. Pixels are
// numbered in that order. A pixel's patch is the part of the input that lies under the filter.

#include "common/operations/convolution/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

#include "common/harness/mistakes.hpp"
#include "common/harness/precision.hpp"
#include "common/harness/random.hpp"
#include "common/operations/convolution/excerpts.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

using Index = std::int64_t;

// Of a large output, the check compares the first pixel, the last pixel, this many random pixels,
// and this many that suspect_pixels() finds.
constexpr Index kSampledPixels = 48, kSuspectPixels = 16;

// A Tensor4 is a view of a tensor in either layout. It is indexed as [picture or
// filter][channel][row][column].
template <class T>
struct Tensor4 {
  Tensor4(const T* data, Layout layout, Index c, Index h, Index w)
      : data(data),
        outer(c * h * w),
        channel(layout == Layout::kNchw ? h * w : 1),
        col(layout == Layout::kNchw ? 1 : c),
        row(w * col) {}

  const T& at(Index n, Index c, Index y, Index x) const {
    return data[n * outer + c * channel + y * row + x * col];
  }

  const T* data;
  // These are the strides of the four indices.
  Index outer, channel, col, row;
};

// A Reference computes the exact value of any output of a convolution.
struct Reference : Convolved {
  ConvShape z = shape;
  Index p = z.p(), q = z.q();
  Tensor4<float> input{in, layout, z.c, z.h, z.w}, weights{filters, layout, z.c, z.r, z.s};
  Tensor4<float> output{out, layout, z.k, p, q};

  const float& result(Index pixel, Index k) const {
    return output.at(pixel / q / p, k, pixel / q % p, pixel % q);
  }

  bool is_inner(Index pixel) const {  // An inner pixel's patch contains no padding.
    const Index top = pixel / q % p * z.stride_h - z.pad_h, left = pixel % q * z.stride_w - z.pad_w;
    return top >= 0 && left >= 0 && top + z.span_h() <= z.h && left + z.span_w() <= z.w;
  }

  // This function calls use(value, c, r, s) for each value of the pixel's patch that is not
  // padding.
  void for_patch(Index pixel, auto use) const {
    const Index n = pixel / q / p, top = pixel / q % p * z.stride_h - z.pad_h,
                left = pixel % q * z.stride_w - z.pad_w;
    for (Index r = 0; r < z.r; ++r) {
      const Index y = top + r * z.dilation_h;
      if (y < 0 || y >= z.h) continue;
      for (Index s = 0; s < z.s; ++s) {
        const Index x = left + s * z.dilation_w;
        if (x < 0 || x >= z.w) continue;
        for (Index c = 0; c < z.c; ++c) use(double{input.at(n, c, y, x)}, c, r, s);
      }
    }
  }

  ExactSum exact(Index pixel, Index k, bool with_bias = true, bool flipped = false) const {
    ExactSum sum;
    if (bias && with_bias) sum.add(bias[k]);
    for_patch(pixel, [&](double value, Index c, Index r, Index s) {
      sum.add(value *
              (flipped ? weights.at(k, c, z.r - 1 - r, z.s - 1 - s) : weights.at(k, c, r, s)));
    });
    return sum;
  }

  // `index` counts the output's entries in memory order.
  ExactSum exact_at(Index index) const {
    if (pooled) return largest_in_window(index);
    if (layout == Layout::kNhwc) return exact(index / z.k, index % z.k);
    return exact(index / (p * q) / z.k * p * q + index % (p * q), index / (p * q) % z.k);
  }

  // This is the exact value of a pooled output. `largest` starts at 0, which applies the ReLU.
  ExactSum largest_in_window(Index index) const {
    const Index rows = p / 2, cols = q / 2, pixel = index / z.k;
    const Index corner = (pixel / cols / rows * p + pixel / cols % rows * 2) * q + pixel % cols * 2;
    ExactSum largest;
    for (const Index step : {Index{0}, Index{1}, q, q + 1}) {
      const ExactSum sum = exact(corner + step, index % z.k);
      largest = {std::max(largest.value, sum.value), std::max(largest.magnitude, sum.magnitude),
                 std::max(largest.squares, sum.squares)};
    }
    return largest;
  }
};

WrongOutput show_convolution(const Reference& ref, const Accuracy& accuracy, Index wrong) {
  const ArrayShape shape = shape_of_output(ref);
  WrongOutput shown = compare_round(shape, ref.out, wrong, [&](Index index) {
    const ExactSum exact = ref.exact_at(index);
    return ExpectedEntry{{exact.value}, accuracy.accepts(ref.out[index], exact)};
  });
  shown.inputs = inputs_behind(ref, shape.coordinates_of(wrong));
  return shown;
}

// A convolution is linear in its filters. So a random weighted sum of the output's channels must
// equal the convolution with the same weighted sum of the filters. This function returns the pixels
// at which the two differ most.
std::vector<Index> suspect_pixels(const Reference& ref) {
  const ConvShape& z = ref.z;
  std::vector<double> channel_weights(z.k), mixed(z.taps()), residual(z.patches());
  double mixed_bias = 0;
  for (Index k = 0; k < z.k; ++k) {
    // Each weight has a random sign and a size between 1 and 2, so no channel is ignored.
    channel_weights[k] =
        (1 + static_cast<double>(random_bits(1, k)) * 0x1p-64) * (random_bits(2, k) % 2 ? 1 : -1);
    for (Index i = 0; i < z.taps(); ++i)
      mixed[i] += channel_weights[k] * ref.filters[k * z.taps() + i];
    if (ref.bias) mixed_bias += channel_weights[k] * ref.bias[k];
  }
  const Tensor4<double> filter(mixed.data(), ref.layout, z.c, z.r, z.s);
#pragma omp parallel for
  for (std::size_t pixel = 0; pixel < residual.size(); ++pixel) {
    double sum = mixed_bias;
    ref.for_patch(pixel, [&](double value, Index c, Index r, Index s) {
      sum += value * filter.at(0, c, r, s);
    });
    const float* first = &ref.result(pixel, 0);
    for (Index k = 0; k < z.k; ++k) sum -= channel_weights[k] * first[k * ref.output.channel];
    residual[pixel] = std::isnan(sum) ? INFINITY : std::abs(sum);
  }
  return largest_of(residual, kSuspectPixels);
}

std::vector<Index> pixels_to_compare(const Reference& ref) {
  const Index count = ref.z.patches();
  if (1.0 * count * ref.z.taps() * ref.z.k <= kWorkToCheckInFull && count <= Index{kWorthThreads}) {
    std::vector<Index> all(count);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::set<Index> pixels = {0, count - 1};
  for (Index i = 0; i < kSampledPixels; ++i)
    pixels.insert(static_cast<Index>(random_bits(3, i) % count));
  for (const Index pixel : suspect_pixels(ref)) pixels.insert(pixel);
  return {pixels.begin(), pixels.end()};
}

// This function returns every pixel that has an output beyond its error bound. The bound here has
// no allowance for errors from neighbouring outputs, so compare_pixels() makes the final decision.
std::vector<Index> pixels_beyond_bound(const Reference& ref, Rounding rounding) {
  const Accuracy accuracy(ref.z.taps() + (ref.bias != nullptr), ref.arithmetic, rounding);
  std::vector<char> is_beyond_bound(ref.z.patches());
#pragma omp parallel for
  for (std::size_t pixel = 0; pixel < is_beyond_bound.size(); ++pixel) {
    for (Index k = 0; k < ref.z.k && !is_beyond_bound[pixel]; ++k)
      is_beyond_bound[pixel] = !accuracy.accepts(ref.result(pixel, k), ref.exact(pixel, k));
  }
  std::vector<Index> pixels;
  for (Index pixel = 0; pixel < std::ssize(is_beyond_bound); ++pixel) {
    if (is_beyond_bound[pixel]) pixels.push_back(pixel);
  }
  return pixels;
}

// `wrong` holds indices into the outputs of these pixels: all channels of the first pixel, then
// those of the second, and so on.
std::optional<std::string> explain_lost_bits(const Reference& ref, const std::vector<Index>& pixels,
                                             const std::vector<std::size_t>& wrong) {
  constexpr std::size_t kMostSampled = 24;
  const auto entry_at = [&](std::size_t output) {
    const Index pixel = pixels[output / ref.z.k], k = static_cast<Index>(output) % ref.z.k;
    SumOfProducts entry{{}, {}, ref.result(pixel, k), 1, ref.bias ? ref.bias[k] : 0};
    ref.for_patch(pixel, [&](double value, Index c, Index r, Index s) {
      entry.a.push_back(static_cast<float>(value));
      entry.b.push_back(ref.weights.at(k, c, r, s));
    });
    return entry;
  };
  PrecisionSample sample{{}, {}, ref.arithmetic, "the input", "the filters"};
  for (std::size_t i = 0; i < wrong.size(); i += wrong.size() / kMostSampled + 1)
    sample.wrong.push_back(entry_at(wrong[i]));
  const std::size_t outputs = pixels.size() * ref.z.k;
  for (std::size_t i = 0; i < outputs; i += outputs / kMostSampled + 1) {
    if (!std::ranges::binary_search(wrong, i)) sample.random.push_back(entry_at(i));
  }
  return explain_precision(sample);
}

// This function tries the usual mistakes on a wrong entry, and names the one that gives its value.
std::optional<std::string> explain_value(const Reference& ref, Index pixel, Index k) {
  const float& result = ref.result(pixel, k);
  const auto gives = [&](const ExactSum& sum) {
    return sum.accepts(result, ref.z.taps() + 1, Rounding::kRandom);
  };
  if (is_unwritten(&result, sizeof(float)))
    return "it was never written, or it was made from workspace that never was";
  if (std::isnan(result))
    return "unset memory is NaN here, so something was read before it was written";
  if (gives(ref.exact(pixel, k, false))) return "the bias is missing";
  if (gives(ref.exact(pixel, k, true, true)))
    return "the filter is flipped, which it should not be here";
  return std::nullopt;
}

std::optional<std::string> explain_place(const Reference& ref, Index first_wrong,
                                         bool only_at_padding) {
  if (only_at_padding)
    return "only patches that reach into the padding are wrong: it must count as 0 on all four "
           "sides";
  if (first_wrong == ref.p * ref.q)
    return "the first picture is right, so look at how a picture is found in the batch";
  if (first_wrong > 0 && first_wrong % ref.q == 0)
    return "the rows before it are right, so look at the step from one row to the next";
  return std::nullopt;
}

// A maximum is not linear, so suspect_pixels() cannot help here, and a large output is sampled at
// random. But every output is tested for NaN, which finds those that were never written.
Verdict check_pooled(const Reference& ref, Rounding rounding) {
  const Index rows = ref.p / 2, cols = ref.q / 2, count = ref.z.n * rows * cols * ref.z.k;
  Accuracy accuracy(ref.z.taps() + 1, ref.arithmetic, rounding);
  const auto wrong_at = [&](Index index, std::string complaint) {
    return Verdict{.complaint = std::move(complaint),
                   .error = 1,
                   .wrong_output = show_convolution(ref, accuracy, index)};
  };
  const float* nan =
      std::find_if(ref.out, ref.out + count, [](float value) { return std::isnan(value); });
  if (nan != ref.out + count)
    return wrong_at(nan - ref.out, "some outputs are NaN, or were never written");
  const Index compared =
      ref.coverage == Coverage::kEveryEntry
          ? count
          : std::min(count, static_cast<Index>(kWorkToCheckInFull / 4 / ref.z.taps()) + 1);
  for (Index i = 0; i < compared; ++i) {
    const Index at = compared == count ? i : static_cast<Index>(random_bits(4, i) % count);
    const ExactSum largest = ref.largest_in_window(at);
    accuracy.add(ref.out[at], largest);
    if (!accuracy.accepts(ref.out[at], largest)) {
      return wrong_at(at, fmt::format("pooled output {} is {:.7g}, but should be {:.7g}", at,
                                      ref.out[at], largest.value));
    }
  }
  return accuracy.verdict();
}

Verdict compare_pixels(const Reference& ref, const std::vector<Index>& pixels, Rounding rounding) {
  const ConvShape& z = ref.z;
  std::vector<ExactSum> exact(pixels.size() * z.k);
#pragma omp parallel for if (exact.size() * z.taps() > kWorthThreads)
  for (std::size_t i = 0; i < exact.size(); ++i) exact[i] = ref.exact(pixels[i / z.k], i % z.k);

  std::vector<std::size_t> wrong;
  double typical_squares = 0;
  for (const ExactSum& sum : exact)
    typical_squares += sum.squares / static_cast<double>(exact.size());
  Accuracy accuracy(z.taps() + (ref.bias != nullptr), ref.arithmetic, rounding, typical_squares);
  bool only_at_padding = true, has_inner_patch = false;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const float result = ref.result(pixels[i / z.k], i % z.k);
    accuracy.add(result, exact[i]);
    const bool is_inner = ref.is_inner(pixels[i / z.k]);
    has_inner_patch = has_inner_patch || is_inner;
    if (accuracy.accepts(result, exact[i])) continue;
    wrong.push_back(i);
    only_at_padding = only_at_padding && !is_inner;
  }
  Verdict verdict = accuracy.verdict();
  if (wrong.empty() && verdict.correct()) return verdict;
  std::optional<std::string> cause = explain_lost_bits(ref, pixels, wrong);
  if (wrong.empty()) {
    if (cause) verdict.likely_causes = {*cause};
    return verdict;
  }

  const Index pixel = pixels[wrong[0] / z.k], k = wrong[0] % z.k;
  if (!cause) {
    cause =
        agreed(wrong, [&](std::size_t i) { return explain_value(ref, pixels[i / z.k], i % z.k); });
  }
  if (!cause) cause = explain_place(ref, pixel, only_at_padding && has_inner_patch);
  verdict = {fmt::format("the output at n = {}, k = {}, p = {}, q = {} is {:.7g}, but should be "
                         "{:.7g} ({} of {} examined are wrong)",
                         pixel / ref.q / ref.p, k, pixel / ref.q % ref.p, pixel % ref.q,
                         ref.result(pixel, k), exact[wrong[0]].value, with_commas(wrong.size()),
                         with_commas(exact.size())),
             accuracy.error()};
  verdict.wrong_output = show_convolution(ref, accuracy, &ref.result(pixel, k) - ref.out);
  if (cause) verdict.likely_causes = {*cause};
  return verdict;
}

}  // namespace

Verdict check_convolved(const Convolved& convolved, Rounding rounding) {
  const Reference ref{convolved};
  if (ref.pooled) return check_pooled(ref, rounding);
  const std::vector<Index> sample = pixels_to_compare(ref);
  Verdict verdict = compare_pixels(ref, sample, rounding);
  if (!verdict.correct() || ref.coverage == Coverage::kSample ||
      std::ssize(sample) == ref.z.patches())
    return verdict;

  const std::vector<Index> beyond_bound = pixels_beyond_bound(ref, rounding);
  if (beyond_bound.empty()) return verdict;
  std::vector<Index> pixels;
  std::ranges::set_union(sample, beyond_bound, std::back_inserter(pixels));
  return compare_pixels(ref, pixels, rounding);
}

}  // namespace course
