#include <cuda_runtime.h>

#include "01_cpu_gemm/shared/library_step.hpp"
#include "02_naive_gpu/problems/vectors.hpp"
#include "common/operations/gemm/baselines.hpp"
#include "common/operations/gemm/own_matrices.hpp"
#include "common/operations/gemm/problem.hpp"

using namespace course;

void gemm_block_shape(const float* a, const float* b, float* c, int m, int n, int k, dim3 block);
void vector_warps(const float* a, const float* b, float* c, int n, int warps);

// These kernels have 2-D grids, and a grid's y stops at 65535 blocks.
static Limits rows_along_y(int per_block) { return {.grid_y_side = 0, .grid_y_step = per_block}; }
static Limits columns_along_y(int per_block) {
  return {.grid_y_side = 1, .grid_y_step = per_block};
}

static Step block_of(int x, int y) {
  const auto launch = [=](const float* a, const float* b, float* c, int m, int n, int k) {
    gemm_block_shape(a, b, c, m, n, k, dim3(x, y));
  };
  return {.name = "block_" + to_string({x, y}),
          .call = Gemm::bind(launch),
          .idea = "blocks of " + std::to_string(x * y) + " threads",
          .limits = rows_along_y(y)};
}

static std::vector<Step> coalescing() {
  return {
      {.name = "x_on_rows",
       .call = COURSE_STEP(Gemm, gemm_x_on_rows),
       .idea = "one thread for each output",
       .limits = columns_along_y(8)},
      {.name = "x_on_columns",
       .call = COURSE_STEP(Gemm, gemm_x_on_columns),
       .idea = "coalesced accesses",
       .limits = rows_along_y(8)},
      cublas_gemm(),
  };
}

static std::vector<Step> block_shapes() {
  return {
      block_of(1, 256), block_of(4, 3),   block_of(8, 8),   block_of(16, 16),
      block_of(32, 8),  block_of(32, 32), block_of(256, 1),
  };
}

static std::vector<Step> against_the_cpu() {
  return {
      {.name = "cpu_loop",
       .where = kCpu,
       .role = kBaseline,
       .call = COURSE_STEP(Gemm, gemm_cpu_loop),
       .idea = "the naive loop, on one core",
       .limits = {.most_work = 3e8}},
      cpu_library_step("cpu_best", kAllCores, kCore, "chapter 01's library, on all cores"),
      {.name = "with_transfers",
       .where = kGpuFromHost,
       .call = COURSE_STEP(Gemm, gemm_with_transfers),
       .idea = "allocating and copying too",
       .limits = rows_along_y(8)},
      {.name = "kernel_alone",
       .call = COURSE_STEP(Gemm, gemm_x_on_columns),
       .idea = "x_on_columns again",
       .limits = rows_along_y(8)},
  };
}

static std::vector<Step> vectors() {
  return {
      {.name = "add",
       .call = COURSE_STEP(VectorSum, vector_add),
       .idea = "one thread for each element"},
      {.name = "grid_stride",
       .call = COURSE_STEP(VectorSum, vector_grid_stride),
       .idea = "a fixed grid, and a loop"},
  };
}

static Step with_warps(int warps) {
  const auto launch = [=](const float* a, const float* b, float* c, int n) {
    vector_warps(a, b, c, n, warps);
  };
  return {.name = "warps_" + std::to_string(warps),
          .call = VectorSum::bind(launch),
          .idea = std::to_string(warps) + " warps on each multiprocessor",
          .file = "warps"};
}

static std::vector<Step> divergence() {
  return {
      {.name = "divergent",
       .call = COURSE_STEP(TwoRules, rules_divergent),
       .idea = "a warp takes both sides of an if"},
      {.name = "paired",
       .call = COURSE_STEP(TwoRules, rules_paired),
       .idea = "every lane does the same"},
  };
}

int main(int argc, char** argv) {
  const auto gemm = std::make_shared<Gemm>();
  const std::vector<Experiment> tables = {
      {.name = "coalescing",
       .title = "Which way x runs",
       .problem = gemm,
       .steps = coalescing(),
       .sizes = {.usual = cube(4096), .simulated = cube(64)}},
      {.name = "blocks",
       .title = "Block shapes",
       .problem = gemm,
       .steps = block_shapes(),
       .sizes = {.usual = cube(4096), .simulated = cube(64)}},
      {.name = "speed_up",
       .title = "Speed-up over the CPU",
       .problem = gemm,
       .steps = against_the_cpu(),
       .sizes = {.usual = cube(2000),
                 .benchmark = {cube(1000), cube(2000), cube(4000), cube(8000)}}},
      {.name = "vectors",
       .title = "Adding vectors",
       .problem = std::make_shared<VectorSum>(),
       .steps = vectors(),
       .sizes = {.usual = {1 << 25}, .simulated = {10'000}},
       .on_request = true},
      {.name = "warps",
       .title = "Few warps and many",
       .problem = std::make_shared<VectorSum>(),
       .steps = {with_warps(2), with_warps(8), with_warps(32), with_warps(64)},
       .sizes = {.usual = {1 << 25}, .simulated = {10'000}},
       .on_request = true},
      {.name = "divergence",
       .title = "Lanes that disagree",
       .problem = std::make_shared<TwoRules>(),
       .steps = divergence(),
       .sizes = {.usual = {1 << 22}, .simulated = {4096}},
       .on_request = true},
  };
  const Chapter chapter = {
      .name = "02_naive_gpu",
      .title = "one GPU thread for each output",
      .experiments = tables,
      .modes = {own_matrices("x_on_columns")},
      .highlight = {.table = "coalescing", .steps = {"x_on_rows", "x_on_columns"}}};
  return run_chapter(chapter, argc, argv);
}
