#pragma once

// This file finds out which parameters of a kernel are __restrict__. Neither the PTX nor its debug
// information says so. But nvcc writes a stub for each kernel, which is a C function that launches
// it. In a stub, all typedefs, macros and templates are spelt out.

#include <string>
#include <string_view>

namespace course::sim {

// This function takes the text of nvcc's .stub.c file, and gives a line for each such parameter.
std::string list_restrict_parameters(std::string_view stubs);

// The list may lie among other lines. Parameters are counted from 0.
bool is_restrict_parameter(std::string_view list, const std::string& kernel_symbol,
                           std::size_t number);

}  // namespace course::sim
