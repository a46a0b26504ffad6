// This file ranks a student's files by how well each fits an exercise, and chooses the best one.

#include "common/grader/marking/answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "common/support/error.hpp"

namespace course {
namespace {

// This says how well a file fits a chapter, with the best fit first. A name alone is not enough,
// because several chapters have an exercise called `tiled`.
enum class Fit { kInItsFolder, kLikely, kUnlikely, kNone };

// The file with the lowest rank is the answer. The fields are compared in order, so the first
// matters most.
struct Rank {
  bool is_starter, is_outside_my;
  Naming naming;
  Fit fit;
  bool lacks_the_function, has_other_extension;

  auto operator<=>(const Rank&) const = default;  // NOLINT(modernize-use-nullptr)
};

// This class judges files as candidates for the answer to one exercise.
class Search {
 public:
  Search(const MarkingScope& scope, const ChapterExercises& chapter, const Exercise& exercise)
      : scope_(scope), chapter_(chapter), exercise_(exercise) {}

  // rank() returns nothing if the file cannot be the answer.
  std::optional<Rank> rank(const Clues& clues) const {
    const Naming naming = naming_here(clues);
    const bool is_code =
        clues.is_source || (naming != Naming::kUnrelated && clues.mentions_function_of(exercise_));
    if (!is_code || clues.is_an_old_try) return std::nullopt;
    if (naming == Naming::kUnrelated &&
        (!scope_.is_one_exercise || is_named_for_one_of(clues, chapter_)))
      return std::nullopt;
    const Fit fit = fit_of(clues);
    if (fit == Fit::kNone) return std::nullopt;
    return Rank{
        .is_starter = clues.is_starter_of(exercise_),
        .is_outside_my = !clues.is_in_my,
        .naming = naming,
        .fit = fit,
        .lacks_the_function = naming != Naming::kExact && !clues.mentions_one_like(exercise_),
        .has_other_extension = clues.extension != exercise_.starter.extension()};
  }

  // rival_for() returns another chapter that is being marked, and that the file fits equally well.
  // It returns null if there is none.
  const ChapterExercises* rival_for(const Clues& clues) const {
    if (!clues.chapter_folder.empty()) return nullptr;
    for (const ChapterExercises* other : chapters_for(clues)) {
      if (other->name != chapter_.name && scope_.marked.contains(other->name)) return other;
    }
    return nullptr;
  }

  // doubt_about() returns why this file may be the real answer, or an empty string if it cannot be.
  // This is asked only when no convincing answer has been found.
  std::string doubt_about(const Clues& clues, bool has_starter) const {
    if (!clues.chapter_folder.empty() && clues.chapter_folder != chapter_.name) return "";
    if (clues.file.may_hold_others) return clues.file.problem;
    if (clues.extension == ".ipynb") return "is a notebook; save its code as " + usual_name();
    std::string may_be = fmt::format("may be the answer; rename it {}, or remove it", usual_name());
    if (naming_here(clues) != Naming::kUnrelated) {
      if (clues.is_an_old_try) return may_be;
      if (has_starter || clues.is_source || mentions_any_function(clues)) return "";
      return "is named for this exercise, but is not its source code; ask for " + usual_name();
    }
    const auto claims_it = [&](const ChapterExercises& chapter) {
      return is_named_for_one_of(clues, chapter);
    };
    if (std::ranges::any_of(scope_.known, claims_it)) return "";
    if (clues.mentions_function_of(exercise_)) return may_be;
    // A source file that is neither a test program nor plainly for another exercise could be
    // anything.
    const bool is_unexplained =
        clues.is_source && !clues.mentions("main") && !mentions_any_function(clues);
    return is_unexplained && !has_starter ? may_be : "";
  }

 private:
  std::string usual_name() const { return exercise_.name + exercise_.starter.extension().string(); }

  // naming_here() returns how the file's name matches this exercise. If the chapter has both `sum`
  // and `sum_2`, then sum_2.cu does not count as a copy of sum.cu.
  Naming naming_here(const Clues& clues) const {
    const bool is_anothers = std::ranges::any_of(chapter_.exercises, [&](const Exercise& other) {
      return other.name != exercise_.name && clues.has_name_of(other);
    });
    return is_anothers && !clues.has_name_of(exercise_) ? Naming::kUnrelated
                                                        : clues.naming(exercise_);
  }

  static bool is_named_for_one_of(const Clues& clues, const ChapterExercises& chapter) {
    return std::ranges::any_of(chapter.exercises, [&](const Exercise& exercise) {
      return clues.naming(exercise) != Naming::kUnrelated;
    });
  }

  bool mentions_any_function(const Clues& clues) const {
    return std::ranges::any_of(scope_.known, [&](const ChapterExercises& chapter) {
      return std::ranges::any_of(chapter.exercises, [&](const Exercise& exercise) {
        return clues.mentions_function_of(exercise);
      });
    });
  }

