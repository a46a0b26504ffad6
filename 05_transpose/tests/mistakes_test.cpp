// The mistakes that learners make, and the honest answers that differ from ours.

#include "common/device/check.hpp"
#include "common/testing/exercises.hpp"

using namespace course;
using namespace course::testing;

static Finished grade(const std::string& exercise, const std::string& step,
                      const Edits& edits = {}) {
  return grade_edited("05_transpose", exercise, "steps/" + step, edits);
}

TEST_CASE("each common mistake fails with its own advice") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grade("tiled", "5_tiled.cu", {{"(left + y) * rows", "(left + y) * cols"}}),
                "the input's row length was used for the output");
  check_mistake(grade("tiled", "5_tiled.cu", {{"__syncthreads();", ""}}),
                "with no barrier in between");
  check_mistake(grade("tiled", "5_tiled.cu",
                      {{"  for (int pass", "  if (left + x >= cols) return;\n  for (int pass"}}),
                "some threads return before a barrier");
  check_mistake(grade("picture", "7_pixels.cu", {{"launch<3>", "launch<4>"}}),
                "RGB was treated as RGBA");
  check_mistake(grade("picture", "7_pixels.cu", {{"launch<4>", "launch<3>"}}),
                "only 3 of a pixel's 4 bytes were moved");
  check_mistake(grade("tiled", "5_tiled.cu", {{"top + y < rows", "top + y <= rows"}}),
                "not `<=` or `>`");
  check_mistake(
      grade("tiled", "5_tiled.cu", {{"(left + y) * rows + top", "(top + y) * rows + left"}}),
      "out-of-bounds access to global array `out`");
  check_mistake(grade("tiled", "5_tiled.cu",
                      {{"left + y < cols && top + x < rows", "top + y < rows && left + x < cols"}}),
                "guard each access");
  check_mistake(grade("padded", "6_padded.cu", {{"[kTile][kTile + 1]", "[kTile + 1][kTile]"}}),
                "degree of bank conflicts: 31.5");
  check_mistake(grade("picture", "7_pixels.cu",
                      {{"launch<3>(in, out, rows, cols)", "launch<1>(in, out, rows, cols * 3)"}}),
                "with 3-byte pixels");
}

TEST_CASE("a grid that is too small is not mistaken for a wrong row length") {
  if (!kSimulated) return skip("the sim build grades");
  const Finished one_block = grade("tiled", "5_tiled.cu", {{"<<<tiles,", "<<<1,"}});
  check_mistake(one_block, "the edge was not written");
  CHECK_FALSE(contains(one_block.output, "row length"));
}

TEST_CASE("the budgets tell the steps apart, and take any honest alternative") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grade("tiled", "3_read_coalesced.cu"), "bytes moved per output: 36.0");
  check_mistake(grade("padded", "5_tiled.cu"), "degree of bank conflicts: 31.5");
  check_mistake(grade("padded", "5_tiled.cu", {{"kTile = 32", "kTile = 16"}}), "different banks");
  check_mistake(grade("padded", "4_write_coalesced.cu"), "through shared memory");
  CHECK(grade("padded", "8_swizzled.cu").status == 0);
  CHECK(grade("padded", "9_wide.cu").status == 0);
  CHECK(grade("padded", "6_padded.cu", {{"kTile = 32", "kTile = 16"}}).status == 0);
  CHECK(grade("padded", "6_padded.cu", {{"kTile = 32", "kTile = 64"}}).status == 0);
}

TEST_CASE("a cell of the tile that was never set may be read, if its value is not used") {
  if (!kSimulated) return skip("the sim build grades");
  const Finished read_first =
      grade("padded", "6_padded.cu",
            {{"    if (left + y < cols && top + x < rows)",
              "const float value = tile[x][y]; if (left + y < cols && top + x < rows)"},
             {"= tile[x][y];\n", "= value;\n"}});
  CHECK_MESSAGE(read_first.status == 0, read_first.output);
}

TEST_CASE("no value can serve as a marker") {
  if (!kSimulated) return skip("the sim build grades");
  // At the first size that fails, only one element is 0, and that proves no cause.
  for (const std::string marker : {"0", "-1"}) {
    const std::string answer =
        "void transpose_cpu(const float* in, float* out, int rows, int cols) {"
        "for (int i = 0; i < rows * cols; ++i) if (in[i] != " +
        marker + ") out[i % cols * rows + i / cols] = in[i]; }\n";
    check_mistake(grade_edited("05_transpose", "cpu", "exercises/1_cpu.cpp",
                               {{"void transpose_cpu", answer + "void unused"}}),
                  marker == "0" ? "some entries were never written"
                                : "only elements whose value is -1 are wrong");
  }
}

TEST_CASE("a fast transpose must still be right at the edges") {
  if (!kSimulated) return skip("the sim build grades");
  check_mistake(grade_edited("05_transpose", "fastest", "steps/9_wide.cu",
                             {{"fits_float4(first, cols - col)", "fits_float4(first, 4)"}}),
                "out-of-bounds");
}
