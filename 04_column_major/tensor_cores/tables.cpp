#include "04_column_major/tensor_cores/tables.hpp"

#include "04_column_major/problems/batched.hpp"
#include "04_column_major/problems/gemm_8bit.hpp"
#include "04_column_major/problems/gemm_bf16.hpp"
#include "04_column_major/shared/requirements.hpp"
#include "04_column_major/step_lists.hpp"
#include "04_column_major/tensor_cores/cublas_int8.hpp"
#include "04_column_major/tensor_cores/library_steps.hpp"
#include "common/operations/gemm/baselines.hpp"

using namespace course;

static Step needing(const Requirement& need, Step step) {
  step.needs.push_back(need);
  return step;
}

static Step rung(Step step) {
  step.role = kFurther;
  step.workspace = Gemm::bind_workspace(GemmBf16::padded_bytes);
  return step;
}

static Step bf16_tuned() {
  return bf16_step(
      {}, {.name = "bf16_tuned", .idea = "lib/: on Hopper, a tile and a schedule for each shape"});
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
            .call = COURSE_STEP(GemmBf16, gemm_wgmma),
            .idea = "warpgroups and TMA",
            .needs = {has_wgmma()}}),
      rung({.name = "persistent",
            .call = COURSE_STEP(GemmBf16, gemm_persistent),
            .idea = "a producer, two consumers, and blocks that stay",
            .needs = {has_wgmma()}}),
      bf16_tuned(),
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
  return sgemm_step(
      Math::kSplit, {},
      {.name = "split_best", .idea = "lib/: Math::kSplit; on Hopper, three FP16 products"});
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

static std::vector<Step> split_and_rivals() {
  return {sgemm_step(Math::kFp32, {}, {.name = "tuned", .idea = "lib/, in FP32"}), split_best(),
          cublas_gemm()};
}

// The library against cuBLAS, on shapes from real networks.
static std::vector<Experiment> network_tables() {
  // The layers of a small transformer and of a large one, for few tokens and for many; then a cube,
  // and gradients of weights, whose K is long.
  const Experiment::Sizes layers = {.usual = {512, 4096, 4096},
                                    .simulated = {16, 32, 128},
                                    .benchmark = {{8, 4096, 4096},
                                                  {16, 14336, 4096},
                                                  {64, 4096, 14336},
                                                  {128, 6144, 4096},
                                                  {512, 4096, 4096},
                                                  {2048, 14336, 4096},
                                                  {256, 3072, 768},
                                                  {1024, 2304, 768},
                                                  {2048, 768, 3072},
                                                  {8192, 3072, 768},
                                                  cube(1024),
                                                  {128, 128, 65536},
                                                  {768, 768, 8192}}};
  // Attention's two products, for whole sequences and for one new token; experts; tiny matrices.
  const Experiment::Sizes batches = {.usual = {512, 512, 64, 96},
                                     .simulated = {16, 16, 64, 3},
                                     .benchmark = {{512, 512, 64, 96},
                                                   {512, 64, 512, 96},
                                                   {2048, 2048, 128, 16},
                                                   {2048, 128, 2048, 16},
                                                   {128, 128, 64, 384},
                                                   {4, 2048, 128, 128},
                                                   {512, 4096, 1024, 8},
                                                   {128, 2048, 1024, 32},
                                                   {32, 1408, 2048, 32},
                                                   {128, 128, 128, 256},
                                                   {64, 64, 64, 2048},
                                                   {32, 32, 32, 8192},
                                                   {16, 16, 16, 32768}}};
  const std::vector<Step> in_bf16 = {bf16_tuned(), needing(has_mma(), cublas_bf16())};
  const std::vector<Step> in_bytes = {u8_step({}, {.name = "bytes_tuned", .idea = "lib/: u8_gemm"}),
                                      cublas_int8()};
  const Gemm8Bit::Form along_k = {.b_by_columns = true};

  const auto table = [](const char* name, const char* title, std::shared_ptr<const Problem> problem,
                        const std::vector<Step>& steps, const Experiment::Sizes& sizes) {
    return Experiment{name, title, std::move(problem), steps, sizes, /*on_request=*/true};
  };
  return {
      table("bf16_nt", "Layers in BF16, A·Bᵀ", std::make_shared<GemmBf16>(), in_bf16, layers),
      table("bf16_nn", "Layers in BF16, A·B", std::make_shared<GemmBf16>(/*transposes_b=*/false),
            in_bf16, layers),
      table("int8_nt", "Layers in bytes, A·Bᵀ", std::make_shared<Gemm8Bit>(along_k), in_bytes,
            layers),
      table("int8_nn", "Layers in bytes, A·B", std::make_shared<Gemm8Bit>(), in_bytes, layers),
      table("bf16_batches", "Batches in BF16, A·Bᵀ", std::make_shared<Batched<GemmBf16>>(), in_bf16,
            batches),
      table("int8_batches", "Batches in bytes, A·Bᵀ", std::make_shared<Batched<Gemm8Bit>>(along_k),
            in_bytes, batches),
      table("split_batches", "Batches of floats, A·B", std::make_shared<Batched<Gemm>>(),
            split_and_rivals(), batches),
  };
}

std::vector<Experiment> tensor_core_tables() {
  const std::vector<Shape> large = {cube(4096), cube(8192)};
  std::vector<Experiment> tables = {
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
      // These steps are not timed in turns. `cublas` would always follow one that draws the GPU's
      // full power, and find the clock still lowered. As it is, the GPU rests during each check.
      {.name = "tensor",
       .title = "Tensor cores, in TF32 and split",
       .problem = std::make_shared<Gemm>(),
       .steps = from_floats(),
       .sizes = {.usual = cube(4096), .simulated = {32, 32, 512}, .benchmark = large},
       .on_request = true,
       .shows_error = true},
      {.name = "layers",
       .title = "A transformer's layers, and small cubes",
       .problem = std::make_shared<Gemm>(),
       .steps = split_and_rivals(),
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
  for (const Experiment& table : network_tables()) tables.push_back(table);
  return tables;
}
