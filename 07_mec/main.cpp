#include "07_mec/explain.hpp"
#include "07_mec/step_lists.hpp"
#include "common/operations/convolution/own_data.hpp"
#include "common/operations/convolution/problem.hpp"

using namespace course;

int main(int argc, char** argv) {
  const auto nhwc = std::make_shared<Convolution>(Layout::kNhwc);
  const auto size = [&](const char* text) { return nhwc->parse_size(text); };
  const Shape small = size("2x8x18x18x32x3x3");
  const UsualSteps usual = {.on_gpu = "mec", .on_cpu = "cpu_mec"};

  const std::vector<Experiment> tables = {
      {.name = "cpu",
       .title = "On the CPU",
       .problem = nhwc,
       .steps = mec_on_cpu(),
       .sizes = {.usual = size("cv9/1"), .benchmark = Convolution::benchmark_layers(1)}},
      {.name = "gpu",
       .title = "On the GPU",
       .problem = nhwc,
       .steps = mec_on_gpu(),
       .sizes = {.usual = size("cv9"),
                 .simulated = small,
                 .benchmark = Convolution::benchmark_layers(32)}},
      {.name = "no_overlap",
       .title = "A stride as large as the filter",
       .problem = nhwc,
       .steps = mec_and_im2col(),
       .sizes = {.usual = size("32x64x56x56x64x2x2x2x0"),
                 .simulated = size("2x8x16x16x32x2x2x2x0")}},
      {.name = "single",
       .title = "One picture at a time",
       .problem = std::make_shared<ColdConvolution>(),
       .steps = mec_on_gpu(),
       .sizes = {.usual = size("cv9/1"),
                 .simulated = small,
                 .benchmark = Convolution::benchmark_layers(1)},
       .on_request = true},
      {.name = "pooling",
       .title = "With ReLU and pooling",
       .problem = std::make_shared<PooledConvolution>(),
       .steps = with_pooling(),
       .sizes = {.usual = size("cv7"), .simulated = small, .benchmark = {size("cv7"), size("cv9")}},
       .on_request = true},
  };
  const Chapter chapter = {
      .name = "07_mec",
      .title = "lower less",
      .experiments = tables,
      .modes = {filtered_picture(usual), own_tensors(usual), explanation(explain_mec)},
      .highlight = {.table = "cpu", .steps = {"cpu_mec", "cpu_im2col"}}};
  return run_chapter(chapter, argc, argv);
}
