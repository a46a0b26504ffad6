#include "04_column_major/problems/sgemm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "04_column_major/problems/strided_product.hpp"
#include "common/device/cublas.hpp"
#include "common/harness/mistakes.hpp"
#include "common/operations/gemm/baselines.hpp"
#include "common/support/text.hpp"

namespace course {

Call Sgemm::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    const Arguments g = arguments(x);
    function(g.transpose_a, g.transpose_b, g.m, g.n, g.k, g.alpha, x.input<float>(0), g.lda,
             x.input<float>(1), g.ldb, g.beta, x.result<float>(), g.ldc);
  };
}

Sgemm::Arguments Sgemm::arguments(const Operands& x) {
  return dynamic_cast<const Sgemm&>(*x.problem).arguments(x.shape);
}

Sgemm::Arguments Sgemm::arguments(const Shape& shape) const {
  const int m = shape[0], n = shape[1], k = shape[2];
  const auto with_gaps = [&](int length, int gaps) {
    return static_cast<int>(
        std::min<std::int64_t>(length + std::int64_t{gaps} * form_.gap, INT32_MAX));
  };
  const int lda = with_gaps(form_.transpose_a ? k : m, 1);
  const int ldb = with_gaps(form_.transpose_b ? n : k, 2), ldc = with_gaps(m, 3);
  return {form_,
          m,
          n,
          k,
          lda,
          ldb,
          ldc,
          std::int64_t{lda} * (form_.transpose_a ? m : k),
          std::int64_t{ldb} * (form_.transpose_b ? k : n),
          std::int64_t{ldc} * n};
}

Extents Sgemm::extents(const Shape& shape) const {
  const Arguments g = arguments(shape);
  // Capped far beyond any memory, so that an absurd size cannot wrap around to a small one.
  const auto all = [&](std::int64_t stride) {
    return array_of<float>(std::min<std::uint64_t>(stride, UINT64_MAX / g.batch) * g.batch);
  };
  Extents extents{{all(g.stride_a), all(g.stride_b)}, all(g.stride_c)};
  if (updates_output()) extents.inputs.push_back(extents.output);
  return extents;
}

std::string Sgemm::variant() const {
  std::vector<std::string> parts;
  if (form_.transpose_a) parts.emplace_back("A transposed");
  if (form_.transpose_b) parts.emplace_back("B transposed");
  if (form_.alpha != 1) parts.push_back(fmt::format("alpha = {}", form_.alpha));
  if (form_.beta != 0) parts.push_back(fmt::format("beta = {}", form_.beta));
  if (form_.gap != 0) parts.emplace_back("gaps between columns");
  return parts.empty() ? "" : "with " + join(parts, ", ");
}

// C is shown as it lies in memory, with a row of the excerpt for each of its columns.
static WrongOutput show_written_gap(const Sgemm::Arguments& g, const float* c, const float* before,
                                    std::int64_t gap) {
  const auto is_kept = [&](std::int64_t index) {
    return index % g.ldc < g.m || (before ? std::bit_cast<std::uint32_t>(c[index]) ==
                                                std::bit_cast<std::uint32_t>(before[index])
                                          : is_unwritten(c + index, sizeof(float)));
  };
  while (is_kept(gap)) ++gap;
  WrongOutput shown = compare_round({"c as stored", {{"col", g.n}, {"row", g.ldc}}}, c, gap,
                                    [&](std::int64_t index) {
                                      return ExpectedEntry{{}, is_kept(index)};
                                    });
  shown.expected.reset();
  return shown;
}

Verdict Sgemm::check(const Operands& x) const {
  const Arguments g = arguments(x.shape);
  const auto op = [](const float* data, int ld, bool transpose) {
    return transpose ? Strided{data, ld, 1} : Strided{data, 1, ld};
  };
  Verdict worst;
  for (int product = 0; product < g.batch; ++product) {
    const float* c = x.result<float>() + product * g.stride_c;
    const float* before = updates_output() ? x.input<float>(2) + product * g.stride_c : nullptr;
    for (std::int64_t gap = g.m; g.gap > 0 && gap < g.stride_c; gap += g.ldc) {
      const std::size_t bytes = (g.ldc - g.m) * sizeof(float);
      if (before ? !std::memcmp(c + gap, before + gap, bytes) : is_unwritten(c + gap, bytes))
        continue;
      return {fmt::format("the gap after column {} of C was written", gap / g.ldc),
              1,
              {"C's columns are ldc apart, and only the first m floats of each are C's"},
              {},
              show_written_gap(g, c, before, gap)};
    }
    Verdict verdict = check_strided_product(
        {op(x.input<float>(0) + product * g.stride_a, g.lda, g.transpose_a),
         op(x.input<float>(1) + product * g.stride_b, g.ldb, g.transpose_b), op(c, g.ldc, false),
         g.m, g.n, g.k, g.alpha, g.beta, before, Arithmetic::kFp32, x.coverage},
        rounding_);
    if (verdict.wrong_output && g.transpose_a)
      verdict.wrong_output->inputs.at(0).name = "A transposed";
    if (verdict.wrong_output && g.transpose_b)
      verdict.wrong_output->inputs.at(1).name = "B transposed";
    if (!verdict.correct()) return verdict;
    worst.error = std::max(worst.error, verdict.error);
  }
  return worst;
}

Step cublas_sgemm() {
  Step step = cublas_gemm();
#ifndef COURSE_SIMULATED
  step.call = [](const Operands& x) {
    const Sgemm::Arguments g = Sgemm::arguments(x);
    const auto op = [](bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const float *a = x.input<float>(0), *b = x.input<float>(1);
    auto* c = x.result<float>();
    check(g.batch == 1
              ? cublasSgemm(cublas_handle(), op(g.transpose_a), op(g.transpose_b), g.m, g.n, g.k,
                            &g.alpha, a, g.lda, b, g.ldb, &g.beta, c, g.ldc)
              : cublasSgemmStridedBatched(cublas_handle(), op(g.transpose_a), op(g.transpose_b),
                                          g.m, g.n, g.k, &g.alpha, a, g.lda, g.stride_a, b, g.ldb,
                                          g.stride_b, &g.beta, c, g.ldc, g.stride_c, g.batch));
  };
#endif
  return step;
}

}  // namespace course
