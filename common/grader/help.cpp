// This file has the commands list, hint, solution and reset of `./course`. None of them runs an
// answer.

#include <fmt/format.h>

#include <array>

#include "common/grader/catalogue.hpp"
#include "common/grader/options.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/table.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

const Exercise& chosen(const ChapterExercises& chapter, const ExerciseOptions& options) {
  if (!options.exercise.empty()) return chapter.named(options.exercise);
  if (const Exercise* next = chapter.next_unsolved()) return *next;
  throw InputError(
      fmt::format("every exercise of {} is solved; name the one you mean", chapter.name));
}

}  // namespace

int list_exercises(const ExerciseOptions& options) {
  const std::array<std::string, 4> states = {"-", paint("started", Colour::kYellow),
                                             paint("solved", Colour::kGreen),
                                             paint("solved, then edited", Colour::kYellow)};
  Table table{{"chapter", "exercise", "progress", "task"}};
  int solved = 0;
  std::string next;
  for (const ChapterExercises& chapter : find_chapters(options)) {
    for (const Exercise& exercise : chapter.exercises) {
      const MyWork::State state = chapter.work_on(exercise).state();
      table.rows.push_back({chapter.number(), exercise.name,
                            states.at(static_cast<std::size_t>(state)), exercise.title});
      solved += state == MyWork::State::kSolved;
      if (next.empty() && state != MyWork::State::kSolved) {
        next = fmt::format(" Next: ./course check {} {}", chapter.number(), exercise.name);
      }
    }
  }
  fmt::print("{}\n{} of {} solved.{}\n", table.to_text(), solved, table.rows.size(), next);
  return kSuccess;
}

int give_hint(const ExerciseOptions& options) {
  const ChapterExercises chapter = find_chapters(options).front();
  const Exercise& exercise = chosen(chapter, options);
  const int had = chapter.work_on(exercise).take_hint(),
            all = static_cast<int>(exercise.hints.size());
  fmt::print("{}: {}\n", paint(chapter.name + "/" + exercise.name, Colour::kBold), exercise.title);
  for (int i = 0; i < had; ++i)
    fmt::print("\n{}\n", wrap(fmt::format("Hint {} of {}: {}", i + 1, all, exercise.hints[i])));
  if (had == all && !exercise.has_solution()) {
    fmt::print("\nThere are no more hints.\n");
  } else if (had == all) {
    fmt::print("\nThere are no more hints. The worked answer: ./course solution {} {}\n",
               chapter.number(), exercise.name);
  }
  return kSuccess;
}

int show_solution(const ExerciseOptions& options) {
  const ChapterExercises chapter = find_chapters(options).front();
  const Exercise& exercise = chosen(chapter, options);
  if (!exercise.has_solution()) {
    throw InputError(
        fmt::format("{} was handed out without its solution{}; ask your instructor", exercise.name,
                    exercise.solution.empty() ? "" : ", " + display_path(exercise.solution)));
  }
  fmt::print("{}\n\n{}", paint("// " + display_path(exercise.solution), Colour::kFaint),
             read_file(exercise.solution));
  return kSuccess;
}

int reset_exercise(const ExerciseOptions& options) {
  const ChapterExercises chapter = find_chapters(options).front();
  MyWork work = chapter.work_on(chapter.named(options.exercise));
  if (const std::filesystem::path backup = work.reset(); !backup.empty()) {
    fmt::print("Your work is kept as {}.\n", display_path(backup));
  }
  fmt::print("{} is the starter again.\n", display_path(work.file()));
  return kSuccess;
}

Subcommands help_subcommands() {
  return {{"list", list_exercises},
          {"hint", give_hint},
          {"solution", show_solution},
          {"reset", reset_exercise}};
}

}  // namespace course
