// This file recognises the layouts in which a class's work arrives: a folder or an archive for each
// student, or a download from Canvas or Moodle.

#include "common/grader/marking/students.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <regex>
#include <set>

#include "common/grader/marking/archive.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

struct FlatName {
  std::string student, file;
};

// read_flat_name() splits a downloaded file's name into the student and the original name. The
// student's number is kept, because two students may have the same name. Moodle writes "Ann
// Lee_1234_assignsubmission_file_tiled.cu". Canvas writes "leeann_1234_5678_tiled.cu" or
// "leeann_LATE_1234_5678_tiled.cu".
std::optional<FlatName> read_flat_name(const std::string& name) {
  static const std::regex moodle(R"((.+)_(\d+)_assignsubmission_[a-z]+_(.+))"),
      canvas(R"((\D.*?)(?:_LATE|_late)?_(\d+)_\d+_(.+))");
  std::smatch match;
  if (!std::regex_match(name, match, moodle) && !std::regex_match(name, match, canvas))
    return std::nullopt;
  return FlatName{match.str(1) + "_" + match.str(2), match[3]};
}

std::set<fs::path> visible_entries(const fs::path& folder) {
  std::set<fs::path> entries;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (!is_hidden(entry) && entry.filename() != "__MACOSX") entries.insert(entry);
  }
  return entries;
}

// The instructor's own files, such as the marks, often lie beside the hand-ins.
bool is_instructors_file(const fs::path& file) {
  return contains({".csv", ".json", ".xlsx", ".ods", ".yml", ".part"},
                  lower_case(file.extension().string()));
}

std::string without_archive_ending(const fs::path& file) {
  const fs::path stem = file.stem();
  return lower_case(stem.extension().string()) == ".tar" ? stem.stem() : stem;
}

Students students_in_folder(const fs::path& folder, const fs::path& shown) {
  Students students;
  for (const fs::path& entry : visible_entries(folder)) {
    const fs::path name = entry.filename();
    if (std::error_code broken_link; fs::is_directory(entry, broken_link)) {
      students[name].push_back({"", entry, shown / name});
    } else if (is_instructors_file(name)) {
      continue;
    } else if (const std::optional<FlatName> flat = read_flat_name(name)) {
      students[flat->student].push_back({flat->file, entry, shown / name});
    } else if (is_archive(name)) {
      students[without_archive_ending(name)].push_back({name, entry, shown / name});
    } else if (!contains({".md", ".txt", ".pdf", ".html"}, name.extension()) ||
               name.stem().has_extension()) {
      print_warning(fmt::format("'{}' is in no student's folder, so it is not marked",
                                (shown / name).string()));
    }
  }
  return students;
}

// only_wraps_the_class() returns whether the archive holds just one folder, with the students
// inside it. That happens when an instructor packs the class's folder by hand.
bool only_wraps_the_class(const std::set<fs::path>& entries) {
  if (entries.size() != 1 || !fs::is_directory(*entries.begin())) return false;
  if (entries.begin()->filename().string().find("_assignsubmission_") != std::string::npos)
    return false;
  const std::set<fs::path> inside = visible_entries(*entries.begin());
  return std::ranges::none_of(inside, [](const fs::path& entry) {
    return entry.filename() == "my" ||
           (contains({".cu", ".cpp"}, entry.extension()) && !read_flat_name(entry.filename()));
  });
}

}  // namespace

Students students_in(const fs::path& hand_ins, const fs::path& scratch) {
  if (fs::is_directory(hand_ins)) return students_in_folder(hand_ins, hand_ins);
  if (!fs::is_regular_file(hand_ins) || !is_archive(hand_ins))
    throw InputError(fmt::format("there is no folder '{}'; check the path", hand_ins.string()));
  try {
    Unpacker(kLimitsForAClass).unpack(hand_ins, scratch);
  } catch (const InputError& error) {
    throw InputError(fmt::format("'{}' {}", hand_ins.string(), error.what()));
  }
  const std::set<fs::path> entries = visible_entries(scratch);
  if (!only_wraps_the_class(entries)) return students_in_folder(scratch, hand_ins);
  return students_in_folder(*entries.begin(), hand_ins / entries.begin()->filename());
}

}  // namespace course
