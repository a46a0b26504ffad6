#pragma once

// This file takes unset values out of memory, and puts them back. taint_flow.hpp follows them while
// they are in registers.

#include "common/simulator/ptx/frame.hpp"
#include "common/simulator/ptx/warp.hpp"

namespace course::sim::ptx {

// These functions concern `bytes` of an access, which start `from` bytes into it.

// The result is an UnsetValue, in the lanes that are about to read one.
TaintedLanes unset_in_memory(const Warp& warp, const Access& access, int from, int bytes);
// If there is no such lane, this function may also give a PartlyUnsetWord.
TaintedLanes unset_for_load(const Warp& warp, const Access& access, int from, int bytes);

// The lanes have stored one of those two kinds. That is announced, unless the value can be followed
// further.
void store_unset_lanes(Warp& warp, const Access& access, const TaintedLanes& taint, int from,
                       int bytes);

// The rest is for the instructions that work on whole tiles, and follow unset values themselves.

// This function says why the first of these bytes, which that lane reads, is not set.
UnsetOrigin origin_of_unset(const Warp& warp, int lane, const RegionPart& part);

// What is computed from an unset value is no longer a mere copy.
UnsetOrigin after_arithmetic(const UnsetOrigin& origin);

// The lane stores an unset value there. That too is announced, unless the value can be followed.
void store_unset(Warp& warp, int lane, const RegionPart& part, const UnsetOrigin& origin);

}  // namespace course::sim::ptx
