// This file is the `nvcc` of the simulator's toolkit. It takes the real nvcc's command line, and
// builds for the simulator. `./course exec` puts it on the PATH, and the course's own build calls
// it too.

#include <fmt/format.h>

#include <cstdlib>

#include "common/simulator/compiler/device_code.hpp"
#include "common/simulator/compiler/messages.hpp"
#include "common/simulator/compiler/nvcc.hpp"
#include "common/simulator/compiler/programs.hpp"
#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/tool/building.hpp"
#include "common/simulator/tool/obstacles.hpp"
#include "common/simulator/tool/session.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"
#include "simulator_settings.hpp"

namespace course::sim {
namespace {

namespace fs = std::filesystem;

int simulated_architecture() {
  const char* name = std::getenv(session::kGpu);
  return (name ? gpu_named(name) : gpu_named()).architecture;
}

// CMake learns where a toolkit is, and how to link with it, from these lines of `nvcc -v`.
void describe_toolkit() {
  fmt::print(stderr,
             "#$ TOP={0}\n#$ NVVMIR_LIBRARY_DIR={0}/nvvm/libdevice\n#$ PATH={0}/bin\n"
             "#$ INCLUDES=\"-I{0}/include\"\n#$ LIBRARIES=\"{1}\"\n#$ cicc -arch compute_{2}\n",
             settings::kToolkit, library_folder_option(), simulated_architecture());
}

void describe_command(const Command& command) {
  std::string line = "#$ " + command[0];
  for (std::size_t i = 1; i < command.size(); ++i)
    line += command[i].starts_with("-L") ? fmt::format(" \"{}\"", command[i]) : ' ' + command[i];
  fmt::print(stderr, "{}\n", line);
}

bool report_on_link(const Finished& linker) {
  const std::string lacking = linker.status == 0 ? "" : what_is_lacking(linker.output);
  fmt::print(stderr, "{}", lacking.empty() ? linker.output : lacking);
  return linker.status == 0;
}

bool compile_file(const NvccArguments& arguments, const fs::path& source, const fs::path& object) {
  const Compiled compiled =
      compile_with_retries(compilation_for(arguments, source, object, simulated_architecture()));
  fmt::print(stderr, "{}", compiled.messages);
  if (!compiled.succeeded) return false;
  if (arguments.shows_figures && !compiled.package.empty())
    fmt::print(stderr, "{}", ptxas_figures(std::string(unpack(compiled.package.data()).messages)));
  if (arguments.writes_rule && arguments.goal == NvccArguments::kObjects) {
    const std::string target =
        arguments.rule_target.empty() ? object.string() : arguments.rule_target;
    write_file(arguments.rule_file.empty() ? fs::path(object).replace_extension(".d")
                                           : fs::path(arguments.rule_file),
               fmt::format("{}:{}", escape_for_make(target), compiled.headers));
  }
  return true;
}

fs::path output_of(const NvccArguments& arguments, const fs::path& usual_name) {
  return arguments.output.empty() ? arguments.output_folder / usual_name
                                  : fs::path(arguments.output);
}

bool make_objects(const NvccArguments& arguments) {
  if (arguments.sources.size() > 1 && !arguments.output.empty())
    throw InputError("-o names one object file, but there are several sources; leave it out");
  for (const fs::path source : arguments.sources) {
    if (!compile_file(arguments, source,
                      output_of(arguments, source.filename().replace_extension(".o"))))
      return false;
  }
  return true;
}

bool make_archive(const Command& inputs, const fs::path& archive) {
  Command command{"ar", "crs", archive};
  for (const std::string& input : inputs) {
    if (!input.starts_with('-')) command.push_back(input);
  }
  return report_on_link(capture_compiler(command));
}

// This function makes a program, a library, or the object file of a device link.
bool make_whole(const NvccArguments& arguments) {
  const TemporaryFolder folder;
  Command inputs;
  for (const fs::path source : arguments.sources) {
    inputs.push_back(folder / fmt::format("{}-{}.o", source.stem().string(), inputs.size()));
    if (!compile_file(arguments, source, inputs.back())) return false;
  }
  inputs.insert(inputs.end(), arguments.link_inputs.begin(), arguments.link_inputs.end());
  if (arguments.goal == NvccArguments::kArchive)
    return make_archive(inputs, output_of(arguments, "a.a"));
  if (arguments.goal == NvccArguments::kDeviceLink)
    return report_on_link(
        link_device_code(inputs, output_of(arguments, "a_dlink.o"), simulated_architecture()));

  if (!report_on_link(link_device_code(inputs, folder / "device.o", simulated_architecture())))
    return false;
  inputs.insert(inputs.begin(), folder / "device.o");
  const Command command = link_command(inputs, arguments.link_flags, output_of(arguments, "a.out"));
  if (arguments.is_verbose) describe_command(command);
  return report_on_link(capture_compiler(command));
}

int act_as_nvcc(Command words) {
  const NvccArguments arguments = read_nvcc_arguments(words);
  if (arguments.goal == NvccArguments::kOther) {
    words.insert(words.begin(), find_nvcc());
    return run_program(words).status;
  }
  if (arguments.is_verbose) describe_toolkit();
  if (arguments.sources.empty() && arguments.link_inputs.empty())
    throw InputError("nvcc was given no file; name one");
  if (!(arguments.goal == NvccArguments::kObjects ? make_objects(arguments)
                                                  : make_whole(arguments)))
    return kBadInput;
  return arguments.runs ? run_program({absolute(output_of(arguments, "a.out"))}).status : kSuccess;
}

}  // namespace
}  // namespace course::sim

int main(int argc, char** argv) {
  return course::report_errors([&] { return course::sim::act_as_nvcc({argv + 1, argv + argc}); });
}
