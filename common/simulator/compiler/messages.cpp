// This file removes noise and repeats from nvcc's output, and adds hints for common errors.

#include "common/simulator/compiler/messages.hpp"

#include <fmt/format.h>

#include <set>

#include "common/support/text.hpp"

namespace course::sim {
namespace {

constexpr std::size_t kLongestMessageLine = 2000;  // A longer line is cut off.

struct CompilerHint {
  const char* part_of_message;
  const char* hint;
};

constexpr CompilerHint kCompilerHints[] = {
    {"function call cannot be configured",
     "a function that is launched with <<<>>> needs __global__."},
    {"calling a __host__ function", "a function that a kernel calls needs __device__."},
    {"__global__ function call must be configured", "launch a kernel with <<<grid, block>>>."},
    {"Unresolved extern function",
     "a kernel can call a __device__ function of another file only with -rdc=true."},
    {"kernel launch from __device__ or __global__ functions",
     "a kernel can launch another kernel only with -rdc=true."},
};

bool is_figure(const std::string& line) {
  return line.starts_with("ptxas info") || mentions(line, "bytes stack frame");
}

bool is_noise(const std::string& line) {
  return is_figure(line) || line.starts_with("Remark:") ||
         mentions(line, " detected in the compilation") || trim(line).empty();
}

// "a.cu(3): warning #549-D: text" becomes "a.cu:3: warning: text".
std::string with_editors_place(const std::string& line) {
  for (const std::string_view kind : {"catastrophic error", "error", "warning"}) {
    const std::size_t close = line.find(fmt::format("): {}", kind));
    if (close == std::string::npos) continue;
    const std::size_t open = line.rfind('(', close), colon = line.find(':', close + 2);
    if (open == std::string::npos || colon == std::string::npos) continue;
    return fmt::format("{}:{}: {}{}", line.substr(0, open), line.substr(open + 1, close - open - 1),
                       kind == "warning" ? "warning" : "error", line.substr(colon));
  }
  return line;
}

}  // namespace

// nvcc reads a file once for the host and once for the device, and warns each time. It ends each
// message with an empty line.
std::string tidy_messages(const std::string& output) {
  std::string messages, message;
  std::set<std::string> seen;
  for (const std::string& line : split(output + '\n', '\n')) {
    if (!is_noise(line)) message += with_editors_place(line.substr(0, kLongestMessageLine)) + '\n';
    if (!line.empty()) continue;
    if (seen.insert(message).second) messages += message;
    message.clear();
  }
  return messages;
}

std::string ptxas_figures(const std::string& output) {
  std::string figures;
  for (const std::string& line : split(output, '\n')) {
    if (is_figure(line)) figures += line + '\n';
  }
  return figures;
}

std::string hints_for(const std::string& messages) {
  std::string hints;
  for (const auto& [message, hint] : kCompilerHints) {
    if (mentions(messages, message)) hints += fmt::format("Hint: {}\n", hint);
  }
  return hints;
}

}  // namespace course::sim
