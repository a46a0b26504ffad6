// The estimate of a launch: its time, its counters, and when it is unsure or gives up.

#include "common/simulator/compiler/listing.hpp"
#include "common/simulator/tests/estimated_kernels.hpp"

using namespace course;
using namespace course::testing;

TEST_CASE("an estimate has two digits") {
  CHECK(sim::two_digits(0.33349) == "0.33");
  CHECK(sim::two_digits(0.0999) == "0.10");
  CHECK(sim::two_digits(2) == "2.0");
  CHECK(sim::two_digits(1260) == "1300");
}

TEST_CASE("a kernel's name leaves out what the compiler and the libraries add") {
  CHECK(sim::kernel_name("_ZN12_GLOBAL__N_15tiledILi16EEEvPf") == "tiled<16>");
  CHECK(sim::kernel_name("__nv_static_29__baa2af50_8_scale_cu_2a37b1f6__Z8multiplyPf") ==
        "multiply");
  const std::string policy = "90" + std::string(90, 'P');
  CHECK(sim::kernel_name("_ZN3cub6detail4ScanI" + policy + "EEvPi") == "cub::Scan<...>");
}

TEST_CASE("a launch finds what the one before has left in L2, but no copy beats DRAM") {
  if (!has_nvcc_13_0()) return;
  const EstimatedKernels launches("cache");
  CHECK(launches[1].ms < 0.7 * launches[0].ms);
  CHECK(launches.cell(1, "cold_ms") == launches.cell(0, "estimated_ms"));
  // The third reads another part of the array.
  CHECK(launches.cell(2, "estimated_ms") == launches.cell(0, "estimated_ms"));
  CHECK(launches.says("earlier launches have left its data in L2"));
  constexpr double kBytesInPart = 2.0 * 4 * (1 << 22);
  CHECK(kBytesInPart / launches[6].ms / 1e6 < sim::gpu_named().dram_gigabytes);
}

TEST_CASE("blocks that take tickets, or wait for the one before, move as many bytes as any") {
  const EstimatedKernels launches("tickets");
  CHECK_FALSE(launches.says("more than"));
  constexpr double kBytes = 2.0 * 4 * (1 << 24);
  for (std::size_t i = 0; i < 4; ++i) {
    INFO(describe_estimate(launches.report.launches[i]));
    CHECK(launches.cell(i, "limiter") == "DRAM");
    CHECK(launches[i].cold_ms / launches[0].cold_ms == doctest::Approx(1).epsilon(0.1));
    CHECK(kBytes / launches[i].cold_ms / 1e6 < sim::gpu_named().dram_gigabytes);
  }
}

TEST_CASE("an index in shared memory is a reason for doubt only if it came from the data") {
  const EstimatedKernels launches("indices");
  CHECK(launches.cell(0, "unsure").empty());
  CHECK(launches.cell(1, "unsure") ==
        "what " + marked_line("via_shared") + " does depends on the data");
  CHECK(launches.cell(2, "unsure").empty());
}

TEST_CASE("it says when it is unsure, and data that a kernel makes up is really made") {
  for (const sim::Recording::Options& options :
       {sim::Recording::Options{.mode = sim::Recording::kEstimate},
        {.mode = sim::Recording::kOnlyEstimate, .launches_to_run = 2}}) {
    const EstimatedKernels launches("gather", options);
    CHECK(launches.cell(0, "unsure") ==
          "what " + marked_line("gather") + " does depends on the data");
    CHECK(launches.cell(1, "unsure").empty());
    CHECK(launches[2].ms > 2 * launches[0].ms);
  }
}

TEST_CASE("atomics and divergence are counted") {
  const EstimatedKernels launches("counted", {.mode = sim::Recording::kProfile});
  CHECK(launches.cell(0, "atomic_turns") == "256");
  CHECK(launches.says("atomics: 256 wait for one another at one address"));
  CHECK(launches.cell(0, "divergence") == "0.0");
  CHECK(std::stod(launches.cell(1, "divergence")) == doctest::Approx(48).epsilon(0.08));
  CHECK(launches.says("lanes are active; at " + marked_line("halved") + ","));
  CHECK(launches.cell(1, "estimated_ms").empty());
}

TEST_CASE("what TMA moves is counted, though no thread loads or stores") {
  const EstimatedKernels launches("tma", {.mode = sim::Recording::kProfile});
  CHECK_FALSE(launches.report.has_errors());
  CHECK(bytes_moved(launches.report) == 2 * 8 * 1024);
  CHECK(total_by_tma(launches.report).requests == 2 * 8);
  CHECK(launches.says("TMA: 16 requests load 8.19 kB and store 8.19 kB"));
  CHECK(launches.cell(0, "gld_sectors") == "0");  // A profiler leaves them out of this one too.
}

TEST_CASE("a kernel that cannot be replayed has no estimate, and the counters of its PTX") {
  const EstimatedKernels launches("malloc", {.mode = sim::Recording::kEstimate});
  CHECK_FALSE(launches.report.has_errors());
  CHECK(
      launches.says("allocating<<<2, 64>>>: no estimate, because its compiled code cannot be "
                    "followed: it calls malloc"));
  CHECK(launches.says("these are the counters of its PTX"));
  CHECK(launches.cell(0, "estimated_ms").empty());
  CHECK(launches.cell(0, "gst_sectors") == "16");
  CHECK(launches[1].ms > 0);
}

TEST_CASE("a deadlock has no estimate") {
  if (!has_nvcc_13_0()) return;
  CHECK(EstimatedKernels("stuck").says("its warps wait for one another for ever"));
}
