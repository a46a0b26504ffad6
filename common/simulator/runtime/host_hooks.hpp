#pragma once

// The user's host code is compiled with -fsanitize=thread, which makes the compiler call a function
// before every access to memory. We do not link ThreadSanitizer: we supply those functions
// ourselves.

#include <cstdint>

namespace course::sim {

// The hooks remember which memory the host may use freely. That may change whenever the device is
// given work, and whenever memory is freed or registered.
void forget_harmless_memory();

// From now on, the host's accesses go through a HostCache. Null turns that off.
void count_host_cache_misses_in(std::uint64_t* misses);

}  // namespace course::sim
