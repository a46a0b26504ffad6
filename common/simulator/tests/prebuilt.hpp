#pragma once

// The programs that the build has compiled for the tests. CMakeLists.txt, here, lists them.

#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/tool/session.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

// The program that was made of this file, such as "planted.cu", for that GPU.
inline std::string prebuilt(const std::filesystem::path& file, const std::string& gpu = "h100") {
  const std::filesystem::path path = own_folder() / gpu / file.stem();
  REQUIRE_MESSAGE(exists(path), path.string(), " is missing; build simulator_test_programs");
  return path;
}

// Runs it as `./course sim` would. The mode is a Recording's, as a number, or kBoundsOnly.
inline Finished run_prebuilt(const std::string& file,
                             const std::string& mode = std::to_string(sim::Recording::kSpotCheck)) {
  using namespace sim::session;
  return capture_program({"env", "-u", kLoopLimit, std::string(kGpu) + "=h100",
                          std::string(kMode) + '=' + mode, std::string(kSource) + '=' + file,
                          prebuilt(file)});
}

}  // namespace course::testing
