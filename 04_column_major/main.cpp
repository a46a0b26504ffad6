#include "04_column_major/problems/gemm_8bit.hpp"
#include "04_column_major/problems/sgemm.hpp"
#include "04_column_major/step_lists.hpp"
#include "04_column_major/tensor_cores/tables.hpp"
#include "04_column_major/three_mistakes.hpp"
#include "common/operations/gemm/own_matrices.hpp"

using namespace course;

static std::shared_ptr<Sgemm> sgemm_problem(const Sgemm::Form& form = {}) {
  return std::make_shared<Sgemm>(form);
}

// lib/ against cuBLAS, in one pair of transposes.
static Experiment transposes(const std::string& name, const std::string& title,
                             const Sgemm::Form& form) {
  return {.name = name,
          .title = title,
          .problem = sgemm_problem(form),
          .steps = libraries(),
          .sizes = {.usual = cube(2048),
                    .simulated = cube(64),
                    .benchmark = {cube(2048), cube(4096), cube(8192)}},
          .on_request = true};
}

int main(int argc, char** argv) {
  const Experiment::Sizes sizes = {.usual = cube(2048), .simulated = cube(64)};
  std::vector<Experiment> tables = {
      {.name = "columns",
       .title = "Column-major",
       .problem = sgemm_problem(),
       .steps = by_columns(),
       .sizes = sizes},
      {.name = "rows",
       .title = "Row-major",
       .problem = std::make_shared<Gemm>(),
       .steps = by_rows(),
       .sizes = sizes},
      {.name = "blas",
       .title = "C = 2·AᵀB − C/2, with gaps",
       .problem = sgemm_problem({.transpose_a = true, .alpha = 2, .beta = -0.5, .gap = 4}),
       .steps = in_any_form(),
       .sizes = sizes},
      {.name = "bytes",
       .title = "8-bit",
       .problem = std::make_shared<Gemm8Bit>(),
       .steps = on_bytes(),
       .sizes = {.usual = cube(2048),
                 .simulated = cube(128),
                 .benchmark = {cube(2048), cube(4096)}}},
      transposes("nn", "A·B", {}),
      transposes("nt", "A·Bᵀ", {.transpose_b = true}),
      transposes("tn", "Aᵀ·B", {.transpose_a = true}),
      transposes("tt", "Aᵀ·Bᵀ", {.transpose_a = true, .transpose_b = true}),
      {.name = "shapes",
       .title = "Awkward shapes",
       .problem = sgemm_problem(),
       .steps = libraries(),
       .sizes = {.usual = {128, 128, 65536},
                 .simulated = {32, 32, 1024},
                 .benchmark = {cube(1024),
                               cube(4097),
                               {128, 128, 65536},
                               {65536, 64, 576},
                               {4096, 4096, 64}}},
       .on_request = true},
      {.name = "thin",
       .title = "A matrix times a few vectors",
       .problem = sgemm_problem(),
       .steps = libraries(),
       .sizes = {.usual = {4096, 1, 4096},
                 .simulated = {64, 1, 256},
                 .benchmark = {{4096, 1, 4096},
                               {1, 4096, 4096},
                               {11008, 2, 4096},
                               {4, 11008, 4096},
                               {32000, 8, 1024},
                               {8, 32000, 1024},
                               {4096, 16, 4096},
                               {32, 11008, 4096},
                               {64, 4096, 4096}}},
       .on_request = true,
       .alternates = true},
      {.name = "batched",
       .title = "256 products at once",
       .problem = sgemm_problem({.batch = 256}),
       .steps = libraries(),
       .sizes = {.usual = cube(128), .simulated = cube(8)},
       .on_request = true},
  };
  for (const Experiment& table : tensor_core_tables()) tables.push_back(table);

  const Mode mistakes = {
      .heading = "A demonstration",
      .arguments = {{.name = "--mistakes", .help = "Show how three mistakes hide one another"}},
      .run = [](const Chapter&, const Options&) { return show_three_mistakes(); }};
  const Chapter chapter = {
      .name = "04_column_major",
      .title = "layout is not mathematics",
      .experiments = tables,
      .modes = {own_matrices("tuned"), mistakes},
      .demonstrate = [](const Chapter&) { return show_three_mistakes(); },
      .highlight = {.table = "columns", .steps = {"x_on_columns", "x_on_rows"}}};
  return run_chapter(chapter, argc, argv);
}
