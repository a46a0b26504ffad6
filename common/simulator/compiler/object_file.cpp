// This file runs nvcc twice on a source file, with and without -G, and joins the host code and the
// package into one object file.

#include "common/simulator/compiler/object_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "common/simulator/compiler/device_code.hpp"
#include "common/simulator/compiler/lean_headers.hpp"
#include "common/simulator/compiler/messages.hpp"
#include "common/simulator/compiler/nvcc.hpp"
#include "common/simulator/compiler/private_names.hpp"
#include "common/simulator/compiler/restrict_parameters.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"
#include "simulator_settings.hpp"

namespace course::sim {
namespace {

// Each line renames a function in the host's object file. The calls then go to the runtime, which
// checks them and passes them on.
constexpr const char* kWatchedFunctions = R"(memcpy course_sim_memcpy
memmove course_sim_memmove
memset course_sim_memset
memcmp course_sim_memcmp
fread course_sim_fread
fwrite course_sim_fwrite
_ZNSi4readEPcl course_sim_stream_read
_ZNSo5writeEPKcl course_sim_stream_write
free course_sim_free
clock course_sim_clock
clock_gettime course_sim_clock_gettime
gettimeofday course_sim_gettimeofday
_ZNSt6chrono3_V212steady_clock3nowEv course_sim_steady_now
_ZNSt6chrono3_V212system_clock3nowEv course_sim_system_now
)";

// This C code is joined to the front of nvcc's object file, so its constructor runs before nvcc's
// own.
constexpr const char* kPackageSource = R"(
__asm__(".section .rodata\n package: .incbin \"{}\"\n .previous");
extern const char package[] __attribute__((visibility("hidden")));
void course_sim_add_device_code(const char*);
__attribute__((constructor)) static void add_package(void) {{ course_sim_add_device_code(package); }}
)";

Command host_flags_for(const Compilation& compilation) {
  // A finding names the host's line, and a tail call that has become a jump has no line.
  Command flags{"-g1", "-fPIC", "-fno-optimize-sibling-calls"};
  if (!compilation.watches_host) return flags;
  // ThreadSanitizer's library is never linked, so the standard library must not call it.
  flags.insert(flags.end(), {"-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0",
                             "-U__SANITIZE_THREAD__", "-U_FORTIFY_SOURCE", "-Wno-tsan"});
  // A volatile access may poll a flag that a kernel sets, so it needs hooks of its own.
  const char* const chosen_host = std::getenv("NVCC_CCBIN");
  if (mentions(chosen_host ? chosen_host : settings::kNvccHost, "clang")) {
    flags.insert(flags.end(), {"-mllvm", "-tsan-distinguish-volatile"});
  } else {
    flags.emplace_back("--param=tsan-distinguish-volatile=1");
  }
  return flags;
}

struct DebugBuild {
  std::string ptx = {}, warnings = {};
};

// Some findings rest on nvcc's warnings, so this build ignores the options that control warnings.
DebugBuild build_for_debugging(const Compilation& compilation, Command options) {
  std::erase_if(options, [](const std::string& option) {
    return option == "-w" || option.starts_with("-Werror") || option.starts_with("-diag-");
  });
  const Nvcc nvcc(compilation.source, options, compilation.architecture, {}, compilation.epilogue);
  const Finished finished = nvcc.run({"-G", "-ptx", "-o", nvcc.file("debug.ptx")});
  if (finished.status != 0) return {};
  return {nvcc.links().restore_in_ptx(nvcc.kept(".ptx")), tidy_messages(finished.output)};
}

std::string package_of(const Compilation& compilation, const Nvcc& nvcc, const std::string& output,
                       const DebugBuild& debug) {
  const std::string source = absolute(compilation.source).lexically_normal();
  std::string options;
  for (const std::string& option : compilation.options) options += option + '\0';
  const std::string ptx = nvcc.links().restore_in_ptx(nvcc.kept(".ptx"));
  const std::string debug_ptx = change_module_id(debug.ptx, module_id(debug.ptx), module_id(ptx));
  const std::string messages = (debug.ptx.empty() ? tidy_messages(output) : debug.warnings) +
                               ptxas_figures(output) +
                               list_restrict_parameters(nvcc.kept(".stub.c"));
  // The name of a temporary file would make each build's text look new to the cache.
  const std::string preprocessed =
      compilation.is_deferred
          ? replace_all(nvcc.kept(".cpp1.ii"), nvcc.file("macros.h").string(), "macros.h")
          : "";
  return pack({.source = source,
               .options = options,
               .ptx = ptx,
               .debug_ptx = debug_ptx,
               .messages = messages,
               .cubin = nvcc.kept(".cubin"),
               .links = nvcc.links().pack(),
               .preprocessed = preprocessed,
               .architecture = compilation.architecture,
               .is_relocatable = contains(compilation.options, "-rdc=true"),
               .is_courses_own = compilation.is_courses_own});
}

