// This file compiles an answer that has kernels into a shared library, for a real GPU or for the
// simulator.

#include <fmt/format.h>

#include "common/device/device.hpp"
#include "common/grader/plugin.hpp"
#include "common/simulator/simulator.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

#ifdef COURSE_CUDA_COMPILER

// architecture_option() returns nvcc's option for this GPU. The option -arch=native is not used: if
// it cannot reach the GPU, nvcc silently builds for a GPU without tensor cores.
std::string architecture_option() {
  constexpr int kHopper = 90;  // Hopper's own instructions, such as wgmma, need the target "90a".
  const std::string ptx = COURSE_PTX_ARCHITECTURE;
  if (!ptx.empty()) return "-arch=compute_" + ptx;
  return compute_capability() == kHopper ? "-gencode=arch=compute_90a,code=sm_90a"
                                         : fmt::format("-arch=sm_{}", compute_capability());
}

// The simulator's examiner has already checked the answer's headers. So this build writes no
// dependency file.
Finished compile(const fs::path& source, const fs::path& library) {
  Command command{COURSE_CUDA_COMPILER,
                  "-std=c++20",
                  "-O3",
                  architecture_option(),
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
    // Without the libraries, a challenge's answer cannot call them by declaring their functions.
    const Command offered{COURSE_OFFERED_LIBRARIES};
    return sim::build_plugin({.source = source_,
                              .library = library,
                              .epilogue = entry_points(),
                              .include_folders = include_folders(),
                              .archives = exercise_.is_challenge() ? Command{} : offered,
                              .is_checked = how == Build::kUsual,
                              .rule = library.string() + ".d"});
  });
#endif
}

}  // namespace course
