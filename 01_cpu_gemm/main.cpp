#include "01_cpu_gemm/shared/library_step.hpp"
#include "common/operations/gemm/baselines.hpp"
#include "common/operations/gemm/own_matrices.hpp"
#include "common/operations/gemm/problem.hpp"

using namespace course;

static std::vector<Step> on_one_core() {
  return {
      {.name = "naive",
       .where = kCpu,
       .call = COURSE_STEP(Gemm, gemm_naive),
       .idea = "the definition",
       .limits = {.most_work = 3e8}},
      {.name = "loop_order",
       .where = kCpu,
       .call = COURSE_STEP(Gemm, gemm_loop_order),
       .idea = "walk along rows",
       .limits = {.most_work = 2e10}},
      {.name = "blocked",
       .where = kCpu,
       .call = COURSE_STEP(Gemm, gemm_blocked),
       .idea = "reuse what is in the cache",
       .limits = {.most_work = 2e10}},
      {.name = "packed",
       .where = kCpu,
       .role = kFurther,
       .call = COURSE_STEP(Gemm, gemm_packed),
       .idea = "packing and a SIMD micro-kernel"},
      cpu_library_step("tuned_1", kCpu, kBest, "lib/, on one thread"),
      openblas_gemm(kCpu),
  };
}

static std::vector<Step> on_all_cores() {
  return {
      {.name = "threads",
       .where = kAllCores,
       .role = kFurther,
       .call = COURSE_STEP(Gemm, gemm_threads),
       .idea = "OpenMP"},
      cpu_library_step("tuned", kAllCores, kBest, "lib/, with BLAS's options"),
      openblas_gemm(kAllCores),
  };
}

int main(int argc, char** argv) {
  const auto gemm = std::make_shared<Gemm>();
  const Experiment::Sizes sizes = {.usual = cube(2048),
                                   .benchmark = {cube(1024), cube(2048), cube(4096)}};
  const std::vector<Experiment> tables = {
      {.name = "one_core",
       .title = "One core",
       .problem = gemm,
       .steps = on_one_core(),
       .sizes = sizes},
      {.name = "all_cores",
       .title = "All cores",
       .problem = gemm,
       .steps = on_all_cores(),
       .sizes = sizes,
       .alternates = true},
  };
  const Chapter chapter = {
      .name = "01_cpu_gemm",
      .title = "matrix multiplication on a CPU, and why locality matters",
      .experiments = tables,
      .modes = {own_matrices("tuned")},
      .highlight = {
          .table = "one_core", .steps = {"naive", "loop_order", "tuned_1"}, .sizes = {"1024"}}};
  return run_chapter(chapter, argc, argv);
}
