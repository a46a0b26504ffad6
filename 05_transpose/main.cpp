#include <course/transpose.hpp>

#include "05_transpose/pictures.hpp"
#include "common/operations/transpose/baselines.hpp"
#include "common/operations/transpose/problem.hpp"

using namespace course;

static TransposeOptions options_of(const Operands& x) {
  return {.rows = x.shape[0], .cols = x.shape[1], .element_bytes = Transpose::element_bytes(x)};
}

static Step tuned() {
  return {.name = "tuned",
          .role = kBest,
          .call = [](const Operands& x) { transpose(options_of(x), x.inputs[0], x.output); },
          .idea = "lib/: a kernel for each case",
          .limits = {.huge = true, .any_element = true}};
}

static std::vector<Step> on_cpu() {
  return {
      {.name = "cpu_naive",
       .where = kCpu,
       .call = COURSE_STEP(Transpose, transpose_cpu_naive),
       .idea = "the definition"},
      {.name = "cpu_blocked",
       .where = kCpu,
       .call = COURSE_STEP(Transpose, transpose_cpu_blocked),
       .idea = "block by block"},
      {.name = "cpu_tuned",
       .where = kAllCores,
       .role = kBest,
       .call = [](const Operands& x) { cpu_transpose(options_of(x), x.inputs[0], x.output); },
       .idea = "lib/, on all cores",
       .limits = {.huge = true, .any_element = true}},
      plain_copy(kAllCores),
  };
}

static std::vector<Step> on_gpu() {
  return {
      {.name = "read_coalesced",
       .call = COURSE_STEP(Transpose, transpose_read_coalesced),
       .idea = "a warp along the input"},
      {.name = "write_coalesced",
       .call = COURSE_STEP(Transpose, transpose_write_coalesced),
       .idea = "a warp along the output"},
      {.name = "tiled",
       .call = COURSE_STEP(Transpose, transpose_tiled),
       .idea = "through a shared tile"},
      {.name = "padded",
       .call = COURSE_STEP(Transpose, transpose_padded),
       .idea = "no bank conflicts"},
      {.name = "swizzled",
       .role = kFurther,
       .call = COURSE_STEP(Transpose, transpose_swizzled),
       .idea = "XOR instead of padding"},
      {.name = "wide",
       .role = kFurther,
       .call = COURSE_STEP(Transpose, transpose_wide),
       .idea = "16 bytes an access"},
      tuned(),
      plain_copy(kGpu),
      cublas_transpose(),
  };
}

static std::vector<Step> on_pixels() {
  return {
      {.name = "pixels",
       .call = COURSE_STEP(PixelTranspose, transpose_pixels),
       .idea = "an element is a pixel",
       .limits = {.any_element = true}},
      tuned(),
      plain_copy(kGpu),
  };
}

// lib/ against a copy: a ragged matrix, a picture to its three planes, and back.
static Experiment awkward_shapes(int bytes) {
  const int pixels = 48'000'000 / bytes + 1;
  return {.name = "bytes" + std::to_string(bytes),
          .title = "Awkward shapes, of " + std::to_string(bytes) + "-byte elements",
          .problem = std::make_shared<PixelTranspose>(bytes),
          .steps = {tuned(), plain_copy(kGpu)},
          .sizes = {.usual = {8191, 8193},
                    .simulated = {257, 255},
                    .benchmark = {{8191, 8193}, {pixels, 3}, {3, pixels}}},
          .on_request = true};
}

int main(int argc, char** argv) {
  const auto floats = std::make_shared<Transpose>();
  const Shape lecture = {8192, 8192}, small = {256, 256};
  std::vector<Experiment> tables = {
      {.name = "cpu",
       .title = "Floats on the CPU",
       .problem = floats,
       .steps = on_cpu(),
       .sizes = {.usual = lecture}},
      {.name = "matrix",
       .title = "Floats on the GPU",
       .problem = floats,
       .steps = on_gpu(),
       .sizes = {.usual = lecture,
                 .simulated = small,
                 .benchmark = {lecture, {16384, 16384}, {8191, 8193}, {1000000, 64}}}},
      {.name = "rgb",
       .title = "RGB pixels",
       .problem = std::make_shared<PixelTranspose>(3),
       .steps = on_pixels(),
       .sizes = {.usual = lecture, .simulated = small}},
      {.name = "rgba",
       .title = "RGBA pixels",
       .problem = std::make_shared<PixelTranspose>(4),
       .steps = on_pixels(),
       .sizes = {.usual = lecture, .simulated = small}},
  };
  for (const int bytes : {1, 2, 3, 4, 6, 8}) tables.push_back(awkward_shapes(bytes));
  const Chapter chapter = {.name = "05_transpose",
                           .title = "coalescing and bank conflicts",
                           .experiments = tables,
                           .modes = {own_pictures()},
                           .demonstrate = transpose_test_card,
                           .highlight = {.table = "matrix",
                                         .steps = {"read_coalesced", "tiled", "padded"},
                                         .then = transpose_test_card}};
  return run_chapter(chapter, argc, argv);
}
