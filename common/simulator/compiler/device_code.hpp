#pragma once

// What nvcc made of one .cu file's kernels. The simulator's nvcc packs it into the object file,
// beside the host code, and the runtime unpacks it when the program starts.

#include <string>
#include <string_view>

namespace course::sim {

struct DeviceCode {
  std::string_view source;     // The file's path.
  std::string_view options;    // nvcc's, each ended by a zero byte, to compile it for another GPU.
  std::string_view ptx;        // Optimised, as a GPU runs it. Results come from this.
  std::string_view debug_ptx;  // From -G. Findings come from this. Empty if -G fails.
  std::string_view messages;   // nvcc's warnings, `ptxas -v`, and the __restrict__ parameters.
  std::string_view cubin;      // The machine code.
  std::string_view links;      // The names under which the machine code knows files: see Links.

  // Only a file whose kernels wait to be compiled has this text: see deferred.hpp.
  std::string_view preprocessed = {};

  int architecture = 0;         // 90 for compute capability 9.0.
  bool is_relocatable = false;  // With -rdc, its kernels may use other files' functions.
  bool is_courses_own = false;  // Only such a file's listings are kept in the build's folder.
};

std::string pack(const DeviceCode& code);
DeviceCode unpack(const char* package);  // The views point into the package.

}  // namespace course::sim

// Each object file calls this from a constructor, just before nvcc's own constructor calls
// __cudaRegisterFatBinary. Relocatable ones all call it before the device link's constructor does.
extern "C" void course_sim_add_device_code(const char* package);
