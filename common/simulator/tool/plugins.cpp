// This file compiles and links a plugin, and caches a plugin that needs no checks.

#include "common/simulator/tool/plugins.hpp"

#include "common/simulator/compiler/cache.hpp"
#include "common/simulator/runtime/modules.hpp"
#include "common/simulator/tool/building.hpp"
#include "common/source/includes.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "simulator_settings.hpp"

namespace course::sim {
namespace {

std::vector<DeviceCode> launched_code() {
  std::vector<DeviceCode> files;
  for (const Kernel* kernel : known_kernels()) files.push_back(kernel->device_code());
  return files;
}

void list_each(const std::vector<DeviceCode>& files) {
  for (const DeviceCode& code : files) {
    try {
      listing_of(code, code.architecture, Detail::kSass);
    } catch (const InputError&) {
      // A launch that needs the listing tries again, and reports the error.
    }
  }
}

Finished compile_and_link(const PluginBuild& build) {
  NvccArguments arguments{
      .compile_options = {"-x=cu", "-std=c++20", "--extended-lambda", "-include=cstdio"},
      .has_debug_ptx = build.is_checked,
      .watches_host = build.is_checked};
  for (const std::filesystem::path& folder : build.include_folders)
    arguments.compile_options.push_back("-I" + folder.string());
  Compilation compilation = compilation_for(arguments, build.source, build.library.string() + ".o",
                                            gpu_named().architecture);
  compilation.epilogue = build.epilogue;
  compilation.lists_headers = !build.rule.empty();
  const Compiled compiled = compile_with_retries(compilation);
  if (!compiled.succeeded) return {.status = kBadInput, .output = compiled.messages};
  if (compilation.lists_headers) write_file(build.rule, "plugin:" + compiled.headers);

  // The plugin uses only its own symbols, because the program may have kernels of the same names.
  Command link{settings::kCompiler, "-shared", "-Wl,-Bsymbolic,--exclude-libs=ALL",
               compilation.object,  "-o",      build.library};
  link.insert(link.end(), build.archives.begin(), build.archives.end());
  Finished linker = capture_compiler(link);
  linker.output.insert(0, compiled.messages);
  return linker;
}

// The running program is linked anew whenever the compiler or a library changes. So its time stamp
// stands for all of those.
std::string inputs_of(const PluginBuild& build) {
  std::set<std::filesystem::path> files;
  add_with_headers(build.source, build.include_folders, files);
  const auto linked_at = std::filesystem::last_write_time("/proc/self/exe").time_since_epoch();
  std::string inputs = std::to_string(linked_at.count()) + build.epilogue;
  for (const std::filesystem::path& file : files) inputs += read_file(file);
  return inputs;
}

}  // namespace

// An answer that is not checked has passed already, and is likely to be run again as it is.
Finished build_plugin(const PluginBuild& build) {
  if (build.is_checked) return compile_and_link(build);
  std::optional<Finished> built;
  const auto make = [&] {
    built = compile_and_link(build);
    return built->status == 0 ? read_file(build.library) : "";
  };
  const std::string library = cached(build.source, inputs_of(build), make, Cache::kOfCode);
  if (built) return *built;
  // The build failed before. Building again gives the messages.
  if (library.empty()) return compile_and_link(build);
  write_file(build.library, library);
  return {};
}

std::future<void> start_listing_plugins() {
  std::vector<DeviceCode> files = launched_code();
  std::erase_if(files, [](const DeviceCode& code) { return code.is_courses_own; });
  return std::async(std::launch::async, list_each, std::move(files));
}

void list_launched_kernels() { list_each(launched_code()); }

}  // namespace course::sim
