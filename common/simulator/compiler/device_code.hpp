#pragma once

// This file declares the package that carries one .cu file's kernels from the compiler to the
// runtime. The simulator's nvcc packs it into the object file, beside the host code. The runtime
// unpacks it when the program starts.

#include <string>
#include <string_view>

namespace course::sim {

struct DeviceCode {
  std::string_view source;  // This is the file's path.
  // nvcc needs these to compile for another GPU. Each ends in a zero byte.
  std::string_view options;
  std::string_view ptx;        // The optimised PTX gives a launch its results.
  std::string_view debug_ptx;  // The checks run this PTX, from -G. It is empty if -G failed.
  // These are nvcc's warnings, `ptxas -v`, and the __restrict__ parameters.
  std::string_view messages;
  std::string_view cubin;  // This is the machine code.
  std::string_view links;  // The machine code knows some files by other names: see links.hpp.

  // Only a deferred file has this text: see deferred.hpp.
  std::string_view preprocessed = {};

  int architecture = 0;         // The value 90 means compute capability 9.0.
  bool is_relocatable = false;  // With -rdc, the kernels may use other files' functions.
  bool is_courses_own = false;  // Only the course's own files have their listings cached.
};

std::string pack(const DeviceCode& code);
DeviceCode unpack(const char* package);  // The result's views point into the package.

}  // namespace course::sim

// Each object file calls this function from a constructor, just before nvcc's own constructor calls
// __cudaRegisterFatBinary. With -rdc, all object files call it before the constructor of the device
// link runs.
extern "C" void course_sim_add_device_code(const char* package);
