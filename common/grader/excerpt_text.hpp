#pragma once

// This file prints the arrays of a wrong case as matrices. An excerpt is the part of an array
// around its focus, which is the entry of interest. A * marks each wrong entry, so the text needs
// no colour.

#include <string>

#include "common/harness/excerpt.hpp"

namespace course {

// to_text() returns text that is at most `columns` characters wide. Matrices stand side by side if
// they fit. A matrix that is too wide loses the columns that are furthest from its focus.
std::string to_text(const WrongOutput& wrong, std::size_t columns);

}  // namespace course
