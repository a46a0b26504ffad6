// This file convolves the user's own .npy tensors or picture, with one of a chapter's steps.

#include "common/operations/convolution/own_data.hpp"

#include <fmt/format.h>

#include <charconv>
#include <climits>

#include "common/device/device.hpp"
#include "common/files/npy.hpp"
#include "common/operations/convolution/example.hpp"
#include "common/operations/convolution/filters.hpp"
#include "common/operations/convolution/problem.hpp"
#include "common/runner/own_data.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// A Convolver chooses a step from the command line, and runs convolutions through it.
struct Convolver {
  Convolver(const Chapter& chapter, const Options& options, const UsualSteps& usual)
      : choice(choose_step(chapter, options,
                           options.steps.empty() && has_gpu() ? usual.on_gpu : usual.on_cpu)),
        problem(dynamic_cast<const Convolution*>(choice.experiment.problem.get())) {
    if (problem && !dynamic_cast<const PooledConvolution*>(problem)) return;
    throw InputError(fmt::format("step {} does more than convolve; choose another from --list",
                                 choice.step.name));
  }

  std::vector<float> operator()(const Example& example) const {
    require_convolution(example.shape);
    const Shape shape = Convolution::shape(example.shape);
    require_memory(*problem, shape, choice.step.uses_gpu());
    require_workspace(*problem, shape, choice.step, choice.experiment.steps);
    return example.run(choice.step, problem->layout(), false).out;
  }
  std::string describe_step() const {
    return fmt::format("by step {} on {}", choice.step.name, device_of(choice.step));
  }

  Choice choice;
  const Convolution* problem;
};

// This function reads an option such as "2", for both axes, or "2,1", for the height and the width.
std::pair<int, int> for_each_axis(const Options& options, const std::string& name,
                                  const std::string& usual) {
  const std::string text = options.given_or(name, usual);
  std::vector<int> values;
  for (const std::string& part : split(text, ',')) {
    const std::string digits = trim(part);
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), values.emplace_back());
    if (error != std::errc{} || *end || values.size() > 2) {
      throw InputError(fmt::format(
          "{} '{}' is malformed; give a whole number, or two as HEIGHT,WIDTH", name, text));
    }
  }
  return {values.front(), values.back()};
}

Tensor read_tensor(const std::string& path, std::size_t rank, std::string_view axes) {
  Tensor tensor = read_npy(path);
  if (tensor.shape.size() != rank) {
    throw InputError(
        fmt::format("'{}' has {} dimensions; reshape it to {}", path, tensor.shape.size(), axes));
  }
  if (tensor.values.empty() || tensor.values.size() > INT_MAX) {
    throw InputError(fmt::format("'{}' has {} values; it must have from 1 to {}", path,
                                 tensor.values.size(), INT_MAX));
  }
  return tensor;
}

int convolve_files(const Convolver& convolver, const Options& options) {
  const std::string& out = options.given.at("--out");
  require_output(out, ".npy");
  const auto [stride_h, stride_w] = for_each_axis(options, "--stride", "1");
  const auto [pad_h, pad_w] = for_each_axis(options, "--pad", "0");
  const auto [dilation_h, dilation_w] = for_each_axis(options, "--dilation", "1");
  Tensor in = read_tensor(options.given.at("--input"), 4, "(N, C, H, W)");
  Tensor filters = read_tensor(options.given.at("--weight"), 4, "(K, C, R, S)");
  Tensor bias = options.given.contains("--bias")
                    ? read_tensor(options.given.at("--bias"), 1, "(K,)")
                    : Tensor{};
  if (in.shape[1] != filters.shape[1]) {
    throw InputError(
        fmt::format("the input has {} channels and the filters have {}; they must agree, in the "
                    "orders NCHW and KCRS",
                    in.shape[1], filters.shape[1]));
  }
  if (!bias.shape.empty() && bias.shape[0] != filters.shape[0]) {
    throw InputError(fmt::format("the bias has {} values for {} filters; give one for each",
                                 bias.shape[0], filters.shape[0]));
  }

  const Shape x(in.shape.begin(), in.shape.end()), f(filters.shape.begin(), filters.shape.end());
  const ConvShape z{.n = x[0],
                    .c = x[1],
                    .h = x[2],
                    .w = x[3],
                    .k = f[0],
                    .r = f[2],
                    .s = f[3],
                    .stride_h = stride_h,
                    .stride_w = stride_w,
                    .pad_h = pad_h,
                    .pad_w = pad_w,
                    .dilation_h = dilation_h,
                    .dilation_w = dilation_w};
  const std::vector<float> result =
      convolver({z, std::move(in.values), std::move(filters.values), std::move(bias.values)});
  write_npy(out, {z.n, z.k, z.p(), z.q()}, result);
  fmt::print("Wrote {}: {}, {}.\n", out, to_string({z.n, z.k, z.p(), z.q()}),
             convolver.describe_step());
  return kSuccess;
}

int filter_file(const Convolver& convolver, const Options& options) {
  const std::string& out = options.given.at("OUT");
  const PictureFilter& filter = picture_filter(options.given_or("--filter", "edges"));
  require_image_path(out);
  Image image = read_image(options.given.at("IN"));
  filter.apply(image, convolver);
  write_image(out, image);
  fmt::print("Wrote {}: {}x{} pixels through the filter {}, {}.\n", out, image.width, image.height,
             filter.name, convolver.describe_step());
  return kSuccess;
}

}  // namespace

Mode own_tensors(const UsualSteps& usual) {
  return {"Your own tensors",
          {{"--input", "FILE", "An .npy file of shape (N, C, H, W)"},
           {"--weight", "FILE", "The filters, of shape (K, C, R, S)"},
           {"--bias", "FILE", "Of shape (K,)", false},
           {"--stride", "H[,W]", "The default is 1", false},
           {"--pad", "H[,W]", "Zeros on each side; the default is 0", false},
           {"--dilation", "H[,W]", "From one tap to the next; the default is 1", false},
           {"--out", "FILE", "Where to write the result, of shape (N, K, P, Q)"}},
          [=](const Chapter& chapter, const Options& options) {
            return convolve_files({chapter, options, usual}, options);
          }};
}

Mode filtered_picture(const UsualSteps& usual) {
  return {"Your own picture",
          {{"IN", "FILE", "A picture"},
           {"OUT", "FILE", "Where to write it, filtered"},
           {"--filter", "NAME", "edges (the default), blur or sharpen", false}},
          [=](const Chapter& chapter, const Options& options) {
            return filter_file({chapter, options, usual}, options);
          }};
}

Mode explanation(int (*explain)(const Chapter&)) {
  return {"The worked example",
          {{"--explain", "", "Print its lowered matrices"}},
          [=](const Chapter& chapter, const Options&) { return explain(chapter); }};
}

}  // namespace course
