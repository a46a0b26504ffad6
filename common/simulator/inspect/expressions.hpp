#pragma once

// This file evaluates the expressions that --show accepts, such as `v.x`, `p->rows`, `*p`,
// `tile[y][x + 1]` or `i % 32`.

#include "common/simulator/inspect/values.hpp"

namespace course::sim::inspect {

// This function throws InputError if the expression is malformed, or makes no sense at that
// tracepoint.
Value evaluate(const std::string& expression, InstrumentedProgram& program,
               const Tracepoint& tracepoint, const ThreadView& thread);

// If the expression uses a name that is not in scope, this function throws an InputError that lists
// the names in scope.
void require_known_names(const std::string& expression, InstrumentedProgram& program,
                         const Tracepoint& tracepoint);

}  // namespace course::sim::inspect
