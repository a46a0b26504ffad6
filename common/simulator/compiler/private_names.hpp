#pragma once

// nvcc tells one file's private symbols from another's by a "module ID" in their names. The ID can
// hold a path and a process number, so two compilations of one file may not agree on it.

#include <string>
#include <string_view>

namespace course::sim {

// Empty if the PTX has no private symbol.
std::string module_id(std::string_view ptx);

// Gives each private symbol in the text the other ID. If either ID is empty, nothing changes.
std::string change_module_id(std::string text, const std::string& from, const std::string& to);

}  // namespace course::sim
