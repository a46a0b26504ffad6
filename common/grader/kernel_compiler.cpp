// How an answer with kernels is compiled: by nvcc for a GPU, or for the simulator.

#include <fmt/format.h>

#include "common/device/device.hpp"
#include "common/grader/plugin.hpp"
#include "common/simulator/simulator.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

#ifdef COURSE_CUDA_COMPILER

Finished compile(const fs::path& source, const fs::path& library) {
  // If -arch=native fails to reach the GPU, nvcc quietly builds for one without tensor cores.
  const std::string ptx = COURSE_PTX_ARCHITECTURE;
  Command command{
      COURSE_CUDA_COMPILER,
      "-std=c++20",
      "-O3",
      ptx.empty() ? fmt::format("-arch=sm_{}", compute_capability()) : "-arch=compute_" + ptx,
      "--extended-lambda",
      "-include=cstdio",
      "-shared",
      "-Xcompiler=-fPIC",
      "-w",
      source,
      "-o",
      library};
  command.push_back("-I" + (library.parent_path() / "beside").string());
  for (const fs::path& folder : include_folders()) command.push_back("-I" + folder.string());
  command.insert(command.end(), {COURSE_OFFERED_LIBRARIES});
  return capture_compiler(command);
}

#endif

}  // namespace

std::string Plugin::build([[maybe_unused]] Build how) const {
#ifdef COURSE_CUDA_COMPILER
  return build_with(compile);
#else
  // The simulator compiles the answer itself, and not its wrapper, so that findings name the file.
  return build_with([&](const fs::path& /*wrapper*/, const fs::path& library) {
    return sim::build_plugin({.source = source_,
                              .library = library,
                              .epilogue = entry_points(),
                              .include_folders = include_folders(),
                              .archives = {COURSE_OFFERED_LIBRARIES},
                              .is_checked = how == Build::kUsual});
  });
#endif
}

}  // namespace course
