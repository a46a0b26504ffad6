// This file compiles a user's file, and tries again with other options after errors that it knows.
// It also makes the commands that link the program.

#include "common/simulator/tool/building.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/compiler/messages.hpp"
#include "common/simulator/compiler/nvcc.hpp"
#include "common/simulator/tool/device_runtime_stubs.hpp"
#include "common/simulator/tool/obstacles.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"
#include "simulator_settings.hpp"

namespace course::sim {
namespace {

namespace fs = std::filesystem;

// The hooks make host code slow, so it is optimised even where nvcc would not optimise it. An
// optimised function that lacks its `return` would run on into the next function, so that case is
// made an error.
constexpr const char* kOptimisedHost = "-Xcompiler=-O2,-fno-strict-aliasing,-Werror=return-type";

// From version 13 on, g++ ends such a function in a trap. Older versions do not know this option.
constexpr const char* kNoTraps = "-Xcompiler=-fno-unreachable-traps";

constexpr const char* kCpp20 = "-std=c++20";

struct ForgottenHeader {
  const char* name;
  const char* header;
};

// Other versions of CUDA and of g++ declare these names anyway, so many programs leave the header
// out.
constexpr ForgottenHeader kForgottenHeaders[] = {
    {"printf", "stdio.h"},    {"assert", "assert.h"},   {"uint8_t", "stdint.h"},
    {"uint16_t", "stdint.h"}, {"uint32_t", "stdint.h"}, {"uint64_t", "stdint.h"}};

bool has_word_with(const Command& words, std::string_view part) {
  return std::ranges::any_of(words, [&](const std::string& word) { return mentions(word, part); });
}

bool add_once(Command& options, const std::string& option) {
  if (contains(options, option)) return false;
  options.push_back(option);
  return true;
}

// The result is the first error that is about something that CUDA 13 has dropped or changed, if
// there is one.
std::string cuda12_error_in(const std::string& messages) {
  for (const std::string& line : split(messages, '\n')) {
    for (const char* sign : {"\"cudaDeviceProp\" has no member", "identifier \"cudaThread",
                             "cudaMemLocation", "cudaGraphEdgeData"}) {
      if (mentions(line, sign) && mentions(line, "error")) return line;
    }
  }
  return "";
}

// The simulator's toolkit has an empty file in place of each closed library's header. With those
// files, a library that is included but never used does no harm.
bool misses_closed_header(const std::string& messages, const fs::path& empty_headers) {
  return std::ranges::any_of(fs::directory_iterator(empty_headers), [&](const fs::path& header) {
    return mentions(messages, fmt::format("error: {}: No such file", header.filename().string()));
  });
}

// This function changes the options so that these messages may go away. It returns false if it
// knows no way.
bool apply_fix(const std::string& messages, Command& options, std::string& warning) {
  if (mentions(messages, "return-type]") && std::erase(options, kOptimisedHost) > 0)
    return add_once(options, kNoTraps);
  if (mentions(messages, "-fno-unreachable-traps") && std::erase(options, kNoTraps) > 0)
    return true;
  if (const std::string error = cuda12_error_in(messages);
      !error.empty() &&
      add_once(options, fmt::format("-include={}/cuda12.hpp", settings::kSpareHeaders))) {
    warning +=
        fmt::format("warning: this program is for CUDA 12 or earlier. CUDA 13 refuses it:\n{}\n",
                    replace_all(error, " error:", ""));
    return true;
  }
  for (const auto& [name, header] : kForgottenHeaders) {
    if (!mentions(messages, fmt::format("identifier \"{}\" is undefined", name)) ||
        !add_once(options, fmt::format("-include={}", header)))
      continue;
    warning += fmt::format("warning: nvcc refuses `{}` without #include <{}>\n", name, header);
    return true;
  }
  const fs::path empty_headers = fs::path(settings::kToolkit) / "empty";
  return misses_closed_header(messages, empty_headers) &&
         add_once(options, "-isystem=" + empty_headers.string());
}

Compiled compile_with_fixes(Compilation compilation) {
  std::string warning;
  Compiled compiled = compile_object(compilation);
  while (!compiled.succeeded && apply_fix(compiled.messages, compilation.options, warning))
    compiled = compile_object(compilation);
  if (compiled.succeeded) compiled.messages += warning;
  return compiled;
}

// nvlink looks for device code in every library, and cannot read the simulator's or the system's.
bool may_have_device_code(const std::string& input) {
  if (input.starts_with("-L")) return true;
  const std::string file = input.starts_with("-l") ? fmt::format("lib{}.a", input.substr(2))
                                                   : fs::path(input).filename().string();
  if (input.starts_with("-W") || !(file.ends_with(".a") || file.ends_with(".o"))) return false;
  return !contains({"librt.a", "libpthread.a", "libdl.a", "libm.a"}, file) &&
         !exists(fs::path(settings::kToolkit) / "lib64" / file);
}

// `link` is a device link that makes `linked`. The linked code registers itself only when all its
// objects have, so the stubs' own object is joined to the result.
Finished link_with_device_runtime(Command link, const fs::path& linked, int architecture) {
  const fs::path folder = linked.parent_path();
  const fs::path stubs = folder / "stubs.o", without_stubs = folder / "without_stubs.o";
  write_file(folder / "stubs.ptx", kDeviceRuntimeStubs);
  Command compile = nvcc_for(architecture);
  compile.insert(compile.end(), {"-dc", "-Xcompiler=-fPIC", folder / "stubs.ptx", "-o", stubs});
  link.push_back(stubs);
  for (const Command& command : {compile, link}) {
    if (Finished finished = capture_compiler(command); finished.status != 0) return finished;
  }
  fs::rename(linked, without_stubs);
  return capture_compiler(
      {settings::kCompiler, "-r", "-nostdlib", stubs, without_stubs, "-o", linked});
}

}  // namespace

Compilation compilation_for(const NvccArguments& arguments, const fs::path& source,
                            const fs::path& object, int architecture) {
  const bool has_own_sanitizer = has_word_with(arguments.compile_options, "-fsanitize=");
  Compilation compilation{.source = source,
                          .object = object,
                          .options = arguments.compile_options,
                          .architecture = architecture,
                          .has_debug_ptx = arguments.has_debug_ptx,
                          .watches_host = arguments.watches_host && !has_own_sanitizer,
                          .lists_headers = arguments.writes_rule,
                          .is_courses_own = arguments.is_courses_own,
                          .is_deferred = arguments.is_deferred};
  if (!has_word_with(arguments.link_flags, "-O") && !arguments.has_option("-O"))
    compilation.options.emplace_back(kOptimisedHost);
  return compilation;
}

Compiled compile_with_retries(Compilation compilation, bool prefers_cpp20) {
  // If the file cannot be read, this call gives the clearest message.
  read_file(compilation.source);
  const bool tries_cpp20 = prefers_cpp20 && !has_word_with(compilation.options, "-std=");
  if (tries_cpp20) compilation.options.emplace_back(kCpp20);
  Compiled compiled = compile_with_fixes(compilation);
  if (compiled.succeeded) return compiled;

  if (compiled.messages.starts_with("nvcc fatal"))
    throw InputError(fmt::format("nvcc says: {}; see --help",
                                 trim(compiled.messages.substr(compiled.messages.find(':') + 1))));
  if (const std::string lacking = what_is_lacking(compiled.messages); !lacking.empty())
    return {.messages = lacking};
  if (!tries_cpp20) return compiled;
  // C++20 has taken names that older programs use for themselves, such as `lerp`.
  std::erase(compilation.options, kCpp20);
  Compiled as_older_cpp = compile_with_fixes(compilation);
  return as_older_cpp.succeeded ? as_older_cpp : compiled;
}

Finished link_device_code(const Command& inputs, const fs::path& object, int architecture) {
  const TemporaryFolder folder;
  Links links;
  Command command = nvcc_for(architecture);
  command.insert(command.end(),
                 {"-dlink", "-cudadevrt=none", "-Xcompiler=-fPIC", "-o", folder / "linked.o"});
  for (const std::string& input : inputs) {
    if (!may_have_device_code(input)) continue;
    const std::string option = input.starts_with('-') ? input.substr(0, 2) : "";
    command.push_back(option == "-l"
                          ? input
                          : option + links.plain_name(input.substr(option.size()), folder.path()));
  }
  Finished finished = capture_compiler(command);
  // Few programs call the device runtime, so the others do not wait for its stubs to be compiled.
  if (finished.status != 0 && mentions(finished.output, "__cudaCDP2"))
    finished = link_with_device_runtime(command, folder / "linked.o", architecture);
  finished.output = links.restore_in_text(finished.output);
  if (finished.status == 0) write_file(object, read_file(folder / "linked.o"));
  return finished;
}

Command link_command(const Command& inputs, const Command& flags, const fs::path& output) {
  Command command{settings::kCompiler, library_folder_option(), "-o", output};
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), inputs.begin(), inputs.end());
  command.insert(command.end(), {"-lcudart_static", "-lpthread", "-ldl"});
  return command;
}

std::string library_folder_option() { return fmt::format("-L{}/lib64", settings::kToolkit); }

}  // namespace course::sim
