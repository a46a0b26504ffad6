// This file is `./course exec COMMAND...`. It runs a command in an environment whose CUDA Toolkit
// is the simulator's.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/simulator/compiler/programs.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/tool/session.hpp"
#include "common/support/command_line.hpp"
#include "common/support/process.hpp"
#include "simulator_settings.hpp"

namespace course::sim {
namespace {

void put_first(const char* variable, const std::string& folders) {
  const char* before = std::getenv(variable);
  setenv(variable, (before && *before ? folders + ':' + before : folders).c_str(), 1);
}

// make, CMake and the C++ compiler find a toolkit by these variables.
void use_simulators_toolkit() {
  const std::string toolkit = settings::kToolkit;
  // From here on, `nvcc` no longer means the real nvcc, so this variable keeps its path.
  setenv("COURSE_NVCC", find_nvcc().c_str(), 1);
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"})
    setenv(variable, toolkit.c_str(), 1);
  setenv("CUDACXX", (toolkit + "/bin/nvcc").c_str(), 1);
  put_first("PATH", toolkit + "/bin");
  put_first("LIBRARY_PATH", toolkit + "/lib64");
  put_first("CPATH",
            fmt::format("{0}/include:{0}/include/cccl:{1}", toolkit, settings::kSpareHeaders));
}

int execute(int argc, char** argv) {
  CLI::App app("Runs a command with an nvcc that builds for the simulator, such as `make run`.",
               "./course exec");
  app.footer("The command and its arguments follow these options.");
  std::string gpu = "h100";
  bool traces_all = false, estimates = false;
  app.add_option("--gpu", gpu, "Build for, and simulate, this GPU: " + join(gpu_names(), ", "))
      ->type_name("NAME");
  auto* all = app.add_flag("--trace-all", traces_all, "Make every check in every block");
  app.add_flag("--estimate", estimates,
               "Estimate the time of each launch, and of the whole program")
      ->excludes(all);

  // The first word that is not one of these options starts the command, which has options of its
  // own.
  int start = 1;
  while (start < argc && argv[start][0] == '-')
    start = std::min(argc, start + (std::string_view(argv[start]) == "--gpu" ? 2 : 1));
  if (!parse_command_line(app, start, argv)) return kSuccess;
  if (start == argc) throw InputError("exec needs a command; try ./course exec make");

  const Recording::Mode mode = estimates    ? Recording::kEstimate
                               : traces_all ? Recording::kCheck
                                            : Recording::kSpotCheck;
  setenv(session::kMode, std::to_string(mode).c_str(), 1);
  setenv(session::kGpu, std::string(gpu_named(gpu).name).c_str(), 1);
  use_simulators_toolkit();
  return run_program({argv + start, argv + argc}).status;
}

}  // namespace
}  // namespace course::sim

int main(int argc, char** argv) {
  return course::report_errors([&] { return course::sim::execute(argc, argv); });
}
