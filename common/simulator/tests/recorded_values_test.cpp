// Tensor cores, TMA, clusters, textures and surfaces give what a Hopper GPU gave, bit for bit.
// recorded_values.cuh says how the records are made.

#include <sstream>

#include "common/simulator/tests/prebuilt.hpp"

using namespace course;
using namespace course::testing;

namespace {

const std::string kTraceAll = std::to_string(sim::Recording::kCheck);

// Returns what the program and the simulator printed. With kTraceAll, a false alarm fails too.
std::string check_against_record(const std::string& program, std::size_t least_cases,
                                 const std::string& mode = sim::session::kBoundsOnly) {
  const std::filesystem::path folder = in_source("common/simulator/tests");
  const Finished finished = run_prebuilt(program + ".cu", mode);
  REQUIRE_MESSAGE(finished.status == 0, finished.output);
  const std::string printed = "\n" + finished.output;

  std::istringstream record(read_file(folder / (program + ".txt")));
  std::size_t cases = 0;
  for (std::string line; std::getline(record, line); ++cases) {
    const bool is_printed = printed.find("\n" + line + "\n") != std::string::npos;
    CHECK_MESSAGE(is_printed, "a GPU gave: ", line);
  }
  CHECK(cases >= least_cases);
  return finished.output;
}

}  // namespace

TEST_CASE("mma, wmma and ldmatrix have a GPU's layouts and arithmetic") {
  check_against_record("matrix_values", 200);
}

TEST_CASE("wgmma has a GPU's arithmetic, and reads what its descriptors name") {
  check_against_record("wgmma_values", 60, kTraceAll);
}

TEST_CASE("tensor maps are accepted and refused as by NVIDIA's driver") {
  const std::string output = check_against_record("driver_values", 200);
  CHECK(contains(output, "cuTensorMapEncodeTiled fails with CUDA_ERROR_INVALID_VALUE"));
  CHECK(contains(output, "`globalAddress` is 4 bytes past a multiple of 16"));
}

TEST_CASE("tensor copies move the bytes that a GPU moves") {
  check_against_record("tensor_copy_values", 200, kTraceAll);
}

TEST_CASE("bulk copies, mbarriers and clusters give what a GPU gave") {
  check_against_record("hopper_values", 70, kTraceAll);
}

TEST_CASE("textures are addressed and filtered as on a GPU") {
  check_against_record("texture_values", 350);
}

TEST_CASE("surfaces are read and written as on a GPU") {
  check_against_record("surface_values", 50);
}
