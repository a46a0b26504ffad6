#pragma once

// This file makes two compilations of one source agree on their private symbols. nvcc puts a
// "module ID" into those symbols, to tell one file's from another's. The ID can hold a path and a
// process number, so it may differ from one compilation to the next.

#include <string>
#include <string_view>

namespace course::sim {

// The result is empty if the PTX has no private symbol.
std::string module_id(std::string_view ptx);

// This function replaces the ID in each private symbol. If either ID is empty, nothing changes.
std::string change_module_id(std::string text, const std::string& from, const std::string& to);

}  // namespace course::sim
