#include "common/simulator/compiler/nvcc.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

#include "common/support/files.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"
#include "common/support/text.hpp"
#include "toolchain_settings.hpp"

namespace course::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::pair<const char*, const char*> kHints[] = {
    {"function call cannot be configured",
     "a function that is launched with <<<>>> needs __global__."},
    {"calling a __host__ function", "a function that a kernel calls needs __device__."},
    {"__global__ function call must be configured", "launch a kernel with <<<grid, block>>>."},
};

struct Compiled : Finished {
  std::string ptx = {}, cubin = {};
  std::vector<std::pair<std::string, std::string>> links =
      {};  // And the paths that they stand for.

  std::string with_real_paths(std::string text) const {
    for (const auto& [link, folder] : links) text = replace_all(text, link, folder);
    return text;
  }
};

// nvcc hands its arguments to a shell, and writes file names into PTX as they are. So it gets a
// copy of the file, with the macros at its top, and links: no name of the user's is among them.
Compiled compile(const fs::path& nvcc, const Source& source, const std::string& text,
                 const Gpu& gpu, const std::string& prelude = "") {
  const TemporaryFolder folder;
  const fs::path named = folder / "named.cu";
  fs::create_symlink(fs::absolute(source.file), named);
  write_file(folder / "source.cu", fmt::format("{}{}#line 1 \"{}\"\n{}\n", source.macros(), prelude,
                                               named.string(), text));

  // NVIDIA's wheels of the compiler lack these. Where a toolkit has them, it comes first.
  const fs::path ours = settings::kHeaders;
  fs::create_directory(folder / "spare");
  fs::create_symlink(ours / "cublas_v2.h", folder / "spare/cublas_v2.h");
  fs::create_symlink("cublas_v2.h", folder / "spare/cublasLt.h");
  fs::create_directory_symlink(ours / "nvtx3", folder / "spare/nvtx3");
  write_file(folder / "spare/cuda_profiler_api.h",
             "cudaError_t cudaProfilerStart(), cudaProfilerStop();\n");

  // The two warnings are against += and ++ on volatiles, which CUDA code is full of.
  Command command{nvcc,
                  "-std=c++20",
                  fmt::format("-arch=sm_{}", gpu.architecture),
                  "-cubin",
                  "-Xptxas=-v",
                  "-lineinfo",
                  "-keep",
                  "-keep-dir",
                  folder.path(),
                  "--extended-lambda",
                  "-diag-suppress=3012,3013",
                  "-isystem",
                  folder / "spare",
                  folder / "source.cu",
                  "-o",
                  folder / "source.cubin"};
  std::vector<fs::path> folders = source.include_folders;
  folders.insert(folders.begin(), fs::absolute(source.file).parent_path());
  Compiled compiled;
  compiled.links.emplace_back(named, fs::absolute(source.file).lexically_normal());
  for (std::size_t i = 0; i < folders.size(); ++i) {
    const std::string link = folder / std::to_string(i);
    fs::create_directory_symlink(fs::absolute(folders[i]), link);
    command.push_back((i == 0 ? "-Xcompiler=-iquote," : "-I") + link);  // <x.h> is not beside it.
    compiled.links.emplace_back(link + '/', folders[i] / "");
  }
  static_cast<Finished&>(compiled) = capture_compiler(command);
  if (compiled.status == 0 && !fs::exists(folder / "source.ptx")) compiled.status = 1;
  if (compiled.status != 0) return compiled;
  compiled.ptx = read_file(folder / "source.ptx");
  compiled.cubin = read_file(folder / "source.cubin");
  return compiled;
}

std::string disassemble(const std::string& cubin) {
  const fs::path nvdisasm = find_nvdisasm();
  if (nvdisasm.empty()) return {};
  const TemporaryFolder folder;
  write_file(folder / "source.cubin", cubin);
  const Finished finished =
      capture_program({nvdisasm, "-gi", "-hex", "--no-dataflow", folder / "source.cubin"});
  return finished.status == 0 ? finished.output : "";
}

// Leaves out ptxas's figures, and gives the rest the form that editors follow.
std::string messages_in(const std::string& output) {
  const std::regex place(R"(\((\d+)\): (catastrophic )?(error|warning)( #\d+(-D)?)?:)"),
      noise(R"(^ptxas info|bytes stack frame|^Remark:|errors? detected in the|^\s*$)");
  std::string messages;
  for (const std::string& whole_line : split(output, '\n')) {
    const std::string line = whole_line.substr(0, 2000);
    if (!std::regex_search(line, noise))
      messages += std::regex_replace(line, place, ":$1: $3:") + '\n';
  }
  return messages;
}

fs::path first_program(const std::vector<fs::path>& candidates) {
  for (const fs::path& path : candidates) {
    if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return path;
  }
  return {};
}

}  // namespace

fs::path find_nvcc() {
  if (const char* named = std::getenv("COURSE_NVCC")) return first_program({named});
  return first_program({settings::kNvcc, fs::path(settings::kWheels) / "nvcc"});
}

fs::path find_nvdisasm() {
  if (const char* named = std::getenv("COURSE_NVDISASM")) return first_program({named});
  std::vector<fs::path> candidates = {
      fs::weakly_canonical(find_nvcc()).replace_filename("nvdisasm"),
      fs::path(settings::kWheels) / "nvdisasm"};
  const char* path = std::getenv("PATH");
  for (const fs::path folder : split(path ? path : "", ':'))
    candidates.push_back(folder / "nvdisasm");
  return first_program(candidates);
}

Opinion ask_nvcc(const Source& source, const Gpu& gpu) {
  const fs::path nvcc = find_nvcc();
  if (nvcc.empty()) return {.messages = "there is no nvcc"};

  const std::string text = read_text(source.file);
  Compiled compiler = compile(nvcc, source, text, gpu);
  const std::regex dropped(
      R"("cudaDeviceProp" has no member|"cudaThread\w+" is undefined|cudaMemLocation|cudaGraphEdgeData)");
  if (compiler.status != 0 && std::regex_search(compiler.output, dropped)) {
    Compiled as_of_old = compile(nvcc, source, text, gpu,
                                 read_source(fs::path(settings::kHeaders) / "sim/api/cuda12.hpp"));
    as_of_old.output +=
        "warning: this program is for CUDA 12 or earlier. CUDA 13 refuses it:\n" +
        replace_all(compiler.with_real_paths(split(compiler.output, '\n').front()), " error:", "") +
        '\n';
    if (as_of_old.status == 0) compiler = as_of_old;
  }
  // One that is too old, or at odds with the C++ compiler, refuses an empty file too.
  if (compiler.status != 0 && compile(nvcc, {source.file}, "", gpu).status != 0)
    return {.messages = nvcc.string() + " does not work"};
  Opinion opinion{Opinion::kInvalid, messages_in(compiler.with_real_paths(compiler.output))};
  if (compiler.status == 0) {
    opinion.validity = Opinion::kValid;
    opinion.listing = [compiler](Detail detail) {
      return compiler.with_real_paths(
          fmt::format("{}\f{}\f{}", compiler.output, compiler.ptx,
                      detail == Detail::kSass ? disassemble(compiler.cubin) : ""));
    };
  }
  for (const auto& [message, hint] : kHints) {
    if (opinion.messages.find(message) != std::string::npos)
      opinion.messages += fmt::format("Hint: {}\n", hint);
  }
  return opinion;
}

}  // namespace course::sim
