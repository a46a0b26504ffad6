#pragma once

// Builds the programs that people bring, for both `./course sim` and `./course exec`.

#include <filesystem>

#include "common/simulator/compiler/object_file.hpp"
#include "common/simulator/tool/nvcc_arguments.hpp"

namespace course::sim {

Compilation compilation_for(const NvccArguments& arguments, const std::filesystem::path& source,
                            const std::filesystem::path& object, int architecture);

// As compile_object, but a file that nvcc refuses for one of a few known reasons gets another try.
// A file with no -std option is compiled as C++20 first, if `prefers_cpp20` says so.
Compiled compile_patiently(Compilation compilation, bool prefers_cpp20 = false);

// Joins the relocatable device code of the inputs. Returns what nvcc said.
Finished link_device_code(const Command& inputs, const std::filesystem::path& object,
                          int architecture);

// Links with the simulator in the place of NVIDIA's libraries.
Command link_command(const Command& inputs, const Command& flags,
                     const std::filesystem::path& output);

std::string library_folder_option();  // The -L for the folder that has the simulator.

}  // namespace course::sim
