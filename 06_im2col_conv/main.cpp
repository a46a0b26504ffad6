#include "06_im2col_conv/explain.hpp"
#include "06_im2col_conv/problems/gradient.hpp"
#include "06_im2col_conv/step_lists.hpp"
#include "common/operations/convolution/own_data.hpp"
#include "common/operations/convolution/problem.hpp"

using namespace course;

static Experiment layers(const std::string& name, const std::string& title, ConvPass pass,
                         const std::vector<Shape>& sizes) {
  const auto problem = pass == ConvPass::kForward ? std::make_shared<Convolution>(Layout::kNhwc)
                                                  : std::make_shared<ConvolutionGradient>(pass);
  return {.name = name,
          .title = title,
          .problem = problem,
          .steps = in_both_modes(pass),
          .sizes = {.usual = sizes.at(2),
                    .simulated = problem->parse_size("1x16x8x8x16x3x3x1x1"),
                    .benchmark = sizes},
          .on_request = true,
          .shows_error = true};
}

int main(int argc, char** argv) {
  const auto nchw = std::make_shared<Convolution>(Layout::kNchw);
  const auto nhwc = std::make_shared<Convolution>(Layout::kNhwc);
  const auto size = [&](const char* text) { return nhwc->parse_size(text); };
  const Shape small = size("2x8x18x18x32x3x3");
  const UsualSteps usual = {.on_gpu = "implicit", .on_cpu = "cpu_tuned"};
  const std::vector<Shape> resnet = Convolution::residual_layers(32);
  const std::vector<Shape> other = Convolution::other_layers();

  const std::vector<Experiment> tables = {
      {.name = "cpu",
       .title = "NCHW on the CPU",
       .problem = nchw,
       .steps = nchw_on_cpu(),
       .sizes = {.usual = size("cv9/4")}},
      {.name = "cpu_nhwc",
       .title = "NHWC on the CPU",
       .problem = nhwc,
       .steps = nhwc_on_cpu(),
       .sizes = {.usual = size("cv9/4")}},
      {.name = "nchw",
       .title = "NCHW on the GPU",
       .problem = nchw,
       .steps = nchw_on_gpu(),
       .sizes = {.usual = size("cv9"), .simulated = small}},
      {.name = "nhwc",
       .title = "NHWC on the GPU",
       .problem = nhwc,
       .steps = nhwc_on_gpu(),
       .sizes = {.usual = size("cv9"),
                 .simulated = small,
                 .benchmark = Convolution::benchmark_layers(32)}},
      {.name = "single",
       .title = "NHWC, one picture at a time",
       .problem = std::make_shared<ColdConvolution>(),
       .steps = nhwc_on_gpu(),
       .sizes = {.usual = size("cv9/1"),
                 .simulated = small,
                 .benchmark = Convolution::benchmark_layers(1)},
       .on_request = true},
      {.name = "tensor",
       .title = "NHWC on tensor cores, against FP32",
       .problem = nhwc,
       .steps = nhwc_on_tensor_cores(),
       .sizes = {.usual = size("cv9"),
                 .simulated = small,
                 .benchmark = Convolution::benchmark_layers(32)},
       .on_request = true,
       .shows_error = true},
      layers("resnet", "A residual network's layers", ConvPass::kForward, resnet),
      layers("input_gradient", "Their inputs' gradients", ConvPass::kInputGradient, resnet),
      layers("filter_gradient", "Their filters' gradients", ConvPass::kFilterGradient, resnet),
      layers("other", "Other networks' layers", ConvPass::kForward, other),
      layers("other_input_gradient", "Their inputs' gradients", ConvPass::kInputGradient, other),
      layers("other_filter_gradient", "Their filters' gradients", ConvPass::kFilterGradient, other),
  };
  const Chapter chapter = {
      .name = "06_im2col_conv",
      .title = "convolution is a GEMM",
      .experiments = tables,
      .modes = {filtered_picture(usual), own_tensors(usual), explanation(explain_im2col)},
      .highlight = {.table = "nchw", .steps = {"direct", "im2col"}}};
  return run_chapter(chapter, argc, argv);
}
