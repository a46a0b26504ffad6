#pragma once

// These functions describe the host: the CPU and the memory on which the program itself runs.

#include <cstdint>
#include <optional>
#include <string>

namespace course {

// A loop with fewer iterations than this should run on one thread. Sharing it among threads would
// cost more time than it saves.
inline constexpr std::size_t kWorthThreads = 1 << 20;

std::string cpu_name();

// This function returns the number of threads that OpenMP will use. OMP_NUM_THREADS sets it.
int cpu_threads();

// This function returns the bytes that `ulimit -v` allows, if that limit is set.
std::optional<std::uint64_t> address_limit();

// This function returns the memory that the process may use. That is the smallest of the machine's
// memory, the container's limit and address_limit().
std::uint64_t host_memory_bytes();

// The text is like "`ulimit -v` allows 4.10 GB" or "this machine has 16.0 GB".
std::string describe_host_memory();

}  // namespace course
