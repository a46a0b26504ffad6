#pragma once

// A thread can learn that it is the last to update a counter, either from the value that its atomic
// returns or by polling the counter. The other threads' atomics are then certainly over.

#include "common/simulator/ptx/syntax.hpp"

namespace course::sim::ptx {

// This tells whether the function, or one that it calls, uses the result of any atomic or polls any
// word. It needs the optimised PTX, because the debug PTX passes on even a result that is not used.
bool may_observe_atomics(const Unit& unit, const FunctionText& kernel);

}  // namespace course::sim::ptx
