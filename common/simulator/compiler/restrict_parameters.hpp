#pragma once

// Neither the PTX nor its debug information says which parameters of a kernel are __restrict__. But
// nvcc writes a C function for the host to launch each kernel with, and there all typedefs, macros
// and templates are spelt out.

#include <string>
#include <string_view>

namespace course::sim {

// This takes the text of nvcc's .stub.c file, and gives a line for each such parameter.
std::string list_restrict_parameters(std::string_view stubs);

// The list may lie among other lines. Parameters are counted from 0.
bool is_restrict_parameter(std::string_view list, const std::string& kernel_symbol,
                           std::size_t number);

}  // namespace course::sim
