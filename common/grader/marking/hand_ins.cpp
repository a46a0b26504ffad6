#include "common/grader/marking/hand_ins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// That of the innermost folder such as "05_transpose" or "05". 0 if there is none.
int chapter_number_of(const fs::path& file) {
  static const std::regex chapter_folder(R"(0(\d)(_.*)?)");
  int number = 0;
  for (const std::string folder : file.parent_path()) {
    if (std::smatch match; std::regex_match(folder, match, chapter_folder))
      number = std::stoi(match[1]);
  }
  return number;
}

bool is_named_for(const fs::path& file, const Exercise& exercise) {
  return lower_case(name_of_file(file)) == lower_case(exercise.name);
}

bool has_exercise_for(const ChapterExercises& chapter, const fs::path& file) {
  return std::ranges::any_of(chapter.exercises,
                             [&](const Exercise& each) { return is_named_for(file, each); });
}

}  // namespace

HandIn::HandIn(fs::path folder) : folder_(std::move(folder)) {
  constexpr int kDeepest = 6;
  try {
    for (fs::recursive_directory_iterator entry(folder_), end; entry != end; ++entry) {
      const fs::path file = entry->path().lexically_relative(folder_);
      if (is_hidden(file) || entry.depth() > kDeepest ||
          contains({"__MACOSX", "tries", "build"}, file.filename())) {
        entry.disable_recursion_pending();
      } else if (contains({".cu", ".cpp"}, lower_case(file.extension().string())) &&
                 !file.stem().extension().string().starts_with(".backup") &&
                 entry->is_regular_file()) {
        sources_.push_back(file);
      }
    }
  } catch (const fs::filesystem_error& error) {
    trouble_ = fmt::format("cannot read all of '{}': {}; check its permissions", folder_.string(),
                           error.code().message());
  }
  // Beside my/ there may be the whole course, whose starters and worked answers earn no marks.
  const auto is_outside_my = [](const fs::path& file) {
    return std::count(file.begin(), file.end(), "my") == 0;
  };
  const auto is_the_courses = [](const fs::path& file) {
    return file.filename() == "examiner.cpp";
  };
  if (!std::ranges::all_of(sources_, is_outside_my) ||
      std::ranges::any_of(sources_, is_the_courses))
    std::erase_if(sources_, is_outside_my);
}

fs::path HandIn::answer_to(const std::vector<ChapterExercises>& chapters,
                           const ChapterExercises& chapter, const Exercise& exercise,
                           bool any_name) const {
  if (!trouble_.empty()) throw InputError(trouble_);
  std::multimap<std::array<bool, 3>, fs::path> ranked;  // The likeliest first.
  for (const fs::path& file : sources_) {
    const int number = chapter_number_of(file);
    if (number != 0 && number != std::stoi(chapter.number())) continue;
    if (is_named_for(file, exercise) || (any_name && !has_exercise_for(chapter, file))) {
      ranked.insert({{!is_named_for(file, exercise), number == 0,
                      file.filename() != exercise.name + exercise.starter.extension().string()},
                     file});
    }
  }
  if (ranked.empty()) return {};
  const auto& [rank, file] = *ranked.begin();
  if (ranked.count(rank) > 1) {
    throw InputError(fmt::format("both '{}' and '{}' could be the answer; remove or rename one",
                                 file.string(), std::next(ranked.begin())->second.string()));
  }
  for (const ChapterExercises& other : chapters) {
    if (chapter_number_of(file) == 0 && other.name != chapter.name &&
        has_exercise_for(other, file)) {
      throw InputError(fmt::format("'{}' could be for {} or for {}; mark one chapter at a time",
                                   file.string(), chapter.name, other.name));
    }
  }
  return folder_ / file;
}

}  // namespace course
