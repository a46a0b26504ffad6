// The gradients are checked against the forward pass's definition. It is linear in the input and in
// the filters, so each term filter · input of an output hands that output's gradient to both
// factors.

#include <array>
#include <cmath>
#include <course/convolution.hpp>

#include "06_im2col_conv/shared/method_tests.hpp"
#include "common/harness/accuracy.hpp"
#include "common/harness/random.hpp"
#include "common/operations/convolution/problem.hpp"
#include "common/report/results.hpp"
#include "common/testing/findings.hpp"

using namespace course;
using namespace course::testing;

namespace {

using Floats = std::vector<float>;

Floats random_floats(int count, std::uint64_t seed) {
  Floats values(count);
  fill_random(values, seed);
  return values;
}

struct Gradients {
  explicit Gradients(const ConvOptions& options) : options(options) {
    const auto at = [&](int outer, int c, int y, int x, int channels, int h, int w) {
      return options.layout == Layout::kNchw ? ((outer * channels + c) * h + y) * w + x
                                             : ((outer * h + y) * w + x) * channels + c;
    };
    for (int output = 0; output < z.patches() * z.k; ++output) {
      const int k = output % z.k, q = output / z.k % z.q(), p = output / z.k / z.q() % z.p(),
                n = output / z.k / z.q() / z.p();
      const double gradient = out_gradient[at(n, k, p, q, z.k, z.p(), z.q())];
      for (int tap = 0; tap < z.taps(); ++tap) {
        const int c = tap % z.c, s = tap / z.c % z.s, r = tap / z.c / z.s;
        const int y = p * z.stride_h + r * z.dilation_h - z.pad_h,
                  x = q * z.stride_w + s * z.dilation_w - z.pad_w;
        if (y < 0 || y >= z.h || x < 0 || x >= z.w) continue;
        const int i = at(n, c, y, x, z.c, z.h, z.w), f = at(k, c, r, s, z.c, z.r, z.s);
        of_in[i].add(gradient * filters[f]);
        of_filters[f].add(gradient * in[i]);
      }
    }
  }

  void check_pass(ConvPass pass, bool on_gpu) const {
    const bool of_input = pass == ConvPass::kInputGradient;
    const std::vector<ExactSum>& exact = of_input ? of_in : of_filters;
    const Floats& other = of_input ? filters : in;
    Floats result(exact.size(), NAN);
    Floats space(
        (on_gpu ? conv_workspace_bytes : cpu_conv_workspace_bytes)(options, pass) / sizeof(float),
        NAN);
    const std::size_t bytes = space.size() * sizeof(float);
    if (on_gpu) {
      const DeviceBuffer<float> a{std::span(out_gradient)}, b{std::span(other)};
      const DeviceBuffer<float> c{std::span<const float>(result)}, d{std::span<const float>(space)};
      check_no_findings([&] {
        (of_input ? conv_input_gradient : conv_filter_gradient)(
            options, a.data(), b.data(), c.data(), {d.data(), bytes}, nullptr);
      });
      result = c.to_vector();
    } else {
      (of_input ? cpu_conv_input_gradient : cpu_conv_filter_gradient)(
          options, out_gradient.data(), other.data(), result.data(), {space.data(), bytes});
    }
    const int terms = of_input ? z.k * z.r * z.s : z.patches();
    std::size_t right = 0;
    while (right < exact.size() && exact[right].accepts(result[right], terms, Rounding::kRandom))
      ++right;
    INFO(to_string(Convolution::shape(z)), " of the input: ", of_input, ", on the GPU: ", on_gpu);
    CHECK(right == exact.size());
  }

  ConvOptions options;
  ConvShape z = options.shape;
  Floats in = random_floats(z.n * z.c * z.h * z.w, 1), filters = random_floats(z.k * z.taps(), 2);
  Floats out_gradient = random_floats(z.patches() * z.k, 3);
  std::vector<ExactSum> of_in{in.size()}, of_filters{filters.size()};
};

void check_forward(const ConvOptions& options) {
  const auto call = [&](ConvShape, const float* in, const float* filters, const float* bias,
                        float* out, void* space) {
    convolve(options, in, filters, bias, out, {space, conv_workspace_bytes(options)});
  };
  const auto workspace = [&](const Operands&) { return conv_workspace_bytes(options); };
  const Step step{"", kGpu, kCore, Convolution::bind(call), "", {}, workspace};
  const Convolution problem(options.layout, true);
  const Shape shape = Convolution::shape(options.shape);
  CHECK(describe_trouble(Workbench(problem, shape, 1).run(step, {}), to_string(shape)) == "");
}

Layout layout_of(int number) { return number % 2 ? Layout::kNchw : Layout::kNhwc; }

}  // namespace

TEST_CASE("both gradients, on random shapes") {
  for (int seed = 0; seed < 120; ++seed) {
    const bool small = seed < 24;
    const GpuTuning tuning = seed < 12 || seed >= 96
                                 ? GpuTuning{seed / 2 % GpuTuning::kTileShapes, 1 + seed % 3}
                                 : GpuTuning{};
    const Gradients gradients(
        {random_convolution(seed, small ? 6 : 32, seed % 5 > 2), layout_of(seed), tuning});
    for (const ConvPass pass : {ConvPass::kInputGradient, ConvPass::kFilterGradient}) {
      gradients.check_pass(pass, false);
      if (small || !kSimulated) gradients.check_pass(pass, true);
    }
  }
}