  // chapters_for() returns the chapters that have an exercise with the file's name. The functions
  // in the file narrow the list first. The number of the file's folder comes second, because it may
  // be only a homework's number.
  std::vector<const ChapterExercises*> chapters_for(const Clues& clues) const {
    using Option = std::pair<const ChapterExercises*, const Exercise*>;
    std::vector<Option> options;
    for (const ChapterExercises& chapter : scope_.known) {
      for (const Exercise& exercise : chapter.exercises) {
        if (clues.naming(exercise) != Naming::kUnrelated) options.emplace_back(&chapter, &exercise);
      }
    }
    const auto prefer = [&](const auto& holds) {
      if (std::ranges::any_of(options, holds)) std::erase_if(options, std::not_fn(holds));
    };
    prefer([&](const Option& option) { return clues.has_name_of(*option.second); });
    prefer([&](const Option& option) { return clues.mentions_one_like(*option.second); });
    prefer([&](const Option& option) {
      return clues.number_hint == std::stoi(option.first->number());
    });
    prefer([&](const Option& option) { return clues.mentions_function_of(*option.second); });
    std::vector<const ChapterExercises*> chapters;
    chapters.reserve(options.size());
    for (const Option& option : options) chapters.push_back(option.first);
    return chapters;
  }

  Fit fit_of(const Clues& clues) const {
    if (clues.chapter_folder == chapter_.name) return Fit::kInItsFolder;
    const std::vector<const ChapterExercises*> chapters = chapters_for(clues);
    const auto is_ours = [&](const ChapterExercises* chapter) {
      return chapter->name == chapter_.name;
    };
    // A file in another chapter's folder belongs to that chapter, unless it is clearly misplaced.
    if (!clues.chapter_folder.empty()) {
      const bool is_misplaced = chapters.size() == 1 && is_ours(chapters.front()) &&
                                clues.mentions_function_of(exercise_);
      return is_misplaced ? Fit::kUnlikely : Fit::kNone;
    }
    if (chapters.empty() || std::ranges::any_of(chapters, is_ours))
      return clues.number_hint == std::stoi(chapter_.number()) ? Fit::kInItsFolder : Fit::kLikely;
    const bool is_taken = std::ranges::any_of(chapters, [&](const ChapterExercises* other) {
      return scope_.marked.contains(other->name) || clues.number_hint == std::stoi(other->number());
    });
    return is_taken && !clues.mentions_function_of(exercise_) ? Fit::kNone : Fit::kUnlikely;
  }

  const MarkingScope& scope_;
  const ChapterExercises& chapter_;
  const Exercise& exercise_;
};

InputError error_about(const SubmittedFile& file, const std::string& cause) {
  return InputError(
      fmt::format("'{}' {}", (file.name.empty() ? file.shown : file.name).string(), cause));
}

}  // namespace

const SubmittedFile* choose_answer(const std::vector<Clues>& files, const MarkingScope& scope,
                                   const ChapterExercises& chapter, const Exercise& exercise) {
  const Search search(scope, chapter, exercise);
  std::multimap<Rank, const Clues*> ranked;
  for (const Clues& clues : files) {
    if (const std::optional<Rank> rank = search.rank(clues)) ranked.emplace(*rank, &clues);
  }
  const bool is_convincing = !ranked.empty() && !ranked.begin()->first.is_starter &&
                             !ranked.begin()->first.lacks_the_function;
  if (!is_convincing) {
    for (const Clues& clues : files) {
      if (search.rank(clues)) continue;
      const std::string doubt = search.doubt_about(clues, !ranked.empty());
      if (!doubt.empty()) throw error_about(clues.file, doubt);
    }
  }
  if (ranked.empty()) return nullptr;

  const auto [first, last] = ranked.equal_range(ranked.begin()->first);
  const auto length_of_name = [](const auto& entry) {
    return entry.second->file.name.native().size();
  };
  const Clues& best = *std::ranges::min_element(first, last, {}, length_of_name)->second;
  if (!best.file.problem.empty()) throw error_about(best.file, best.file.problem);
  for (auto other = first; other != last; ++other) {
    // Equal copies are no conflict. A zip file often lies beside its unpacked contents.
    if (other->second->code == best.code) continue;
    throw InputError(fmt::format("both '{}' and '{}' could be the answer; remove or rename one",
                                 best.file.name.string(), other->second->file.name.string()));
  }
  if (const ChapterExercises* rival = search.rival_for(best)) {
    throw error_about(best.file,
                      fmt::format("could be for {} or for {}; mark one chapter at a time",
                                  chapter.name, rival->name));
  }
  return &best.file;
}

}  // namespace course
