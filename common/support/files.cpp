// This file reads and writes whole files, and turns the system's errors into advice.

#include "common/support/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

std::string_view advice_for(int error) {
  switch (error) {
    case ENOENT:
    case ENOTDIR:
      return "check the path";
    case EISDIR:
      return "name a file instead";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "free some space or choose another place";
    default:
      return "check its permissions or choose another path";
  }
}

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int error) {
  throw InputError(fmt::format("cannot {} '{}': {}; {}", verb, path.string(), std::strerror(error),
                               advice_for(error)));
}

// This function returns errno, or 0 for success. A full disk is often reported only when the file
// is closed.
int write_directly(const fs::path& path, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (!file) return errno;
  const bool whole = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  const int error = whole ? 0 : errno;
  return std::fclose(file) == 0 ? error : errno;
}

}  // namespace

std::string read_file(const fs::path& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) fail("read", path, errno);
  std::string content;
  if (fs::is_regular_file(path)) content.reserve(fs::file_size(path));
  std::array<char, 1 << 16> chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    content.append(chunk.data(), count);
  }
  if (std::ferror(file.get())) fail("read", path, errno);
  return content;
}

std::string read_text(const fs::path& path) {
  std::string text = read_file(path);
  // These are the byte-order marks of UTF-16. UTF-8's own mark, below, is dropped.
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError(fmt::format("'{}' is in UTF-16; save it as UTF-8", path.string()));
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) fail("write", path, EISDIR);
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const fs::path& changed = fs::exists(path, ignored) ? path : folder;
  if (access(changed.c_str(), W_OK) != 0) fail("write", path, errno);
}

void require_output(const fs::path& path, std::string_view extension,
                    const std::vector<std::string>& inputs) {
  constexpr std::string_view kKnownExtensions =
      ".cu .cuh .cpp .cc .c .hpp .h .py .ini .md .csv .xlsx .npy .npz .gz .zip .html .svg .pdf "
      ".png .jpg .jpeg .gif .bmp .tga .ppm .pgm .pnm .tif .tiff .webp .heic .avif";
  const std::string named = lower_case(path.extension().string());
  if (named != extension && contains(split(kKnownExtensions, ' '), named)) {
    throw InputError(fmt::format("'{}' is named as a {} file, but would be a {} file; end it in {}",
                                 path.string(), named, extension, extension));
  }
  for (const std::string& input : inputs) {
    if (std::error_code absent; fs::equivalent(path, input, absent))
      throw InputError(fmt::format("'{}' is also an input; choose another name", path.string()));
  }
  require_writable(path);
}

void require_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("create the folder", path, error.value());
  if (access(path.c_str(), W_OK) != 0) fail("write in", path, errno);
}

void write_file(const fs::path& path, std::string_view content) {
  require_writable(path);
  const fs::file_status old = fs::status(path);
  if (fs::exists(old) && !fs::is_regular_file(old)) {  // A pipe or a device cannot be replaced.
    if (const int error = write_directly(path, content)) fail("write", path, error);
    return;
  }
  // If the path is a symbolic link, its target is replaced, and the link stays.
  const fs::path target = fs::weakly_canonical(path);
  // The content goes into a temporary file first. Renaming that file then replaces the old one in
  // one step.
  const fs::path draft = fmt::format("{}.{}.part", target.string(), getpid());
  std::error_code ignored;
  int error = write_directly(draft, content);
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), ignored);
  if (!error && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error) {
    fs::remove(draft, ignored);
    fail("write", path, error);
  }
}

}  // namespace course
