#pragma once

#include "common/simulator/ptx/decoder.hpp"

namespace course::sim::ptx {

// This decodes a call of a function that the driver would supply: printf, assert, malloc and free.
// The decoder has its arguments and its result already.
void decode_system_call(Decoder& decoder, std::string_view function);

// This runs one lane's vprintf(format, arguments), and returns how many arguments it has used.
int print_for_lane(Warp& warp, int lane, Address format, Address arguments);
std::string read_string(Warp& warp, int lane, Address address);

// This does the same for a function of the device runtime. For any other, it returns false.
bool decode_device_runtime_call(Decoder& decoder, std::string_view function);

// These two are malloc and free, for one thread. The first gives 0 if there is no room.
Address take_from_heap(const Warp& warp, std::size_t bytes);
void return_to_heap(Warp& warp, int lane, Address pointer);

// These do the same with memory that is no part of the heap. The second returns the freed size.
Address allocate_in_kernel(const Warp& warp, std::size_t bytes);
std::size_t free_in_kernel(Warp& warp, int lane, Address pointer);

}  // namespace course::sim::ptx
