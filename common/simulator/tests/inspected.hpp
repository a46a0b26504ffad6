#pragma once

// What the tests of --show and of the playback share: the program inspected.cu, and its lines.

#include <cstdlib>
#include <map>
#include <stdexcept>

#include "common/simulator/tool/session.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

namespace course::testing::inspected {

using Settings = std::map<std::string, std::string>;  // They are those of session.hpp.

inline std::filesystem::path test_file(const std::string& name) {
  return in_source("common/simulator/tests") / name;
}

// Returns the number of the line that ends with "<- name".
inline std::string line(const std::string& name, const std::string& file = "inspected.cu") {
  const std::vector<std::string> lines = split(read_file(test_file(file)), '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].ends_with("<- " + name)) return std::to_string(i + 1);
  }
  throw std::logic_error("no line is marked " + name);
}

// The program is built once, and is then run as `./course sim` would run it.
inline Finished run_inspected(const std::string& kernels, const Settings& settings) {
  static const TemporaryFolder folder;
  static const Finished compiler = run(
      "../toolkit/bin/nvcc", {"-std=c++20", test_file("inspected.cu"), "-o", folder / "inspected"});
  REQUIRE_MESSAGE(compiler.status == 0, compiler.output);
  for (const auto& [variable, value] : settings) setenv(variable.c_str(), value.c_str(), 1);
  Finished finished = capture_program({folder / "inspected", kernels});
  for (const auto& [variable, value] : settings) unsetenv(variable.c_str());
  return finished;
}

}  // namespace course::testing::inspected
