// This file tells the user's source lines from those of system headers, and formats them.

#include "common/simulator/compiler/source_line.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

namespace course::sim {

namespace {

// A program can name the toolkit's folder itself, with -I. That folder is then recognised by its
// cuda_runtime.h.
bool is_in_toolkit(const std::string& file) {
  constexpr std::string_view kFolder = "/include/";
  const std::size_t at = file.rfind(kFolder);
  std::error_code ignored;
  return at != std::string::npos &&
         std::filesystem::exists(file.substr(0, at + kFolder.size()) + "cuda_runtime.h", ignored);
}

}  // namespace

bool is_system_header(const std::string& file) {
  // nvcc names its own headers by way of its own folder, as in cuda/bin/../include/mma.h.
  for (const char* part :
       {"/bin/../", "/lib/gcc/", "/include/c++/", "/common/simulator/runtime/include/"}) {
    if (file.find(part) != std::string::npos) return true;
  }
  return file.starts_with("/usr/include/") || file.ends_with(".cudafe1.stub.c") ||
         is_in_toolkit(file);
}

std::string unescape_file_name(std::string_view escaped) {
  constexpr std::string_view kLetters = "bfnrt", kMeanings = "\b\f\n\r\t";
  std::string name;
  for (std::size_t i = 0; i < escaped.size(); ++i) {
    if (escaped[i] != '\\' || i + 1 == escaped.size()) {
      name += escaped[i];
    } else if (const char next = escaped[++i]; next >= '0' && next <= '7') {
      name += static_cast<char>(std::stoi(std::string(escaped.substr(i, 3)), nullptr, 8));
      i += 2;
    } else {
      const std::size_t letter = kLetters.find(next);
      name += letter == std::string_view::npos ? next : kMeanings[letter];
    }
  }
  return name;
}

CallStack users_lines(CallStack stack) {
  std::erase_if(
      stack, [](const SourceLine& where) { return !where.line || is_system_header(where.file); });
  return stack;
}

std::string to_string(const SourceLine& where) {
  if (where.line == 0) return "(no line)";
  return fmt::format("{}:{}", std::filesystem::path(where.file).filename().string(), where.line);
}

std::string clickable(const SourceLine& where) {
  namespace fs = std::filesystem;
  if (where.line == 0) return to_string(where);
  const char* called_from = std::getenv(kCalledFrom);
  std::error_code is_gone;
  const fs::path file = fs::path(where.file).lexically_normal();
  const fs::path relative =
      file.lexically_relative(called_from ? called_from : fs::current_path(is_gone));
  const bool is_inside = !relative.empty() && *relative.begin() != "..";
  return fmt::format("{}:{}", (is_inside ? relative : file).string(), where.line);
}

}  // namespace course::sim
