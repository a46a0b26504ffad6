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

constexpr int kDeepestFolder = 16, kDeepestArchive = 3;

// What a Mac, CMake or ./course has made holds no answer. A folder that is only called build may.
bool is_generated(const fs::path& entry) {
  std::error_code absent;
  return is_hidden(entry) || contains({"__MACOSX", "CMakeFiles"}, entry.filename()) ||
         (entry.filename() == "build" &&
          fs::is_regular_file(entry.parent_path() / "course", absent));
}

class Collector {
 public:
  explicit Collector(fs::path scratch) : scratch_(std::move(scratch)) {}

  // The files of a flat download get their own names back, so that they can include one another.
  void add_top(Piece piece) {
    if (!piece.name.empty() && !is_archive(piece.name) && fs::is_regular_file(piece.stored)) {
      // Canvas numbers the files of a second submission, as in "tile-1.cuh".
      static const std::regex resubmitted(R"(-\d+(\.(cuh|hpp|h))$)");
      fs::path copy =
          scratch_ / "flat" / std::regex_replace(piece.name.string(), resubmitted, "$1");
      if (fs::exists(copy)) copy = new_folder() / piece.name;
      fs::create_directories(copy.parent_path());
      std::error_code unreadable;  // Then the original is kept, and reading it will say why.
      if (fs::copy_file(piece.stored, copy, unreadable)) piece.stored = copy;
    }
    add(piece, 0, 0);
  }

  std::vector<HandedFile> files;

 private:
  void add(const Piece& piece, int folders, int archives) {
    std::error_code broken_link;
    const fs::file_status status = fs::status(piece.stored, broken_link);
    if (fs::is_directory(status)) {
      // A link inside a hand-in may lead anywhere, or round in a circle.
      if (folders == 0 || !fs::is_symlink(piece.stored)) add_folder(piece, folders, archives);
    } else if (!fs::is_regular_file(status)) {
      files.push_back({piece, "is a link to nothing, or no plain file; ask for the file itself"});
    } else if (is_archive(piece.name)) {
      add_archive(piece, archives);
    } else {
      files.push_back({piece});
    }
  }

  void add_folder(const Piece& folder, int folders, int archives) try {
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

  void add_archive(const Piece& archive, int archives) try {
    if (archives == kDeepestArchive)
      return give_up_on(archive,
                        fmt::format("is inside {} other archives; unpack it yourself", archives));
    const fs::path folder = new_folder();
    unpacker_.unpack(archive.stored, folder);
    add_folder({archive.name, folder, archive.shown}, 0, archives + 1);
  } catch (const InputError& error) {
    give_up_on(archive, error.what());
  }

  void give_up_on(const Piece& piece, const std::string& problem) {
    files.push_back({piece, problem, true});
  }
  fs::path new_folder() { return scratch_ / std::to_string(++folders_made_); }

  fs::path scratch_;
  int folders_made_ = 0;
  Unpacker unpacker_{kLimitsForOneStudent};
};

}  // namespace

std::vector<HandedFile> files_handed_in(const std::vector<Piece>& pieces, const fs::path& scratch) {
  Collector collector(scratch);
  for (const Piece& piece : pieces) collector.add_top(piece);
  return collector.files;
}

}  // namespace course
