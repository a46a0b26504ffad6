#pragma once

// Prints the excerpts of a wrong case as matrices. Marks and not colours tell the wrong entries.

#include <string>

#include "common/harness/excerpt.hpp"

namespace course {

// Matrices stand side by side where `columns` has room. One that is too wide loses the columns that
// are furthest from its focus.
std::string to_text(const WrongOutput& wrong, std::size_t columns);

}  // namespace course
