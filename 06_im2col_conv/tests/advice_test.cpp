#include "common/testing/advice.hpp"

#include "common/device/check.hpp"
#include "common/operations/convolution/problem.hpp"

using namespace course;
using namespace course::testing;

namespace direct {
Convolution::Function conv_nhwc;
}
namespace tiles {
Convolution::Function conv_implicit;
}
namespace squares {
Convolution::Function conv_squares, conv_counting;
}
namespace best {
Convolution::Function conv_no_division;
}

// Only the sim build has answers.cu.
static std::vector<Step> convolution_answers() {
  if constexpr (kSimulated) {
    return {{.name = "nhwc", .call = Convolution::bind(direct::conv_nhwc)},
            {.name = "implicit", .call = Convolution::bind(tiles::conv_implicit)},
            {.name = "squares", .call = Convolution::bind(squares::conv_squares)},
            {.name = "counting", .call = Convolution::bind(squares::conv_counting)},
            {.name = "no_division", .call = Convolution::bind(best::conv_no_division)}};
  }
  return {};
}

TEST_CASE(
    "the advice leads from direct convolution to gold, which needs a loop without divisions") {
  if (!has_nvcc_13_0()) return;
  Challenge challenge("06_im2col_conv/exercises/7_fastest.ini",
                      std::make_shared<Convolution>(Layout::kNhwc), "cv9", convolution_answers());
  challenge.check_right({"counting"}, "2x5x9x8x7x3x2");
  challenge.check_path({{"nhwc", "a tile of shared memory"},
                        {"implicit", "a square of 4×4"},
                        {"squares", "divide once and then count up"}},
                       "counting");
  CHECK(challenge.medal_of("squares") == "silver");
  CHECK(challenge.medal_of("counting") == "gold");
}
