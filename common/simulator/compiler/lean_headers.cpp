// This file decides which headers a source file can do without, and changes nvcc's options to leave
// them out.

#include "common/simulator/compiler/lean_headers.hpp"

#include <algorithm>
#include <cctype>
#include <span>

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

// A header is left out by defining its include guard. That is done only if the source has none of
// the signs, which are parts of the names that the header declares, or of the headers that need it.
struct RareHeader {
  std::string_view guard;
  std::vector<std::string_view> signs;
};

const RareHeader kRareHeaders[] = {
    // This header makes the C library declare its functions again, for types such as _Float32.
    {"_BITS_FLOATN_H", {"_Float", "f32(", "f64(", "f128("}},
    {"__SM_30_INTRINSICS_H__",
     {"__shfl", "__ballot", "__any", "__all", "__uni", "__activemask", "__syncwarp", "__barrier",
      "__fns", "cuda_fp", "cuda_bf", "mma.h"}},
    {"__SM_32_INTRINSICS_H__", {"__ld", "__stc", "__stw", "__funnelshift"}},
    {"__SM_60_ATOMIC_FUNCTIONS_H__", {"atomic", "cuda_pipeline", "cuda_awbarrier"}},
    {"__TEXTURE_INDIRECT_FUNCTIONS_H__", {"tex1D", "tex2D", "tex3D", "texCubemap"}},
    {"__SURFACE_INDIRECT_FUNCTIONS_H__", {"surf1D", "surf2D", "surf3D", "surfCubemap"}}};

// The text of these libraries is not searched, and it uses the rare headers.
constexpr std::string_view kSignsOfLibrary[] = {"cub/", "thrust/", "cuda/", "cooperative_groups",
                                                "curand"};

std::string text_without_spaces(const std::set<std::filesystem::path>& files) {
  std::string text;
  for (const std::filesystem::path& file : files) text += read_file(file);
  std::erase_if(text, [](unsigned char c) { return std::isspace(c); });
  return replace_all(text, "]]", "");  // The end of an attribute is not the start of a lambda.
}

bool shows_any_sign(const std::string& text, std::span<const std::string_view> signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) { return mentions(text, sign); });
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
  const std::string text = text_without_spaces(files);
  if (shows_any_sign(text, kSignsOfNeed)) return std::nullopt;

  std::erase_if(options, [](const std::string& option) {
    return option.starts_with('-') && option.ends_with("-extended-lambda");
  });
  options.emplace_back(kNoSpecialFunctions);
  if (shows_any_sign(text, kSignsOfLibrary)) return options;
  for (const RareHeader& header : kRareHeaders) {
    if (!shows_any_sign(text, header.signs)) options.push_back("-D" + std::string(header.guard));
  }
  return options;
}

}  // namespace course::sim
