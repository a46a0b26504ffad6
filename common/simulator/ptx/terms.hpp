#pragma once

// This file reads operands, and the constant expressions that inline PTX may have in them.

#include "common/simulator/ptx/scanner.hpp"
#include "common/simulator/ptx/syntax.hpp"

namespace course::sim::ptx {

Term read_term(Scanner& scanner);
std::int64_t read_integer(Scanner& scanner);
// The terms have commas between them.
std::vector<Term> read_terms_until(Scanner& scanner, std::string_view closer);

}  // namespace course::sim::ptx
