// The estimate names what holds a kernel back, and its remedies keep their promises. Each chapter's
// own advice_test.cpp follows the advice through its challenge.

#include <algorithm>
#include <cmath>

#include "common/simulator/tests/estimated_kernels.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("a cause is named with its line, and its remedy gives about the time that it promises") {
  if (!has_nvcc_13_0()) return;
  struct Slowness {
    const char* kernels;
    std::string reason, remedy;
  };
  const std::vector<Slowness> cases = {
      {"doubles", marked_line("blend") + " converts between floats and doubles", "Write 0.5F"},
      {"conflict", marked_line("turn") + " has a 32-way bank conflict in `tile`", "pad each row"},
      {"sectors", "of `b` at " + marked_line("scattered") + " uses 12.5%",
       "neighbouring addresses"},
      {"wave", "133 blocks run in 2 waves of 132, and the last wave has only 1",
       "a multiple of 132"},
      {"constants", marked_line("constants") + " the lanes read different addresses", "in shared"},
      {"shuffles", marked_line("shuffled") + " has many shuffles", "four times as many values"},
      {"uneven", "its slowest block takes", "more evenly"},
      {"division", marked_line("divide") + " divides integers",
       "a grid of two or three dimensions"}};
  for (const Slowness& expected : cases) {
    const EstimatedKernels launches(expected.kernels);
    const sim::Estimate &slow = launches[0], &twin = launches[1];
    INFO(describe_estimate(launches.report.launches[0]),
         describe_estimate(launches.report.launches[1]));
    CHECK(contains(slow.reason, expected.reason));
    CHECK_FALSE(contains(twin.reason, expected.reason));
    const auto remedy = std::ranges::find_if(slow.remedies, [&](const sim::Remedy& offered) {
      return offered.advice.find(expected.remedy) != std::string::npos;
    });
    REQUIRE(remedy != slow.remedies.end());
    CHECK(std::abs(remedy->ms / twin.ms - 1) <= 0.25);
  }
}

TEST_CASE("each kind of slowness is the highest floor of some kernel") {
  const EstimatedKernels launches("limiters");
  const std::vector<std::string> limiters = {"DRAM",     "starting blocks", "the launch",
                                             "L2 cache", "shared memory",   "atomics",
                                             "latency",  "instructions",    "slow maths"};
  for (std::size_t i = 0; i < limiters.size(); ++i) {
    CHECK(launches.cell(i, "limiter") == limiters[i]);
    CHECK_FALSE(launches[i].advice.empty());
  }
  CHECK(launches.says("ms on an H100, estimated"));
  CHECK(launches.says("atomics at " + marked_line("sum") + " wait for one another"));
  CHECK(launches.says("the grid has 1 block for 132 SMs"));
  CHECK(launches.says("warps diverge: at " + marked_line("rare")));
  CHECK(launches.cell(1, "occupancy") == "50");
  CHECK(launches.cell(0, "gld_sectors") == "2097152");
  CHECK(EstimatedKernels("constants").cell(0, "limiter") == "constant memory");
}

TEST_CASE("a copy is not told to use its values again, nor a quick function to become quicker") {
  const EstimatedKernels launches("limiters");
  CHECK_FALSE(launches.says("twice as often"));
  CHECK_FALSE(launches.says("__expf, __fdividef"));
  CHECK(EstimatedKernels("exact").says("__expf, __fdividef"));
}

TEST_CASE("arithmetic on halves is not taken for work on indices") {
  CHECK(EstimatedKernels("halves").says("are arithmetic on floats, which is near the best"));
}

TEST_CASE("the advice names registers and mma") {
  if (!has_nvcc_13_0()) return;
  CHECK(EstimatedKernels("registers").says("write __launch_bounds__(256, 2)"));
  const EstimatedKernels mma("mma");
  CHECK(mma.says("uses mma, which gets only 67%"));
  CHECK(mma.says("use wgmma"));
  // Each warp's 999 products of TF32 take 6 cycles each, and 16 warps share a tensor core.
  CHECK(mma[0].ms == doctest::Approx(999 * 6 * 16 / 1.7e6).epsilon(0.1).scale(0));
}

TEST_CASE("a cost in a helper names the call that causes most of it") {
  const EstimatedKernels launches("helpers");
  const std::string put = marked_line("put") + " (called from ";
  CHECK(launches.says("store of `b` at " + put + marked_line("second_call") + " through " +
                      marked_line("put_across") + ") uses 12.5%"));
  CHECK(launches.says(put + marked_line("first_call") + ") global store a"));
  CHECK(launches.says("atomics at " + marked_line("add") + " (called from " +
                      marked_line("called") + ") wait for one another"));
}
