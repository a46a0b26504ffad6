// This file searches the known places for nvcc and nvdisasm.

#include "common/simulator/compiler/programs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "common/support/error.hpp"
#include "common/support/text.hpp"
#include "simulator_settings.hpp"

namespace course::sim {
namespace {

namespace fs = std::filesystem;

// The environment variable, if it is set, overrides the candidates.
fs::path first_program(const char* name, const char* variable, std::vector<fs::path> candidates) {
  const char* named = std::getenv(variable);
  if (named) candidates = {named};
  for (const fs::path& path : candidates) {
    if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return path;
  }
  throw InputError(fmt::format(
      "the simulator needs {}, and there is none; {}", name,
      named ? fmt::format("mend {}, or unset it", variable) : "./course nvcc installs it"));
}

}  // namespace

fs::path find_nvcc() {
  return first_program("nvcc", "COURSE_NVCC",
                       {settings::kNvcc, fs::path(settings::kWheels) / "nvcc"});
}

fs::path find_nvdisasm() {
  const char* nvcc = std::getenv("COURSE_NVCC");
  std::vector<fs::path> candidates = {
      fs::weakly_canonical(nvcc ? nvcc : settings::kNvcc).replace_filename("nvdisasm"),
      fs::path(settings::kWheels) / "nvdisasm"};
  const char* path = std::getenv("PATH");
  for (const fs::path folder : split(path ? path : "", ':'))
    candidates.push_back(folder / "nvdisasm");
  return first_program("nvdisasm", "COURSE_NVDISASM", candidates);
}

}  // namespace course::sim
