// This file finds unknown names in the messages of nvcc and of the linker, and tells their library
// from their prefix.

#include "common/simulator/tool/obstacles.hpp"

#include <fmt/format.h>

#include <cctype>
#include <optional>
#include <regex>
#include <set>

#include "common/simulator/compiler/messages.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

struct LackingLibrary {
  std::string_view prefix;  // The library's names start like this, in lower case.
  const char* title;
};

// The first row that fits a name counts.
constexpr LackingLibrary kLackingLibraries[] = {
    {"cublaslt", "cuBLASLt"},
    {"cublasxt", "cuBLASXt"},
    {"cudnn", "cuDNN"},
    {"cufft", "cuFFT"},
    {"curand", "this part of cuRAND"},
    {"cusolver", "cuSOLVER"},
    {"cusparse", "cuSPARSE"},
    {"cutensor", "cuTENSOR"},
    {"cupti", "CUPTI"},
    {"nccl", "NCCL"},
    {"nppi", "NPP"},
    {"npps", "NPP"},
    {"nvjpeg", "nvJPEG"},
    {"nvml", "NVML"},
    {"nvrtc", "NVRTC"},
    {"cudagraphics", "OpenGL"},
};

struct UnknownName {
  std::string name;
  // If this is set, only the linker has missed the name, so it is not a typing mistake.
  bool is_declared;
};

std::string text_between(const std::string& line, std::string_view before, char after) {
  const std::size_t start = line.find(before);
  if (start == std::string::npos) return "";
  const std::string rest = line.substr(start + before.size());
  return rest.substr(0, rest.find(after));
}

UnknownName unknown_name_in(const std::string& line) {
  for (const char* before : {"undefined reference to `", "Undefined reference to '"}) {
    if (mentions(line, before)) return {text_between(line, before, '\''), true};
  }
  return {line.ends_with("is undefined") ? text_between(line, "identifier \"", '"') : "", false};
}

std::optional<std::string> feature_lacking_in(const std::string& line) {
  const auto [name, is_declared] = unknown_name_in(line);
  for (const auto& [start, library] : kLackingLibraries) {
    if (lower_case(name).starts_with(start)) return library;
  }
  const auto has_prefix = [&name = name](std::string_view prefix) {
    return name.starts_with(prefix) && std::isupper(name[prefix.size()]);
  };
  if (!is_declared || mentions(name, "(")) return std::nullopt;  // NVIDIA's names are C names.
  // The device runtime's symbol for cudaMemsetAsync is __cudaCDP2MemsetAsync.
  if (const std::string_view prefix = "__cudaCDP2"; name.starts_with(prefix))
    return fmt::format("`cuda{}` in a kernel", name.substr(prefix.size()));
  if (has_prefix("cu")) return "the driver's interface";
  if (has_prefix("cuda") || has_prefix("cublas")) return fmt::format("`{}`", name);
  return std::nullopt;
}

// The result is "path:line: ", or empty. The linker may put its own name first, and a section after
// the line.
std::string place_in(const std::string& line) {
  static const std::regex place(
      R"(^(?:\S*ld(?:\.\w+)?: )?(.*:\d+):(?:\(\S*\):)? (?:error: |undefined ref))");
  std::smatch match;
  return std::regex_search(line, match, place) ? match.str(1) + ": " : "";
}

}  // namespace

std::string what_is_lacking(const std::string& messages) {
  std::string lines;
  std::set<std::string> named;
  for (const std::string& line : split(messages, '\n')) {
    const std::optional<std::string> feature = feature_lacking_in(line);
    if (!feature || !named.insert(*feature).second) continue;
    const std::string name = unknown_name_in(line).name;
    const bool adds_name = !name.empty() && !feature->starts_with('`');
    lines += fmt::format("{}{}{}{}\n", place_in(line), kCannotRun, *feature,
                         adds_name ? fmt::format(" (`{}`)", name) : "");
  }
  return lines.empty() ? "" : lines + "Hint: run this program on a GPU.\n";
}

}  // namespace course::sim
