#pragma once

// This file compiles and links users' programs, for both `./course sim` and `./course exec`.

#include <filesystem>

#include "common/simulator/compiler/object_file.hpp"
#include "common/simulator/tool/nvcc_arguments.hpp"

namespace course::sim {

Compilation compilation_for(const NvccArguments& arguments, const std::filesystem::path& source,
                            const std::filesystem::path& object, int architecture);

// This function works like compile_object(). But if nvcc refuses the file for one of a few known
// reasons, it changes the options and tries again. With `prefers_cpp20`, a file with no -std option
// is first tried as C++20.
Compiled compile_with_retries(Compilation compilation, bool prefers_cpp20 = false);

// This function links the relocatable device code of the inputs, and returns what nvcc said.
Finished link_device_code(const Command& inputs, const std::filesystem::path& object,
                          int architecture);

// The command links with the simulator in place of NVIDIA's libraries.
Command link_command(const Command& inputs, const Command& flags,
                     const std::filesystem::path& output);

std::string library_folder_option();  // This is the -L option for the simulator's folder.

}  // namespace course::sim
