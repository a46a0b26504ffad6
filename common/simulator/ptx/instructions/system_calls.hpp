#pragma once

#include "common/simulator/ptx/decoder.hpp"

namespace course::sim::ptx {

// This decodes a call of a function that the driver would supply: printf, assert, malloc and free.
// The decoder has its arguments and its result already.
void decode_system_call(Decoder& decoder, std::string_view function);

// This runs one lane's vprintf(format, arguments), and returns how many arguments it has used.
int print_for_lane(Warp& warp, int lane, Address format, Address arguments);
std::string read_string(Warp& warp, int lane, Address address);

}  // namespace course::sim::ptx
