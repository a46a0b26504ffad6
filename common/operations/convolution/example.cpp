// This file runs a convolution of given values through a step, and has the lessons' worked example.

#include "common/operations/convolution/example.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/operations/convolution/problem.hpp"
#include "common/runner/own_data.hpp"
#include "common/support/strided.hpp"
#include "common/support/terminal.hpp"

namespace course {
namespace {

// This function copies `count` row-major matrices. With `transpose`, it transposes each one, which
// converts between the layouts NCHW and NHWC.
void copy_matrices(const float* from, float* to, std::int64_t count, std::int64_t rows,
                   std::int64_t cols, bool transpose) {
  if (!transpose) {
    std::copy_n(from, count * rows * cols, to);
    return;
  }
  for (std::int64_t i = 0; i < count; ++i)
    gather({from + i * rows * cols, 1, cols}, cols, rows, to + i * rows * cols);
}

}  // namespace

Example::Result Example::run(const Step& step, Layout layout, bool with_workspace) const {
  const ConvShape& z = shape;
  const bool nhwc = layout == Layout::kNhwc;
  std::vector<Bytes> inputs;
  const auto add = [&](const std::vector<float>& tensor, int count, int channels, int pixels) {
    float* to = inputs.emplace_back(tensor.size() * sizeof(float)).as<float>().data();
    copy_matrices(tensor.data(), to, count, channels, pixels, nhwc);
  };
  add(in, z.n, z.c, z.h * z.w);
  add(filters, z.k, z.c, z.r * z.s);
  if (!bias.empty()) add(bias, 1, z.k, 1);

  Result result;
  Step watched = step;
  if (with_workspace) {
    watched.call = [&](const Operands& x) {
      step.call(x);
      result.workspace.resize(x.workspace_bytes / sizeof(float));
      if (result.workspace.empty()) return;
      if (step.where != kGpu)
        std::copy_n(static_cast<const float*>(x.workspace), result.workspace.size(),
                    result.workspace.data());
      else
        check(cudaMemcpy(result.workspace.data(), x.workspace,
                         result.workspace.size() * sizeof(float), cudaMemcpyDeviceToHost),
              "reading the workspace");
    };
  }
  const Convolution problem(layout, !bias.empty(), Rounding::kWorstCase);
  Workbench workbench(problem, Convolution::shape(z), std::move(inputs));
  if (!run_on_own_data(workbench, watched, step.name,
                       can_be_checked(in, filters, z.taps(), bias))) {
    throw std::runtime_error("step " + step.name + " gave a wrong result");
  }
  result.out.resize(workbench.output().size() / sizeof(float));
  copy_matrices(reinterpret_cast<const float*>(workbench.output().data()), result.out.data(), z.n,
                z.p() * z.q(), z.k, nhwc);
  return result;
}

Example worked_example() {
  return {{.h = 5, .w = 5, .r = 3, .s = 3, .pad_h = 1, .pad_w = 1},
          {2, 2, 1, 1, 2, 2, 0, 1, 1, 0, 2, 0, 1, 2, 0, 1, 1, 1, 1, 1, 0, 0, 1, 0, 2},
          {1, 0, 0, 1, 1, 1, 1, 0, -1}};
}

void print_matrix(const std::string& title, std::span<const float> values, int rows, int cols) {
  values = values.first(std::size_t{1} * rows * cols);
  std::size_t width = 0;
  for (const float value : values) width = std::max(width, fmt::format("{:g}", value).size());
  print_heading(title, fmt::format("{}x{}", rows, cols));
  for (std::size_t i = 0; i < values.size(); ++i) {
    fmt::print("{}{:>{}g}{}", i % cols == 0 ? "  " : " ", values[i], width,
               (i + 1) % cols == 0 ? "\n" : "");
  }
}

}  // namespace course
