// This file walks through one student's folders and archives, and collects the files in them.

#include "common/grader/marking/hand_ins.hpp"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "common/grader/marking/archive.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// The search goes through at most this many nested folders, and this many nested archives.
constexpr int kDeepestFolder = 16, kDeepestArchive = 3;

// is_generated() returns whether macOS, CMake or ./course made this entry, which then holds no
// answer. A folder named build counts only beside the launcher, because a student may use that name
// too.
bool is_generated(const fs::path& entry) {
  std::error_code absent;
  return is_hidden(entry) || contains({"__MACOSX", "CMakeFiles"}, entry.filename()) ||
         (entry.filename() == "build" &&
          fs::is_regular_file(entry.parent_path() / "course", absent));
}

class Collector {
 public:
  explicit Collector(fs::path scratch) : scratch_(std::move(scratch)) {}

  // add_top() adds one upload. Canvas and Moodle put the student's name into each file's name. Such
  // a file is copied under its original name, so that the student's files can include one another.
  void add_top(Upload upload) {
    if (!upload.name.empty() && !is_archive(upload.name) && fs::is_regular_file(upload.stored)) {
      // Canvas numbers the files of a second submission, as in "tile-1.cuh".
      static const std::regex resubmitted(R"(-\d+(\.(cuh|hpp|h))$)");
      fs::path copy =
          scratch_ / "flat" / std::regex_replace(upload.name.string(), resubmitted, "$1");
      if (fs::exists(copy)) copy = new_folder() / upload.name;
      fs::create_directories(copy.parent_path());
      // If the copy fails, the original is kept, and reading it will report the cause.
      std::error_code unreadable;
      if (fs::copy_file(upload.stored, copy, unreadable)) upload.stored = copy;
    }
    add(upload, 0, 0);
  }

  std::vector<SubmittedFile> files;

 private:
  void add(const Upload& upload, int folders, int archives) {
    std::error_code broken_link;
    const fs::file_status status = fs::status(upload.stored, broken_link);
    if (fs::is_directory(status)) {
      // A link to a folder inside a hand-in is not followed, because it may lead anywhere or form a
      // cycle.
      if (folders == 0 || !fs::is_symlink(upload.stored)) add_folder(upload, folders, archives);
    } else if (!fs::is_regular_file(status)) {
      files.push_back({upload, "is a link to nothing, or no plain file; ask for the file itself"});
    } else if (is_archive(upload.name)) {
      add_archive(upload, archives);
    } else {
      files.push_back({upload});
    }
  }

  void add_folder(const Upload& folder, int folders, int archives) try {
    if (folders > kDeepestFolder)
      return give_up_on(folder,
                        fmt::format("is more than {} folders deep; move it up", kDeepestFolder));
    for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(folder.stored), {})) {
      const fs::path name = entry.filename();
      if (!is_generated(entry))
        add({folder.name / name, entry, folder.shown / name}, folders + 1, archives);
    }
  } catch (const fs::filesystem_error& error) {
    give_up_on(folder,
               fmt::format("cannot be read ({}); check its permissions", error.code().message()));
  }

  void add_archive(const Upload& archive, int archives) try {
    if (archives == kDeepestArchive)
      return give_up_on(archive,
                        fmt::format("is inside {} other archives; unpack it yourself", archives));
    const fs::path folder = new_folder();
    unpacker_.unpack(archive.stored, folder);
    add_folder({archive.name, folder, archive.shown}, 0, archives + 1);
  } catch (const InputError& error) {
    give_up_on(archive, error.what());
  }

  void give_up_on(const Upload& upload, const std::string& problem) {
    files.push_back({upload, problem, true});
  }
  fs::path new_folder() { return scratch_ / std::to_string(++folders_made_); }

  fs::path scratch_;
  int folders_made_ = 0;
  Unpacker unpacker_{kLimitsForOneStudent};
};

}  // namespace

std::vector<SubmittedFile> files_handed_in(const std::vector<Upload>& uploads,
                                           const fs::path& scratch) {
  Collector collector(scratch);
  for (const Upload& upload : uploads) collector.add_top(upload);
  return collector.files;
}

}  // namespace course
