// These tests check the description of a GPU that `./course calibrate` makes from given
// measurements.

#include "common/calibrate/description.hpp"

#include "common/simulator/simulator.hpp"
#include "common/support/error.hpp"
#include "common/testing/testing.hpp"

using namespace course;
using namespace course::calibrate;
using namespace course::testing;

namespace {

// The probes measured these on an H200. Some of the rereadings are left out.
Measurements h200() {
  return {
      {"NVIDIA H200", 90, 132, 64, 32, 228, 61440, 143156, 3201, 6016, 3},
      {1.959, 1.808, 1.792, 123.1, 63.53, 1361, 1351, 126.8, 0.996, 0.993},
      {4332, {{7.9, 9099}, {41.3, 8905}, {45.2, 6926}, {49.2, 5652}, {62.9, 4571}, {126, 4548}}},
      {50.2, 6.84, 5.94, 4.67}};
}

// These are made up, as a T4 under Windows might give them.
Measurements t4() {
  return {{"Tesla T4", 75, 40, 32, 16, 64, 4096, 15102, 5001, 256, 3},
          {1.59, 1.4, 1.1, 62.5, 1.99, 490, 505, std::nullopt, 0.49, 0.48},
          {270, {{0.5, 1200}, {3.9, 1250}, {4.2, 900}, {4.7, 300}, {8.4, 275}}},
          {12.3, 4.5, std::nullopt, 7}};
}

const sim::Gpu& as_loaded(const Measurements& measured) {
  const TemporaryFolder folder;
  write_file(folder / "lab.ini", describe(measured));
  return sim::gpu_named((folder / "lab.ini").string());
}

}  // namespace

TEST_CASE("a measured GPU loads, and has the figures of the file that the course has for it") {
  for (const auto& [measured, name] : {std::pair{h200(), "h200"}, {t4(), "t4"}}) {
    const sim::Gpu &gpu = as_loaded(measured), &shipped = sim::gpu_named(name);
    INFO(gpu.product);
    CHECK(gpu.product == shipped.product);
    for (const auto figure :
         {&sim::Gpu::architecture, &sim::Gpu::l1_kilobytes, &sim::Gpu::l2_bytes,
          &sim::Gpu::float_lanes, &sim::Gpu::double_lanes, &sim::Gpu::tensor_lanes,
          &sim::Gpu::half_tensor_lanes, &sim::Gpu::double_tensor_lanes})
      CHECK(gpu.*figure == shipped.*figure);
    for (const auto figure : {&sim::Gpu::gigahertz, &sim::Gpu::dram_gigabytes,
                              &sim::Gpu::l2_megabytes, &sim::Gpu::mma_share, &sim::Gpu::wavefronts,
                              &sim::Gpu::request_cycles, &sim::Gpu::pinned_gigabytes})
      CHECK(gpu.*figure == doctest::Approx(shipped.*figure).epsilon(0.1).scale(0));
    CHECK(gpu.launch_microseconds == measured.host.launch_microseconds);
  }
  CHECK(contains(describe(t4()), "does not move managed memory by page faults"));
}

TEST_CASE(
    "a GPU that the simulator does not know gets the code of an earlier one, and is told so") {
  Measurements newer = h200();
  CHECK_FALSE(contains(describe(newer), "does not know"));
  newer.properties.compute_capability = 100;
  CHECK(as_loaded(newer).architecture == 90);
  CHECK(contains(describe(newer), "does not know compute capability 10.0"));
  newer.properties.compute_capability = 120;
  newer.properties.shared_kilobytes = 100;
  CHECK(as_loaded(newer).architecture == 89);
}

TEST_CASE("an old GPU is refused, and so is one that another program is using") {
  Measurements old = t4(), shared = h200();
  old.properties.compute_capability = 70;
  shared.sm.floats /= 2;
  CHECK_THROWS_WITH_AS(describe(old), doctest::Contains("needs 7.5"), InputError);
  CHECK_THROWS_WITH_AS(describe(shared), doctest::Contains("another program"), InputError);
}

TEST_CASE("a file is replaced only on request, and its name must suit --gpu") {
  const TemporaryFolder folder;
  const std::string path = folder / "lab.ini";
  require_place_for_file(path, false);
  write_file(path, "mine");
  CHECK_THROWS_WITH_AS(require_place_for_file(path, false), doctest::Contains("--force"),
                       InputError);
  require_place_for_file(path, true);
  CHECK(read_file(path) == "mine");
  CHECK_THROWS_WITH_AS(require_place_for_file(folder / "lab.cu", true), doctest::Contains(".ini"),
                       InputError);
  CHECK_THROWS_AS(require_place_for_file(folder / "absent/lab.ini", true), InputError);
}

TEST_CASE("without a GPU, the launcher says so and writes nothing") {
  const TemporaryFolder folder;
  check_refusal(capture_program({"env", "COURSE_BACKEND=sim", in_source("course"), "calibrate",
                                 folder / "lab.ini"}),
                "calibrate needs a GPU");
  CHECK_FALSE(exists(folder / "lab.ini"));
}
