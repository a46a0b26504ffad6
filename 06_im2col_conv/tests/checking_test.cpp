// The check of a convolution can fail, and a picture's filters do what they say.

#include <cmath>
#include <course/convolution.hpp>

#include "06_im2col_conv/problems/gradient.hpp"
#include "common/files/picture/image.hpp"
#include "common/harness/workbench.hpp"
#include "common/operations/convolution/problem.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("one slightly wrong value among millions is found") {
  const Convolution problem(Layout::kNhwc, true);
  for (const float error : {0.0F, 0.01F}) {
    const auto spoilt = [&](ConvShape z, const float* in, const float* filters, const float* bias,
                            float* out, void*) {
      std::vector<std::byte> space(cpu_conv_workspace_bytes({z, Layout::kNhwc}));
      cpu_convolve({z, Layout::kNhwc}, in, filters, bias, out, {space.data(), space.size()});
      out[1'234'567] += error;
    };
    const Verdict verdict = Workbench(problem, problem.parse_size("cv7/1"), 1)
                                .run({"", kCpu, kCore, Convolution::bind(spoilt), ""}, {})
                                .verdict;
    CHECK(verdict.correct() == (error == 0));
    if (error != 0) CHECK(contains(verdict.complaint, "k = 7, p = 86, q = 198"));
  }
}

TEST_CASE("a gradient with a wrong or unwritten entry is found") {
  for (const ConvPass pass : {ConvPass::kInputGradient, ConvPass::kFilterGradient}) {
    const ConvolutionGradient problem(pass);
    for (const float error : {0.0F, 0.01F, NAN}) {
      const auto spoilt = [&](const Operands& x) {
        const ConvOptions options{Convolution::sizes(x.shape), Layout::kNhwc};
        std::vector<std::byte> space(cpu_conv_workspace_bytes(options, pass));
        (pass == ConvPass::kInputGradient ? cpu_conv_input_gradient : cpu_conv_filter_gradient)(
            options, x.input<float>(0), x.input<float>(1), x.result<float>(),
            {space.data(), space.size()});
        x.result<float>()[123] += error;
      };
      const Verdict verdict = Workbench(problem, problem.parse_size("2x5x9x8x7x3x3x2x1"), 1)
                                  .run({"", kCpu, kCore, Call(spoilt), ""}, {})
                                  .verdict;
      CHECK(verdict.correct() == (error == 0));
      if (error > 0) CHECK(contains(verdict.complaint, "entry 123 of the gradient"));
    }
  }
}

TEST_CASE("blur leaves no rim where the picture is clear, and no seam between its bands") {
  const TemporaryFolder folder;
  const auto blurred = [&](const Image& image) {
    write_image(folder / "in.png", image);
    REQUIRE(
        run("06_im2col_conv", {folder / "in.png", folder / "out.png", "--filter", "blur"}).status ==
        0);
    return read_image(folder / "out.png");
  };
  Image square(6, 1, 2);  // Clear black, and then opaque white.
  for (int i = 0; i < 12; ++i) square.pixels.data()[i] = static_cast<std::byte>(i < 6 ? 0 : 255);
  CHECK(blurred(square).pixels.data()[6] == std::byte{255});

  Image ramp(9000, 100, 1);  // A ramp's average is its middle.
  for (int i = 0; i < 900000; ++i) ramp.pixels.data()[i] = static_cast<std::byte>(i / 9000 * 2);
  const Image out = blurred(ramp);
  CHECK(std::equal(out.pixels.data() + 18000, out.pixels.data() + 882000,
                   ramp.pixels.data() + 18000));
}

TEST_CASE("filters on a picture with one sharp edge") {
  const TemporaryFolder folder;
  Image image(6, 3, 2);  // Grey and alpha.
  for (int i = 0; i < 18; ++i) {
    image.pixels.data()[2 * i] = static_cast<std::byte>(i % 6 < 3 ? 32 : 64);
    image.pixels.data()[2 * i + 1] = std::byte{200};
  }
  write_image(folder / "in.png", image);
  const auto top_row = [&](const char* filter, const char* step) {
    REQUIRE(run("06_im2col_conv",
                {folder / "in.png", folder / "out.png", "--filter", filter, "--step", step})
                .status == 0);
    const Image out = read_image(folder / "out.png");
    CHECK(out.pixels.data()[1] == std::byte{200});
    std::vector<int> row(6);
    for (int x = 0; x < 6; ++x) row[x] = static_cast<int>(out.pixels.data()[2 * x]);
    return row;
  };
  CHECK(top_row("edges", "implicit") == std::vector{0, 0, 128, 128, 0, 0});
  CHECK(top_row("blur", "im2col_nhwc") == std::vector{32, 34, 42, 54, 62, 64});
  CHECK(top_row("sharpen", "cpu_tuned") == std::vector{32, 32, 0, 96, 64, 64});
  check_refusal(run("06_im2col_conv", {folder / "in.png", folder / "out.png", "--filter", "glow"}),
                "choose from edges");
}
