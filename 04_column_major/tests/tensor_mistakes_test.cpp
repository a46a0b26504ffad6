// The rows of the tensor-core lessons' tables of mistakes. Each is a small edit of a right kernel.
// nvcc is slow to start, so all of them go into one program. Then come answers that dodge what an
// exercise is about.

#include <fmt/format.h>

#include "common/device/check.hpp"
#include "common/harness/project.hpp"
#include "common/support/text.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

namespace {

struct TensorMistake {
  std::string exercise;  // Whose solution is edited.
  Edits edits;
  std::string symptom;
};

const std::vector<TensorMistake> kTensorMistakes = {
    {"ldmatrix", {}, "result: right"},
    {"ldmatrix",
     {{"__syncthreads();  // Everyone",
       "for (float& sum : sums) sum = bf16(sum); __syncthreads();  //"}},
     "result: wrong"},
    {"ldmatrix",
     {{"at(a_tile, 16 * warp + lane % 16, chunk + lane / 16)",
       "a_tile[16 * warp + lane % 16][chunk + lane / 16]"}},
     "result: wrong"},
    {"ldmatrix",
     {{"ptx::mma_bf16(", "if (top_of_tile() + 16 * warp + lane / 4 < m) ptx::mma_bf16("}},
     "disagree at an .aligned instruction"},
    {"ldmatrix",
     {{"chunk_or_zero(a, m, chunks, top_of_tile() + row, start + chunk)",
       "*(const uint4*)((const bf16*)a + row * (8 * chunks - 1))"}},
     "misaligned access"},
    {"pipeline",
     {{"__pipeline_commit();", "if (round < rounds) __pipeline_commit();"}},
     "missing wait for an asynchronous copy"},
    {"pipeline", {{"kThreads>>>", "kThreads, sizeof(Tile)>>>"}}, "illegal launch"},
    {"tma",
     {{"sizeof a_tile + sizeof b_tile", "3 * sizeof a_tile"}},
     "deadlock: expect_tx does not match"},
    {"tma", {{"sizeof a_tile + sizeof b_tile", "sizeof a_tile"}}, "expect_tx counts too few bytes"},
    {"tma", {{"init(1)", "init(kThreads)"}}, "has had 1 of its 128 arrivals"},
    {"tma", {{"wait_parity(round)", "wait_parity(0)"}}, "read before its copy has landed"},
    {"tma",
     {{"Tile a_tile, b_tile;",
       "uint4 all[8 + 2 * kTile * 8]; Tile &a_tile = (Tile&)all[8], &b_tile = (&a_tile)[1];"}},
     "is not aligned to 1024 bytes"},
    {"wgmma", {{"ptx::fence_proxy_async();", ""}}, "missing proxy fence"},
    {"producer", {{"wait_parity(round / kStages);", "wait_parity(round);"}}, "the parity is wrong"},
    {"producer",
     {{"if (round > 0) empty[(round - 1) % kStages]", "empty[stage]"}},
     "is refilled too early"},
    {"producer",
     {{"ptx::wgmma_wait_group<0>(sums);", ""}},
     "an accumulator is used before wgmma has finished"},
};

// Its argument is the number of a mistake. Each has a namespace, so the headers must come first.
std::string program_with_every_mistake() {
  std::string text;
  for (const char* header :
       {"lib/hopper/copies.cuh", "lib/hopper/tensor_map.hpp", "lib/hopper/wgmma.cuh",
        "tensor_cores/exercises/given/swizzled_tiles.cuh", "tests/try_product.cuh"})
    text += fmt::format("#include \"04_column_major/{}\"\n", header);
  std::vector<std::string> functions;
  for (const TensorMistake& mistake : kTensorMistakes) {
    std::string solution = read_file(in_source("04_column_major/tensor_cores/exercises/solutions") /
                                     (mistake.exercise + ".cu"));
    for (const auto& edit : mistake.edits) {
      REQUIRE(contains(solution, edit.first));
      solution = replace_all(solution, edit.first, edit.second);
    }
    text += fmt::format("namespace mistake{} {{\n{}}}\n", functions.size(), solution);
    functions.push_back(fmt::format("mistake{}::gemm_{}", functions.size(), mistake.exercise));
  }
  return text +
         fmt::format(
             "Product* const kAll[] = {{{}}};\n"
             "int main(int, char** argv) {{ try_product(kAll[atoi(argv[1])], 70, 70, 400); }}",
             join(functions, ", "));
}

}  // namespace

TEST_CASE("each mistake of the lessons' tables has the symptom that they give") {
  if (!kSimulated) return skip("on a GPU, some of these hang");
  const TemporaryFolder folder;
  write_file(folder / "mistakes.cu", program_with_every_mistake());
  Command nvcc = {"nvcc", "-std=c++20", folder / "mistakes.cu", "-o", folder / "mistakes"};
  for (const std::filesystem::path& headers : include_folders())
    nvcc.push_back("-I" + headers.string());
  const Finished built = run("course-exec", nvcc);
  REQUIRE_MESSAGE(built.status == 0, built.output);

  for (std::size_t i = 0; i < kTensorMistakes.size(); ++i) {
    const Finished finished = capture_program({folder / "mistakes", std::to_string(i)});
    CHECK(contains(finished.output, kTensorMistakes[i].symptom));
  }
}

TEST_CASE("an answer that is right without the exercise's idea misses a budget") {
  if (!kSimulated) return skip("the sim build grades");
  const auto grade = [](const std::string& exercise, const std::string& file, const Edits& edits) {
    return grade_edited("04_column_major", exercise, "tensor_cores/" + file, edits);
  };
  const Finished plain_rows =
      grade("ldmatrix", "exercises/solutions/ldmatrix.cu", {{"chunk ^ row % 8", "chunk"}});
  check_mistake(plain_rows, "Swizzle the rows");
  CHECK(contains(plain_rows.output, "8-way"));

  const Finished by_wmma = grade("ldmatrix", "steps/1_wmma.cu", {});
  check_mistake(by_wmma, "with ptx::ldmatrix");
  check_mistake(by_wmma, "needs no padding");

  check_mistake(grade("tma", "exercises/solutions/wgmma.cu", {}), "with ptx::tma_load");
  check_mistake(grade("wgmma", "exercises/solutions/tma.cu", {}), "through ptx::wgmma_bf16");
  check_mistake(grade("producer", "steps/hopper/4_wgmma.cu", {}),
                "a warp that does no multiplying");
}
