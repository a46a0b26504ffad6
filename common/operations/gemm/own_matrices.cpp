// This file multiplies two matrices from the user's .npy files, with one of a chapter's steps.

#include "common/operations/gemm/own_matrices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "common/files/npy.hpp"
#include "common/operations/gemm/problem.hpp"
#include "common/runner/own_data.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/strided.hpp"
#include "common/support/terminal.hpp"

namespace course {
namespace {

Tensor read_matrix(const std::string& path) {
  Tensor tensor = read_npy(path);
  if (tensor.shape.size() != 2) {
    throw InputError(fmt::format("'{}' has {} dimensions; reshape it into a matrix, which has 2",
                                 path, tensor.shape.size()));
  }
  if (tensor.values.empty() || std::max(tensor.shape[0], tensor.shape[1]) > INT_MAX) {
    throw InputError(fmt::format("'{}' is {}x{}; each side must be from 1 to {}", path,
                                 tensor.shape[0], tensor.shape[1], INT_MAX));
  }
  return tensor;
}

// This function copies a row-major rows×cols matrix. With `other_order`, the copy is column-major.
void reorder(const float* from, float* to, std::int64_t rows, std::int64_t cols, bool other_order) {
  other_order ? gather({from, 1, cols}, cols, rows, to) : gather({from, cols, 1}, rows, cols, to);
}

int multiply_files(const Chapter& chapter, const Options& options, const std::string& usual_step) {
  const auto [experiment, step] = choose_step(chapter, options, usual_step);
  const auto* gemm = dynamic_cast<const Gemm*>(experiment.problem.get());
  const std::unique_ptr<Gemm> problem = gemm ? gemm->for_any_inputs() : nullptr;
  if (!problem) {
    throw InputError(
        fmt::format("step {} of table {} does not compute a plain product of floats; "
                    "choose another from --list",
                    step.name, experiment.name));
  }
  const std::string& out = options.given.at("--out");
  require_output(out, ".npy");
  const Tensor a = read_matrix(options.given.at("--a")), b = read_matrix(options.given.at("--b"));
  if (a.shape[1] != b.shape[0]) {
    throw InputError(fmt::format("A is {}x{} and B is {}x{}; B needs as many rows as A has columns",
                                 a.shape[0], a.shape[1], b.shape[0], b.shape[1]));
  }

  const Shape shape = {static_cast<int>(a.shape[0]), static_cast<int>(b.shape[1]),
                       static_cast<int>(a.shape[1])};
  require_memory(*problem, shape, step.uses_gpu());
  const bool by_columns = problem->column_major();
  std::vector<Bytes> inputs;
  for (const Tensor* matrix : {&a, &b}) {
    Bytes& bytes = inputs.emplace_back(matrix->values.size() * sizeof(float));
    reorder(matrix->values.data(), bytes.as<float>().data(), matrix->shape[0], matrix->shape[1],
            by_columns);
  }
  const bool checkable = can_be_checked(a.values, b.values, shape[2]);

  Workbench workbench(*problem, shape, std::move(inputs));
  if (!run_on_own_data(workbench, step, chapter.name + "/" + step.name, checkable))
    return kWrongResult;
  std::vector<float> c(problem->extents(shape).output.count);
  reorder(reinterpret_cast<const float*>(workbench.output().data()), c.data(), shape[1], shape[0],
          by_columns);
  write_npy(out, {shape[0], shape[1]}, c);
  fmt::print("Wrote {}: {}x{}, by step {} on {}.\n", out, shape[0], shape[1], step.name,
             device_of(step));
  return kSuccess;
}

}  // namespace

Mode own_matrices(const std::string& usual_step) {
  return {"Your own matrices",
          {{"--a", "FILE", "An .npy file with A, of float32 or float64"},
           {"--b", "FILE", "An .npy file with B"},
           {"--out", "FILE", "Where to write A·B, as float32"}},
          [=](const Chapter& chapter, const Options& options) {
            return multiply_files(chapter, options, usual_step);
          }};
}

}  // namespace course
