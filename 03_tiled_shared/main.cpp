#include "common/operations/gemm/baselines.hpp"
#include "common/operations/gemm/own_matrices.hpp"
#include "common/operations/gemm/problem.hpp"

using namespace course;

static std::vector<Step> steps() {
  return {
      {.name = "tiled", .call = COURSE_STEP(Gemm, gemm_tiled), .idea = "tiles in shared memory"},
      {.name = "thread_column",
       .role = kFurther,
       .call = COURSE_STEP(Gemm, gemm_thread_column),
       .idea = "8 outputs a thread"},
      {.name = "register_tile",
       .role = kFurther,
       .call = COURSE_STEP(Gemm, gemm_register_tile),
       .idea = "8×8 outputs a thread"},
      {.name = "wide_loads",
       .role = kFurther,
       .call = COURSE_STEP(Gemm, gemm_wide_loads),
       .idea = "16 bytes a load"},
      {.name = "warp_tiles",
       .role = kFurther,
       .call = COURSE_STEP(Gemm, gemm_warp_tiles),
       .idea = "a compact tile for each warp"},
      {.name = "double_buffer",
       .role = kBest,
       .call = COURSE_STEP(Gemm, gemm_double_buffer),
       .idea = "asynchronous copies"},
      cublas_gemm(),
  };
}

int main(int argc, char** argv) {
  const std::vector<Experiment> tables = {
      {.name = "gemm",
       .title = "Tiled GEMM",
       .problem = std::make_shared<Gemm>(),
       .steps = steps(),
       .sizes = {.usual = cube(4096),
                 .simulated = cube(128),
                 .benchmark = {cube(4096), cube(8192)}}},
  };
  const Chapter chapter = {
      .name = "03_tiled_shared",
      .title = "reuse, from the shared tile to the speed of cuBLAS",
      .experiments = tables,
      .modes = {own_matrices("double_buffer")},
      .highlight = {.table = "gemm", .steps = {"tiled", "register_tile", "double_buffer"}}};
  return run_chapter(chapter, argc, argv);
}
