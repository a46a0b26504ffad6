#include "common/simulator/compiler/source_line.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace course::sim {

// nvcc names its own headers by way of the folder that it is in: cuda/bin/../include/mma.h.
bool is_system_header(const std::string& file) {
  return file.find("/bin/../") != std::string::npos || file.starts_with("/usr/include/") ||
         file.find("/lib/gcc/") != std::string::npos ||
         file.find("/include/c++/") != std::string::npos;
}

CallStack users_lines(CallStack stack) {
  std::erase_if(stack,
                [](const SourceLine& where) { return !where.line || is_system_header(where.file); });
  return stack;
}

std::string to_string(const SourceLine& where) {
  if (where.line == 0) return "(no line)";
  return fmt::format("{}:{}", std::filesystem::path(where.file).filename().string(), where.line);
}

}  // namespace course::sim
