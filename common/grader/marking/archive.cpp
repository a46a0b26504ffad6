// This file unpacks an archive with libarchive. It refuses an archive that is too large, or that
// would write outside its folder.

#include "common/grader/marking/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <array>
#include <clocale>
#include <fstream>
#include <memory>

#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// While this object exists, the thread's locale is UTF-8. libarchive gives names in the locale's
// encoding, which is otherwise plain ASCII.
class InUtf8 {
 public:
  InUtf8() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  ~InUtf8() { uselocale(before_); }
  InUtf8(const InUtf8&) = delete;
  InUtf8& operator=(const InUtf8&) = delete;

 private:
  locale_t before_;
};

using Reader = std::unique_ptr<archive, decltype(&archive_read_free)>;

InputError unreadable(const Reader& reader) {
  const char* cause = archive_error_string(reader.get());
  return InputError(fmt::format("cannot be unpacked ({}); ask for it again, or unpack it yourself",
                                cause ? trim(cause) : "it is damaged"));
}

Reader open_archive(const fs::path& file) {
  constexpr std::size_t kBlockBytes = 1 << 16;
  Reader reader(archive_read_new(), archive_read_free);
  for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                             archive_read_support_format_7zip, archive_read_support_format_rar,
                             archive_read_support_format_rar5, archive_read_support_filter_gzip,
                             archive_read_support_filter_bzip2, archive_read_support_filter_xz})
    support(reader.get());
  if (archive_read_open_filename(reader.get(), file.c_str(), kBlockBytes) != ARCHIVE_OK)
    throw unreadable(reader);
  return reader;
}

// path_of() returns an entry's path inside the archive. Some tools on Windows separate folders with
// backslashes.
fs::path path_of(archive_entry* entry) {
  const char* name = archive_entry_pathname(entry);
  if (!name) throw InputError("has a name that cannot be read; unpack it yourself");
  fs::path inner_path = fs::path(replace_all(name, "\\", "/")).relative_path().lexically_normal();
  if (!inner_path.empty() && *inner_path.begin() == "..")
    throw InputError(fmt::format("has an entry outside itself, '{}'; ask for it again", name));
  return inner_path;
}

}  // namespace

bool is_archive(const fs::path& name) {
  const std::string lower = lower_case(name.filename().string());
  for (const char* ending :
       {".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".7z", ".rar"}) {
    if (lower.ends_with(ending)) return true;
  }
  return false;
}

void Unpacker::count(std::uint64_t bytes, std::uint64_t entries) {
  if (bytes > limits_.bytes - used_.bytes || entries > limits_.entries - used_.entries) {
    throw InputError(
        fmt::format("holds more than the limit of {} or {} entries; unpack what is needed yourself",
                    as_bytes(limits_.bytes), with_commas(limits_.entries)));
  }
  used_.bytes += bytes;
  used_.entries += entries;
}

void Unpacker::unpack(const fs::path& file, const fs::path& folder) try {
  const InUtf8 names;
  const Reader reader = open_archive(file);
  fs::create_directories(folder);
  archive_entry* entry = nullptr;
  for (int status; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN) throw unreadable(reader);
    // An entry's size is counted before it is read, so that a huge one is refused at once.
    const auto declared = static_cast<std::uint64_t>(archive_entry_size(entry));
    count(declared, 1);
    const fs::path inner_path = path_of(entry);
    if (archive_entry_filetype(entry) == AE_IFDIR || !inner_path.has_filename()) continue;
    fs::create_directories((folder / inner_path).parent_path());
    if (fs::exists(fs::symlink_status(folder / inner_path)))
      throw InputError(
          fmt::format("has two entries called '{}'; unpack it yourself", inner_path.string()));
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)) {
      fs::create_symlink("/dev/null/absent", folder / inner_path);
      continue;
    }

    std::ofstream out(folder / inner_path, std::ios::binary);
    std::array<char, 1 << 16> chunk;
    std::uint64_t written = 0;
    while (const la_ssize_t length = archive_read_data(reader.get(), chunk.data(), chunk.size())) {
      if (length < 0) throw unreadable(reader);
      const std::uint64_t counted = std::max(written, declared);
      written += length;
      // The declared size may be missing or false.
      if (written > counted) count(written - counted, 0);
      out.write(chunk.data(), length);
    }
    if (!out.flush())
      throw InputError("cannot be unpacked; free some disk, or set TMPDIR to another");
  }
} catch (const fs::filesystem_error& error) {
  throw InputError(
      fmt::format("cannot be unpacked ({}); unpack it yourself", error.code().message()));
}

}  // namespace course
