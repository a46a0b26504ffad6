#include "common/simulator/tool/toolchain.hpp"

#include <fmt/format.h>

#include "common/simulator/rewriter/rewrite.hpp"
#include "common/simulator/tool/obstacles.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"
#include "toolchain_settings.hpp"

namespace course::sim {
namespace {

// CMake's lists are separated by semicolons.
void append_list(Command& command, std::string_view list) {
  for (const std::string& word : split(list, ';')) {
    if (!word.empty()) command.push_back(word);
  }
}

Command compiler_for(const Compilation& compilation, std::string_view flags) {
  Command command{settings::kCompiler, "-std=c++20", compilation.output.string() + ".cpp",
                  "-isystem", settings::kHeaders};
  append_list(command, flags);
  for (const auto& folder : compilation.source.include_folders)
    command.push_back("-I" + folder.string());
  command.insert(command.end(), compilation.extra_flags.begin(), compilation.extra_flags.end());
  return command;
}

Finished compile(const Compilation& compilation, std::string_view flags, bool watch_locals) {
  const std::string stem = compilation.output.string();
  translate(compilation.source, stem + ".cpp", watch_locals);
  Command command = compiler_for(
      compilation,
      fmt::format("{};{}", compilation.traced ? settings::kTracedFlags : settings::kPlainFlags,
                  flags));
  command.insert(command.end(), {"-c", "-o", stem + ".o"});
  return capture_compiler(command);
}

// Two commands, because -fsanitize=thread at the link would bring in the real ThreadSanitizer.
Finished build(const Compilation& compilation, std::string_view compile_flags,
               std::string_view link_flags) {
  const std::string stem = compilation.output.string();
  const char* const for_host = compilation.has_fast_host ? settings::kFastHostFlags : "";
  Finished compiled =
      compile(compilation, fmt::format("{};{}", compile_flags, for_host), compilation.traced);
  if (compiled.status != 0 && *for_host && compiled.output.find(kCannotRun) == std::string::npos)
    compiled = compile(compilation, compile_flags, true);
  // The rewriter knows no types, so it may have taken something else for a local variable. And an
  // error is clearer in the code as it was written.
  if (compiled.status != 0 && compilation.traced)
    compiled = compile(compilation, compile_flags, false);
  if (compiled.status != 0) return compiled;

  Command link{settings::kCompiler, stem + ".o", "-o", stem};
  link.insert(link.end(), compilation.libraries.begin(), compilation.libraries.end());
  append_list(link, link_flags);
  Finished linked = capture_compiler(link);
  linked.output.insert(0, linked.status == 0 ? other_warnings(compiled.output) : compiled.output);
  return linked;
}

}  // namespace

Finished compile_program(const Compilation& compilation) {
  return build(compilation, settings::kProgramFlags, settings::kProgramLibraries);
}

// Its static objects are not made again, and it shares the program's variables, but not those that
// are inside functions: they are the __shared__ ones.
Command command_for_twin(const Compilation& compilation) {
  const std::string stem = compilation.output.string();
  write_file(stem + ".ld",
             "SECTIONS { /DISCARD/ : { *(.init_array* .ctors*) } } INSERT AFTER .text;");
  write_file(stem + ".map", "{ local: _ZZ*; _ZGVZ*; };");
  Command command =
      compiler_for(compilation, fmt::format("{};{};{}", settings::kPlainFlags,
                                            settings::kProgramFlags, settings::kTwinFlags));
  command.insert(command.end(),
                 {"-fPIC", "-shared", "-Wl,-Bsymbolic-functions", "-T", stem + ".ld", "-Xlinker",
                  "--version-script=" + stem + ".map", "-o", stem + ".so"});
  return command;
}

// It shares no name with the program that loads it, which may have the same kernels, untraced.
Finished compile_plugin(const Compilation& compilation) {
  return build(compilation, settings::kPluginFlags, "-shared;-Wl,-Bsymbolic,--exclude-libs=ALL");
}

}  // namespace course::sim
