#include "04_column_major/tensor_cores/tables.hpp"

#include "04_column_major/problems/gemm_8bit.hpp"
#include "04_column_major/problems/gemm_bf16.hpp"
#include "04_column_major/shared/requirements.hpp"
#include "04_column_major/step_lists.hpp"
#include "04_column_major/tensor_cores/cublas_int8.hpp"
#include "04_column_major/tensor_cores/library_steps.hpp"
#include "common/operations/gemm/baselines.hpp"

using namespace course;

#ifdef COURSE_SIMULATED  // Which has none of Hopper's instructions.
#define COURSE_HOPPER_STEP(Problem, function) Call()
#else
#define COURSE_HOPPER_STEP COURSE_STEP
#endif

static Step needing(const Requirement& need, Step step) {
  step.needs.push_back(need);
  return step;
}

static Step rung(Step step) {
  step.role = kFurther;
  step.workspace = Gemm::bind_workspace(GemmBf16::padded_bytes);
  return step;
}

static std::vector<Step> ladder() {
  return {
      rung({.name = "wmma",
            .call = COURSE_STEP(GemmBf16, gemm_wmma),
            .idea = "fragments in place of floats",
            .needs = {has_mma()}}),
      rung({.name = "mma",
            .call = COURSE_STEP(GemmBf16, gemm_mma),
            .idea = "ldmatrix and a swizzle",
            .needs = {has_mma()}}),
      rung({.name = "pipeline",
            .call = COURSE_STEP(GemmBf16, gemm_pipeline),
            .idea = "three stages of asynchronous copies",
            .needs = {has_mma()}}),
      rung({.name = "wgmma",
            .call = COURSE_HOPPER_STEP(GemmBf16, gemm_wgmma),
            .idea = "warp groups and TMA",
            .needs = {has_wgmma()}}),
      rung({.name = "persistent",
            .call = COURSE_HOPPER_STEP(GemmBf16, gemm_persistent),
            .idea = "a producer, two consumers, and blocks that stay",
            .needs = {has_wgmma()}}),
      bf16_step({}, {.name = "bf16_tuned",
                     .idea = "lib/: on Hopper, two blocks share their tile of B",
                     .differs_on_hopper = true}),
      needing(has_mma(), cublas_bf16()),
  };
}

std::vector<Step> bytes_on_tensor_cores() {
  return {
      on_bytes().back(),
      u8_step({.wgmma = false},
              {.name = "bytes_mma", .idea = "lib/: step 3, on bytes", .needs = {has_mma()}}),
      u8_step({.wgmma = true},
              {.name = "bytes_wgmma", .idea = "lib/: step 6, on bytes", .needs = {has_wgmma()}}),
      cublas_int8(),
  };
}

static Step split_best() {
  return sgemm_step(Math::kSplit, {},
                    {.name = "split_best",
                     .idea = "lib/: Math::kSplit; on Hopper, three FP16 products",
                     .differs_on_hopper = true});
}

static std::vector<Step> from_floats() {
  return {
      sgemm_step(Math::kFp32, {}, {.name = "fp32", .idea = "lib/, without tensor cores"}),
      {.name = "tf32",
       .role = kFurther,
       .call = COURSE_STEP(Gemm, gemm_tf32),
       .idea = "mma: fast, and less accurate",
       .arithmetic = Arithmetic::kTf32,
       .needs = {has_mma()}},
      {.name = "split",
       .role = kFurther,
       .call = COURSE_STEP(Gemm, gemm_split),
       .idea = "three TF32 products",
       .arithmetic = Arithmetic::kSplit,
       .needs = {has_mma()}},
      sgemm_step(Math::kSplitTf32, {.wgmma = false},
                 {.name = "split_mma", .idea = "lib/: the split, tuned", .needs = {has_mma()}}),
      sgemm_step(
          Math::kSplitTf32, {.wgmma = true},
          {.name = "split_wgmma", .idea = "lib/: the split on Hopper", .needs = {has_wgmma()}}),
      split_best(),
      cublas_gemm(),
      cublas_tf32(),
  };
}

std::vector<Experiment> tensor_core_tables() {
  const std::vector<Shape> large = {cube(4096), cube(8192)};
  return {
      {.name = "bf16",
       .title = "A·Bᵀ in BF16",
       .problem = std::make_shared<GemmBf16>(),
       .steps = ladder(),
       .sizes = {.usual = cube(4096), .simulated = cube(128), .benchmark = large},
       .on_request = true,
       .shows_error = true,
       .alternates = true},
      {.name = "int8",
       .title = "8-bit, on tensor cores",
       .problem = std::make_shared<Gemm8Bit>(),
       .steps = bytes_on_tensor_cores(),
       .sizes = {.usual = cube(4096), .simulated = cube(128), .benchmark = large},
       .on_request = true,
       .alternates = true},
      {.name = "tensor",
       .title = "Tensor cores, in TF32 and split",
       .problem = std::make_shared<Gemm>(),
       .steps = from_floats(),
       .sizes = {.usual = cube(4096), .simulated = {32, 32, 512}, .benchmark = large},
       .on_request = true,
       .shows_error = true,
       .alternates = true},
      {.name = "layers",
       .title = "A transformer's layers, and small cubes",
       .problem = std::make_shared<Gemm>(),
       .steps = {sgemm_step(Math::kFp32, {}, {.name = "tuned", .idea = "lib/, in FP32"}),
                 split_best(), cublas_gemm()},
       .sizes = {.usual = {2048, 3072, 768},
                 .simulated = {32, 32, 512},
                 .benchmark = {{2048, 2304, 768},
                               {2048, 3072, 768},
                               {2048, 768, 3072},
                               {512, 11008, 4096},
                               {512, 4096, 11008},
                               {1, 4096, 4096},
                               {16, 4096, 4096},
                               {4096, 64, 4096},
                               cube(128),
                               cube(256),
                               cube(512),
                               cube(1000),
                               cube(1500),
                               cube(3000)}},
       .on_request = true,
       .alternates = true},
  };
}