void run_binary_tool(const Command& command) {
  if (const Finished finished = capture_compiler(command); finished.status != 0)
    throw InputError(fmt::format("{} failed: {}", command[0], trim(finished.output)));
}

void write_object(const Compilation& compilation, const Nvcc& nvcc, const std::string& package) {
  const std::string host = nvcc.file("host.o");
  if (compilation.watches_host) {
    write_file(nvcc.file("renames"), kWatchedFunctions);
    run_binary_tool({settings::kObjcopy, "--redefine-syms", nvcc.file("renames"), host});
  }
  if (package.empty()) return write_file(compilation.object, read_file(host));
  write_file(nvcc.file("package"), package);
  write_file(nvcc.file("package.c"), fmt::format(kPackageSource, nvcc.file("package").string()));
  run_binary_tool({settings::kCompiler, "-r", "-nostdlib", "-fPIC", "-xc", nvcc.file("package.c"),
                   "-xnone", host, "-o", compilation.object});
}

// nvcc's rule has one file on each line, with the source first. Files in nvcc's temporary folder
// are left out, because make would not find them.
std::string headers_of(const Compilation& compilation, const Nvcc& nvcc) {
  const std::string rule = nvcc.links().restore_in_makefile(read_file(nvcc.file("headers.d")));
  std::string headers = ' ' + escape_for_make(absolute(compilation.source).string());
  for (const std::string& line : split(rule, '\n')) {
    if (!line.starts_with(' ') || mentions(line, escape_for_make(nvcc.file("").string()))) continue;
    headers += " \\\n " + trim(line.ends_with('\\') ? line.substr(0, line.size() - 1) : line);
  }
  return headers + '\n';
}

bool is_cuda(const Compilation& compilation) {
  const auto language = std::ranges::find_if(
      compilation.options, [](const std::string& option) { return option.starts_with("-x="); });
  if (language != compilation.options.end()) return *language == "-x=cu";
  return compilation.source.extension() == ".cu";
}

// nvcc gets `given`, while the package records the compilation's own options. `debug_start` says
// whether the debug build runs beside the main one, or only after that has succeeded.
Compiled compile_with(const Compilation& compilation, const Command& given,
                      std::launch debug_start = std::launch::async) {
  const bool has_kernels = is_cuda(compilation);
  std::future<DebugBuild> debug = std::async(debug_start, [&] {
    return has_kernels && compilation.has_debug_ptx ? build_for_debugging(compilation, given)
                                                    : DebugBuild{};
  });

  const Nvcc nvcc(compilation.source, given, compilation.architecture, host_flags_for(compilation),
                  compilation.epilogue);
  Command options{"-c", "-lineinfo", "-keep", "-Xptxas=-v", "-o", nvcc.file("host.o")};
  if (compilation.is_deferred) options.emplace_back("-fdevice-syntax-only");
  if (compilation.lists_headers)
    options.insert(options.end(), {"-MD", "-MT", "object", "-MF", nvcc.file("headers.d")});
  const Finished finished = nvcc.run(options);

  Compiled compiled{.succeeded = finished.status == 0, .messages = tidy_messages(finished.output)};
  compiled.messages += hints_for(compiled.messages);
  if (!compiled.succeeded) return compiled;
  if (has_kernels) compiled.package = package_of(compilation, nvcc, finished.output, debug.get());
  if (compilation.lists_headers) compiled.headers = headers_of(compilation, nvcc);
  write_object(compilation, nvcc, compiled.package);
  return compiled;
}

}  // namespace

// The first try leaves out some large headers, which is quicker: see lean_headers.hpp.
Compiled compile_object(Compilation compilation) {
  if (!is_cuda(compilation)) return compile_with(compilation, compilation.options);
  if (compilation.watches_host)
    compilation.options.push_back(
        fmt::format("-include={}/memset_check.hpp", settings::kSpareHeaders));
  if (const std::optional<Command> lean =
          with_lean_headers(compilation.source, compilation.options)) {
    if (Compiled compiled = compile_with(compilation, *lean); compiled.succeeded) return compiled;
    // Most files that fail have a real error, so their second debug build would be wasted.
    return compile_with(compilation, compilation.options, std::launch::deferred);
  }
  return compile_with(compilation, compilation.options);
}

}  // namespace course::sim
