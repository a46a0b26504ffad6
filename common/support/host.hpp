#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace course {

// Loops shorter than this take longer to share among threads than to run.
inline constexpr std::size_t kWorthThreads = 1 << 20;

std::string cpu_name();

// How many threads OpenMP will use. OMP_NUM_THREADS sets it.
int cpu_threads();

// What `ulimit -v` allows, if it is set.
std::optional<std::uint64_t> address_limit();

// The memory that this process may use: the least of the machine's, its container's and that limit.
std::uint64_t host_memory_bytes();

// "`ulimit -v` allows 4.10 GB", or "this machine has 16.0 GB".
std::string describe_host_memory();

}  // namespace course
