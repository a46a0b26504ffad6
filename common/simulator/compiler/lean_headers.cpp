// This file decides whether a source file can do without the two large headers, and changes nvcc's
// options if it can.

#include "common/simulator/compiler/lean_headers.hpp"

#include <algorithm>
#include <cctype>

#include "common/simulator/compiler/messages.hpp"
#include "common/source/includes.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// This is the include guard of the special functions in g++'s <cmath>.
constexpr const char* kNoSpecialFunctions = "-D_GLIBCXX_BITS_SPECFUN_H";

// These texts are searched for in the source after its spaces have been removed.
constexpr std::string_view kSignsOfNeed[] = {
    // The headers' names may now clash with the file's own, as std::beta does. nvcc would refuse
    // such a file, so the simulator must refuse it too.
    "usingnamespacestd", "usingnamespace::std",
    // These texts show an extended lambda, or a test of whether one is allowed.
    "]__device__", "]__host__", "__CUDACC_EXTENDED_LAMBDA__"};

bool may_need_all_headers(const std::filesystem::path& file) {
  std::string text = read_file(file);
  std::erase_if(text, [](unsigned char c) { return std::isspace(c); });
  text = replace_all(text, "]]", "");  // The end of an attribute is not the start of a lambda.
  return std::ranges::any_of(kSignsOfNeed,
                             [&](std::string_view sign) { return mentions(text, sign); });
}

std::vector<std::filesystem::path> paths_after(std::string_view prefix, const Command& options) {
  std::vector<std::filesystem::path> paths;
  for (const std::string& option : options) {
    if (option.starts_with(prefix)) paths.emplace_back(option.substr(prefix.size()));
  }
  return paths;
}

}  // namespace

std::optional<Command> with_lean_headers(const std::filesystem::path& source, Command options) {
  const std::vector<std::filesystem::path> folders = paths_after("-I", options);
  std::set<std::filesystem::path> files;
  add_with_headers(source, folders, files);
  for (const std::filesystem::path& header : paths_after("-include=", options))
    add_with_headers(header, folders, files);
  if (std::ranges::any_of(files, may_need_all_headers)) return std::nullopt;

  std::erase_if(options, [](const std::string& option) {
    return option.starts_with('-') && option.ends_with("-extended-lambda");
  });
  options.emplace_back(kNoSpecialFunctions);
  return options;
}

}  // namespace course::sim
