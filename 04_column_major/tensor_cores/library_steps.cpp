#include "04_column_major/tensor_cores/library_steps.hpp"

#include <course/narrow_gemm.hpp>

#include "04_column_major/problems/gemm_8bit.hpp"
#include "04_column_major/problems/gemm_bf16.hpp"

using namespace course;

static GemmOptions sizes_of(const Operands& x) {
  const int m = x.shape[0], n = x.shape[1], k = x.shape[2];
  return {
      .m = m,
      .n = n,
      .k = k,
      .batch = {batch_of(x.shape), std::int64_t{m} * k, std::int64_t{k} * n, std::int64_t{m} * n}};
}

static Step as_library(Step step) {
  step.role = kFurther;
  step.limits.huge = true;
  return step;
}

Step sgemm_step(Math math, const GpuTuning& tuning, Step step) {
  const auto options = [=](const Operands& x) {
    GemmOptions g = sizes_of(x);
    g.math = math;
    return g;
  };
  step.call = [=](const Operands& x) {
    sgemm(options(x), x.input<float>(0), x.input<float>(1), x.result<float>(),
          {x.workspace, x.workspace_bytes}, nullptr, tuning);
  };
  step.workspace = [=](const Operands& x) { return sgemm_workspace_bytes(options(x), tuning); };
  return as_library(step);
}

Step bf16_step(const GpuTuning& tuning, Step step) {
  const auto options = [](const Operands& x) {
    GemmOptions g = sizes_of(x);
    g.op_b = GemmBf16::of(x).transposes_b() ? Op::kTranspose : Op::kNone;
    return g;
  };
  step.call = [=](const Operands& x) {
    bf16_gemm(options(x), x.input<__nv_bfloat16>(0), x.input<__nv_bfloat16>(1),
              x.result<__nv_bfloat16>(), {x.workspace, x.workspace_bytes}, nullptr, tuning);
  };
  step.workspace = [=](const Operands& x) { return bf16_gemm_workspace_bytes(options(x)); };
  return as_library(step);
}

Step u8_step(const GpuTuning& tuning, Step step) {
  const auto options =
      [](const Operands& x) {  // C sets the order, and an operand in the other is transposed.
        const Gemm8Bit::Form& form = Gemm8Bit::of(x).form();
        GemmOptions g = sizes_of(x);
        g.order = form.c_by_columns ? Order::kColumnMajor : Order::kRowMajor;
        g.op_a = form.a_by_columns == form.c_by_columns ? Op::kNone : Op::kTranspose;
        g.op_b = form.b_by_columns == form.c_by_columns ? Op::kNone : Op::kTranspose;
        return g;
      };
  step.call = [=](const Operands& x) {
    const Gemm8Bit::Form& form = Gemm8Bit::of(x).form();
    const Gemm8Bit::Scale scale = Gemm8Bit::of(x).scale(x.shape[2]);
    u8_gemm(options(x), {form.a_offset, form.b_offset, scale.offset, scale.mult, scale.shift},
            x.input<std::uint8_t>(0), x.input<std::uint8_t>(1), x.result<std::uint8_t>(),
            {x.workspace, x.workspace_bytes}, nullptr, tuning);
  };
  step.workspace = [=](const Operands& x) { return u8_gemm_workspace_bytes(options(x)); };
  return as_library(step);
}
