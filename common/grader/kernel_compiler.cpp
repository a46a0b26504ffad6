// How an answer with kernels is compiled: by nvcc for a GPU, or for the simulator.

#include <fmt/format.h>

#include "common/device/device.hpp"
#include "common/grader/plugin.hpp"
#include "common/simulator/tool/toolchain.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

#ifdef COURSE_CUDA_COMPILER

Finished compile(const fs::path& source, const fs::path& library, Build /*how*/) {
  // If -arch=native fails to reach the GPU, nvcc quietly builds for one without tensor cores.
  const std::string ptx = COURSE_PTX_ARCHITECTURE;
  Command command{
      COURSE_CUDA_COMPILER,
      "-std=c++20",
      "-O3",
      ptx.empty() ? fmt::format("-arch=sm_{}", compute_capability()) : "-arch=compute_" + ptx,
      "--extended-lambda",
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

#else

Finished compile(const fs::path& source, const fs::path& library, Build how) {
  if (how == Build::kUntraced) return sim::compile_plugin({as_source(source), library, false});
  return sim::compile_plugin(
      {.source = as_source(source), .output = library, .libraries = {COURSE_OFFERED_LIBRARIES}});
}

#endif

}  // namespace

std::string Plugin::build(Build how) const {
  return build_with([how](const fs::path& source, const fs::path& library) {
    return compile(source, library, how);
  });
}

}  // namespace course
