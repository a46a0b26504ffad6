#pragma once

// What --show takes in the place of a name: `v.x`, `p->rows`, `*p`, `tile[y][x + 1]` or `i % 32`.

#include "common/simulator/inspect/values.hpp"

namespace course::sim::inspect {

// Throws InputError if the expression is malformed, or makes no sense at that tracepoint.
Value evaluate(const std::string& expression, InstrumentedProgram& program,
               const Tracepoint& tracepoint, const ThreadView& thread);

// Throws InputError, which lists the names in scope, if the expression uses any other.
void require_known_names(const std::string& expression, InstrumentedProgram& program,
                         const Tracepoint& tracepoint);

}  // namespace course::sim::inspect