TEST_CASE("both gradients of inputs with many channels, in FP32 and split") {
  for (int seed = 0; seed < (kSimulated ? 16 : 240); ++seed) {
    ConvShape z = random_convolution(seed, kSimulated ? 4 : 20, seed % 5 > 2);
    z.c += 15 + seed % 4 + (kSimulated ? 0 : seed % 7 * 20);
    if (!kSimulated) z.k += seed % 6 * 27;
    if (seed % 8 == 6) z = {z.n, z.c, z.h, z.w, z.k};  // Pointwise.
    if (seed % 4 == 0) z.c += 8 - z.c % 8;
    if (seed % 8 < 2) z.k += 8 - z.k % 8;
    ConvOptions options{z, layout_of(seed % 4 == 3)};
    if (seed % 3 > 0) options.math = Math::kSplitTf32;
    if (seed % 3 == 2) options.tuning = {.tile = 1 + seed / 3 % 3, .wgmma = true, .packs = false};
    const Gradients gradients(options);
    gradients.check_pass(ConvPass::kInputGradient, true);
    if (!kSimulated || seed < 4) gradients.check_pass(ConvPass::kFilterGradient, true);
  }
}

TEST_CASE("the input gradient of one to four channels needs no lowered matrix") {
  for (int seed = 0; seed < (kSimulated ? 12 : 240); ++seed) {
    ConvShape z = random_convolution(seed, kSimulated ? 4 : 24);
    z.c = 1 + seed % 4;
    z.w += z.s + (4 + seed % 9) * z.stride_w;
    z.k = seed % 3 == 0 ? z.k + seed % 7 * 2 : 4 + seed % 11 * 4;
    const ConvOptions options{z, layout_of(seed / 4)};
    if (options.layout == Layout::kNhwc)
      CHECK(conv_workspace_bytes(options, ConvPass::kInputGradient) <=
            sizeof(float) * z.k * z.taps());
    Gradients(options).check_pass(ConvPass::kInputGradient, true);
  }
}

TEST_CASE("the forward pass, with each tile in each layout, split or whole") {
  for (int number = 0; number < 2 * GpuTuning::kTileShapes + 6; ++number) {
    ConvOptions options{{2, 3, 9, 8 + number / 2 % 2, 7 + number % 3, 3, 2, 1, 1, number % 3, 1},
                        layout_of(number),
                        {number / 2, 1 + number / 3 % 2}};
    if (options.tuning.tile >= GpuTuning::kTileShapes) {  // Tiles 1 to 3 again, on tensor cores.
      options.tuning.tile -= GpuTuning::kTileShapes - 1;
      options.shape.c = 13;
      options.math = Math::kSplitTf32;
    }
    check_forward(options);
  }
}

TEST_CASE("the forward pass on the best tensor cores, on random shapes") {
  for (int seed = 0; seed < (kSimulated ? 3 : 150); ++seed) {
    ConvShape z = random_convolution(seed, kSimulated ? 4 : 24, seed % 3 == 2);
    z.c += 64 / (z.r * z.s) + 1;  // Fewer taps than this would stay in FP32.
    if (seed % 2 == 0) z.c += 8 - z.c % 8;
    if (!kSimulated) z.k += seed % 5 * 31;
    const GpuTuning tuning = {.tile = 1 + seed / 3 % 3, .splits = seed % 3, .wgmma = true};
    check_forward({z, layout_of(seed % 4 == 3), tuning, Math::kSplitTf32});
  }
}

// A lane's loads take another form for each length of the runs in which the channels come.
TEST_CASE("all three passes in Hopper's gathering loop, for each tile and each run of channels") {
  if (tensor_cores() != TensorCores::kWgmma) return skip("that needs an H100 or H200");
  constexpr std::array kChannels = {64, 20, 48, 32, 19};
  for (int seed = 0; seed < (kSimulated ? 8 : 240); ++seed) {
    const int tile = (seed + 5) % 8;  // The first five are in TF32, and the other three in FP16.
    ConvShape z = random_convolution(seed, kSimulated ? 4 : 16, seed % 4 == 3);
    z.c = kChannels.at(seed % 5);
    z.k = kChannels.at(seed / 2 % 5) * (kSimulated ? 1 : 1 + seed % 3);
    z.n = 1 + 27 / (z.p() * z.q());  // A shorter sum would stay in FP32.
    const GpuTuning tuning{.tile = tile % 5, .splits = seed % 3, .wgmma = true, .packs = false};
    const ConvOptions options{z, layout_of(seed % 6 == 5), tuning,
                              tile < 5 ? Math::kSplitTf32 : Math::kSplit};
    check_forward(options);
    const Gradients gradients(options);
    gradients.check_pass(ConvPass::kInputGradient, true);
    gradients.check_pass(ConvPass::kFilterGradient, true);
  }
}

TEST_CASE("bad arguments are refused by name") {
  float x[1] = {};
  CHECK_THROWS_WITH(convolve({{.r = 2}}, x, x, x, x, {}),
                    doctest::Contains("argument r makes the filter taller"));
  CHECK_THROWS_WITH(cpu_convolve({{.stride_h = 0}}, x, x, x, x, {}),
                    doctest::Contains("argument stride_h"));
  CHECK_THROWS_WITH(convolve({}, x, nullptr, x, x, {}),
                    doctest::Contains("argument filters is null"));
  CHECK_THROWS_WITH(conv_input_gradient({}, x, x, x, {}), doctest::Contains("argument workspace"));
  CHECK_THROWS_WITH(conv_workspace_bytes({{.h = 50000, .w = 50000}}), doctest::Contains("2^31"));
}
