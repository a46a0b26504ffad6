#pragma once

// Turns CUDA into C++ for the simulator. Most of CUDA's additions to C++ can be defined away in a
// header. The few that cannot are rewritten here, and every line keeps its number.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace course::sim {

// Every complaint about what the simulator lacks starts like this.
inline constexpr std::string_view kCannotRun = "the simulator cannot run ";

// Given the name in an #include, and whether it is in quotes, returns the name to include instead.
using Redirect = std::function<std::string(const std::string&, bool)>;

// By a kernel's name, which of its parameters are references.
using Kernels = std::map<std::string, std::vector<bool>, std::less<>>;

// `kernels` has those of the files so far, and gains this one's.
std::string rewrite(std::string_view source, const Redirect& redirect = {},
                    bool watch_locals = true, Kernels* kernels = nullptr);

}  // namespace course::sim
