#pragma once

// This file has the helpers with which the tests of `./course mark` make up a class's hand-ins.

#include <archive.h>
#include <archive_entry.h>

#include <map>

#include "common/support/table.hpp"
#include "common/support/text.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

// Each pair is a file's name and its contents.
using Files = std::vector<std::pair<std::string, std::string>>;

// packed() returns the bytes of an archive, in the format that the extension of `name` chooses.
inline std::string packed(const Files& files, const std::string& name = "a.zip") {
  const TemporaryFolder folder;
  archive* writer = archive_write_new();
  archive_write_set_format_filter_by_ext(writer, name.c_str());
  archive_write_open_filename(writer, (folder / name).c_str());
  for (const auto& [path, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, path.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, static_cast<la_int64_t>(content.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return read_file(folder / name);
}

// A Class is a folder of hand-ins, with its marks.
struct Class {
  void hand_in(const std::filesystem::path& file, const std::string& text) const {
    std::filesystem::create_directories((students / file).parent_path());
    write_file(students / file, text);
  }
  std::string starting_with(const std::string& code) const {
    return replace_all(right, "int cols) {", "int cols) { " + code);
  }

  Finished mark(Command words) const {
    words.insert(words.begin(), {"mark", students, "--csv", csv});
    return run("course-mark", words);
  }
  // column() returns the cells of one column, by student. No student may have two rows.
  std::map<std::string, std::string> column(const std::string& name,
                                            const std::string& exercise = "cpu") const {
    const Table marks = Table::from_csv(read_file(csv));
    std::map<std::string, std::string> cells;
    for (std::size_t row = 0; row < marks.rows.size(); ++row) {
      if (marks.cell(row, "exercise") == exercise)
        CHECK(cells.emplace(marks.cell(row, "student"), marks.cell(row, name)).second);
    }
    return cells;
  }
  // verdicts() returns "yes" or the reason for the failure, by student.
  std::map<std::string, std::string> verdicts(const std::string& exercise) const {
    std::map<std::string, std::string> verdicts = column("passed", exercise);
    for (const auto& [student, reason] : column("reason", exercise)) verdicts[student] += reason;
    return verdicts;
  }
  std::map<std::filesystem::path, std::filesystem::file_time_type> all_handed_in() const {
    std::map<std::filesystem::path, std::filesystem::file_time_type> entries;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(students))
      entries[entry] = entry.last_write_time();
    return entries;
  }

  TemporaryFolder folder;
  std::filesystem::path students = folder / "hand ins", csv = folder / "marks.csv";
  std::string right = read_file(in_source("05_transpose/steps/1_cpu_naive.cpp"));
};

}  // namespace course::testing
