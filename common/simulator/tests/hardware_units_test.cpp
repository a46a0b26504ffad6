// Mistakes with tensor cores and with textures are found at their lines.

#include "common/simulator/tests/prebuilt.hpp"

using namespace course;
using namespace course::testing;

namespace {

struct UnitMistake {
  std::string name;
  std::vector<std::string> phrases;
  int status = 1;
};

void check_unit_mistakes(const std::string& file, const std::vector<UnitMistake>& mistakes) {
  for (const UnitMistake& mistake : mistakes) {
    INFO(mistake.name);
    const Finished finished = capture_program({prebuilt(file), mistake.name});
    CHECK(finished.status == mistake.status);
    for (const std::string& phrase : mistake.phrases) CHECK(contains(finished.output, phrase));
  }
}

}  // namespace

TEST_CASE("a fragment that is loaded or used wrongly is found") {
  const std::string title = "a fragment is loaded or stored wrongly";
  check_unit_mistakes(
      "matrix_mistakes.cu",
      {{"none", {"the corner is 90\n", "no findings"}, 0},
       {"start", {title, ".cu:22  the matrix starts 16 bytes past a multiple of 32"}},
       {"stride", {title, ".cu:22  its rows are 40 bytes apart"}},
       {"lanes", {title, ".cu:22  the lanes do not all name one matrix"}},
       {"outside", {"out-of-bounds access to global array `a`", ".cu:22 "}},
       {"half_warp", {"needs all 32 lanes", ".cu:22 "}},
       {"unfilled", {"uninitialised read of local variable `sums`", ".cu:24 "}}});
}

TEST_CASE("a texture, a surface or a CUDA array that is used wrongly is found") {
  check_unit_mistakes(
      "texture_mistakes.cu",
      {{"none", {"fetched 4, then 1 and 5\n", "no findings"}, 0},
       {"unfilled", {"fetch: uninitialised read", ".cu:7 ", ".cu:17 "}},
       {"tall", {".cu:20  it copies 16 bytes x 3 x 1", "the array has 16 bytes x 2 x 1"}},
       {"normalised", {".cu:27  cudaReadModeNormalizedFloat needs integers of 8 or 16 bits"}},
       {"srgb", {"the simulator cannot run sRGB textures", ".cu:27 "}, 2},
       {"unmade", {".cu:7 ", "a texture object that cudaCreateTextureObject did not make"}},
       {"destroyed", {".cu:7 ", "that was destroyed at texture_mistakes.cu:29"}},
       {"freed", {"fetch: use of", ".cu:30  it was freed here"}},
       {"pointer", {"a CUDA array is needed here", ".cu:31 "}},
       {"swapped", {".cu:7 ", "uses a surface object as a texture"}},
       {"race", {"paint: two threads write one element", ".cu:10 "}},
       {"outside", {".cu:10 ", "at (16, 0, 0), which is outside its 16 bytes x 2 x 1"}},
       {"texels", {".cu:10 ", "x counts bytes"}}});
}
