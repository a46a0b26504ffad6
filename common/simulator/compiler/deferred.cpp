// This file compiles a deferred file in two cached stages: the whole file to PTX, and then one
// kernel to machine code.

#include "common/simulator/compiler/deferred.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "common/simulator/compiler/cache.hpp"
#include "common/simulator/compiler/messages.hpp"
#include "common/simulator/compiler/nvcc.hpp"
#include "common/simulator/compiler/private_names.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// The grader limits what an answer may print by limiting the size of files. If the answer calls a
// library, that limit must not stop nvcc or the cache.
class AllowLargeFiles {
 public:
  AllowLargeFiles() {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit highest{before_.rlim_max, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &highest);
  }
  ~AllowLargeFiles() { setrlimit(RLIMIT_FSIZE, &before_); }
  AllowLargeFiles(const AllowLargeFiles&) = delete;
  AllowLargeFiles& operator=(const AllowLargeFiles&) = delete;

 private:
  rlimit before_ = {};
};

struct StageResult {
  std::string output, messages;
};

// This function runs nvcc on a partly compiled text, up to the stage `goal`. The extension tells
// nvcc which form the text has.
StageResult run_stage(const DeviceCode& file, std::string_view text, const std::string& extension,
                      const std::string& goal) {
  const TemporaryFolder folder;
  const std::filesystem::path input = folder / ("deferred." + extension);
  write_file(input, text);
  Command options = split(file.options, '\0');
  options.pop_back();
  const Nvcc nvcc(input, options, file.architecture);
  const std::filesystem::path output = nvcc.file("output." + goal);
  const Finished finished = nvcc.run({'-' + goal, "-lineinfo", "-Xptxas=-v", "-o", output});
  if (finished.status == 0) return {read_file(output), finished.output};
  throw InputError(fmt::format("nvcc cannot compile {}: {}", file.source,
                               split(tidy_messages(finished.output), '\n').front()));
}

// nvcc makes the PTX of a whole file at once.
std::string ptx_of_deferred(const DeviceCode& file) {
  const std::string inputs = fmt::format("{}{}", file.options, file.preprocessed);
  return cached(fmt::format("{} PTX", file.source), inputs, [&] {
    const Progress progress(fmt::format("nvcc is compiling {}, this once",
                                        std::filesystem::path(file.source).filename().string()));
    return run_stage(file, file.preprocessed, "cup", "ptx").output;
  });
}

// A kernel's text starts on the line that says `.entry`, and ends with a brace at the margin.
// Inline PTX may have such braces too, but only the kernel's own brace follows an empty line.
std::string without_other_kernels(std::string_view ptx, const std::string& symbol) {
  constexpr std::string_view kEntry = ".entry ", kEnd = "\n\n}\n";
  std::string kept;
  for (std::size_t entry = ptx.find(kEntry); entry != ptx.npos; entry = ptx.find(kEntry)) {
    const std::size_t start = ptx.rfind('\n', entry) + 1, end = ptx.find(kEnd, entry) + kEnd.size();
    const bool is_wanted = ptx.substr(entry + kEntry.size()).starts_with(symbol + '(');
    kept += ptx.substr(0, is_wanted ? end : start);
    ptx.remove_prefix(end);
  }
  return kept.append(ptx);
}

}  // namespace

std::string compile_deferred(const DeviceCode& file, const std::string& kernel_symbol) {
  const AllowLargeFiles for_nvcc;
  const std::string all = ptx_of_deferred(file);
  const std::string ptx = without_other_kernels(
      change_module_id(all, module_id(all), module_id(kernel_symbol)), kernel_symbol);

  // The cache has one entry for each source, so each kernel counts as a source of its own.
  const std::string source = fmt::format("{} ({})", file.source, fingerprint(kernel_symbol));
  return cached(source, ptx + std::string(file.options), [&] {
    const StageResult assembled = run_stage(file, ptx, "ptx", "cubin");
    return pack({.source = source,
                 .options = file.options,
                 .ptx = Links::unpack(file.links).restore_in_ptx(ptx),
                 .debug_ptx = {},
                 .messages = ptxas_figures(assembled.messages),
                 .cubin = assembled.output,
                 .links = file.links,
                 .architecture = file.architecture,
                 .is_courses_own = file.is_courses_own});
  });
}

}  // namespace course::sim
