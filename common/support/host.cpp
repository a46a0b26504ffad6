// This file asks Linux and OpenMP about the processor and the memory.

#include "common/support/host.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "common/support/text.hpp"

namespace course {

std::string cpu_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) return trim(line.substr(line.find(':') + 1));
  }
  return "CPU";
}

int cpu_threads() {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  return threads;
}

std::optional<std::uint64_t> address_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? std::nullopt : std::optional(limit.rlim_cur);
}

std::uint64_t host_memory_bytes() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (std::uint64_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container)
    bytes = std::min(bytes, container);
  return std::min(bytes, address_limit().value_or(bytes));
}

std::string describe_host_memory() {
  return (address_limit() == host_memory_bytes() ? "`ulimit -v` allows " : "this machine has ") +
         as_bytes(static_cast<double>(host_memory_bytes()));
}

}  // namespace course
