#include "06_im2col_conv/step_lists.hpp"

#include <course/convolution.hpp>

#include "04_column_major/shared/requirements.hpp"
#include "06_im2col_conv/cudnn/baseline.hpp"
#include "06_im2col_conv/shared/baselines.hpp"
#include "common/operations/convolution/problem.hpp"

using namespace course;

// lib/, in whichever layout the table has.
static Step library_step(const std::string& name, Where where, const std::string& idea,
                         Math math = Math::kFp32, ConvPass pass = ConvPass::kForward) {
  const auto options = [=](const Operands& x) {
    return ConvOptions{.shape = Convolution::sizes(x.shape),
                       .layout = dynamic_cast<const Convolution&>(*x.problem).layout(),
                       .math = math};
  };
  const auto call = [=](const Operands& x) {
    const float *first = x.input<float>(0), *second = x.input<float>(1);
    const float* bias = x.inputs.size() > 2 ? x.input<float>(2) : nullptr;
    auto* out = x.result<float>();
    const Workspace space{x.workspace, x.workspace_bytes};
    if (pass != ConvPass::kForward) {
      const auto gradient =
          pass == ConvPass::kInputGradient ? conv_input_gradient : conv_filter_gradient;
      return gradient(options(x), first, second, out, space, nullptr);
    }
    where == kGpu ? convolve(options(x), first, second, bias, out, space)
                  : cpu_convolve(options(x), first, second, bias, out, space);
  };
  const auto workspace = [=](const Operands& x) {
    return where == kGpu ? conv_workspace_bytes(options(x), pass)
                         : cpu_conv_workspace_bytes(options(x));
  };
  return {.name = name,
          .where = where,
          .role = kBest,
          .call = call,
          .idea = idea,
          .limits = {.dilation = true},
          .workspace = workspace};
}

Step implicit_step(const std::string& name) {
  return library_step(name, kGpu, "lib/: no lowered matrix");
}

Step im2col_nhwc_step() {
  return {.name = "im2col_nhwc",
          .call = COURSE_STEP(Convolution, conv_im2col_nhwc),
          .idea = "a patch becomes a row",
          .workspace = COURSE_CONV_WORKSPACE(conv_im2col_nhwc_workspace_bytes)};
}

Step cpu_im2col_step() {
  return {.name = "cpu_im2col",
          .where = kAllCores,
          .call = COURSE_STEP(Convolution, conv_cpu_im2col),
          .idea = "one GEMM, on all cores",
          .workspace = COURSE_CONV_WORKSPACE(conv_cpu_im2col_workspace_bytes)};
}

std::vector<Step> nchw_on_cpu() {
  return {
      {.name = "cpu_direct",
       .where = kCpu,
       .call = COURSE_STEP(Convolution, conv_cpu_direct),
       .idea = "the definition",
       .limits = {.most_work = 3e8}},
      library_step("cpu_tuned", kAllCores, "lib/: lowering in pieces"),
  };
}

std::vector<Step> nhwc_on_cpu() {
  return {
      cpu_im2col_step(),
      library_step("cpu_tuned_nhwc", kAllCores, "lib/: lowering in pieces"),
  };
}

std::vector<Step> nchw_on_gpu() {
  return {
      {.name = "direct",
       .call = COURSE_STEP(Convolution, conv_direct),
       .idea = "one thread for each output"},
      {.name = "im2col",
       .call = COURSE_STEP(Convolution, conv_im2col),
       .idea = "a patch becomes a column",
       .workspace = COURSE_CONV_WORKSPACE(conv_im2col_workspace_bytes)},
      {.name = "via_nhwc",
       .call = COURSE_STEP(Convolution, conv_via_nhwc),
       .idea = "transposes around im2col_nhwc",
       .workspace = COURSE_CONV_WORKSPACE(conv_via_nhwc_workspace_bytes)},
      implicit_step("implicit"),
  };
}

std::vector<Step> nhwc_on_gpu() {
  return {
      im2col_nhwc_step(),
      implicit_step("implicit_nhwc"),
      cudnn_convolution(),
  };
}

static Step split_step(const std::string& name, ConvPass pass) {
  Step split = library_step(name, kGpu, "lib/: the split, on tensor cores", Math::kSplit, pass);
  split.needs = {has_mma()};
  return split;
}

std::vector<Step> nhwc_on_tensor_cores() {
  return {split_step("implicit_split", ConvPass::kForward), cudnn_convolution()};
}

std::vector<Step> in_both_modes(ConvPass pass) {
  return {library_step("fp32", kGpu, "lib/, without tensor cores", Math::kFp32, pass),
          split_step("split", pass), cudnn_convolution(pass)};
}
