// This file turns the keys of an exercise's .ini file into an Exercise, and checks that they make
// sense.

#include "common/grader/exercise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "common/grader/settings.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

template <class Value>
Value one_of(const std::string& word, const std::map<std::string, Value>& choices) {
  if (choices.contains(word)) return choices.at(word);
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  throw InputError(fmt::format("'{}' is unknown here; choose from {}", word, join(words, ", ")));
}

using KindFiles = std::map<std::string, fs::path>;

// kinds_under() returns the kinds' files, by name, from the sub-folder `kinds` of every folder in
// `chapters`.
KindFiles kinds_under(const fs::path& chapters, const fs::path& kinds) {
  KindFiles files;
  std::error_code absent;
  for (const auto& chapter : fs::directory_iterator(chapters)) {
    for (const fs::path& file : fs::directory_iterator(chapter.path() / kinds, absent)) {
      if (file.extension() == ".cpp" && !is_hidden(file)) files.emplace(file.stem(), file);
    }
  }
  return files;
}

bool is_word(const std::string& text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

// read_time() converts text such as "3.5 ms" or "350 us" to milliseconds. A number without a unit
// means milliseconds.
std::optional<double> read_time(const std::string& text) {
  const std::map<std::string, double> per_ms = {
      {"", 1}, {"ms", 1}, {"s", 1e-3}, {"us", 1e3}, {"µs", 1e3}};
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = read_decimal(text.substr(0, end));
  const auto unit = per_ms.find(trim(text.substr(end)));
  if (!number || *number == 0 || unit == per_ms.end()) return std::nullopt;
  return *number / unit->second;
}

// A medal's budget is read at the timed size, where the simulator runs only a sample of the blocks.
// So the budget may use only the counters that such a sample gives.
Budget read_medal_budget(const std::string& text) {
  const std::vector<std::string> sampled = {
      "load_efficiency", "store_efficiency", "bytes_per_output",     "stored_per_output",
      "bytes_per_load",  "shared_loads",     "load_conflict_degree", "conflict_degree",
      "launches",        "occupancy",        "idle_lanes",           "local_bytes"};
  Budget budget(text);
  if (std::ranges::count(sampled, budget.counter()) == 0) {
    throw InputError(fmt::format("a medal cannot have a budget for '{}'; choose from {}",
                                 budget.counter(), join(sampled, ", ")));
  }
  return budget;
}

// read_medal() parses a medal, such as "silver: tiled, padded" or "silver: 3.5 ms".
Exercise::Medal read_medal(const std::string& text, const Exercise& exercise) {
  const std::vector<std::string> halves = split(text, ':');
  const std::string name = trim(halves.front()), line = trim(halves.back());
  const std::vector<std::string> steps = split(line, ',');
  const std::optional<double> ms = read_time(line);
  if (halves.size() != 2 || !is_word(name) ||
      (!ms && (steps.size() != 2 || !is_word(trim(steps[0])) || !is_word(trim(steps[1]))))) {
    throw InputError(
        "the medal is malformed; write NAME: 3.5 ms, or NAME: SLOWER STEP, FASTER STEP");
  }
  if (ms) {
    for (const Exercise::Medal& lower : exercise.medals) {
      if (lower.ms && *lower.ms <= *ms)
        throw InputError(
            fmt::format("{} is no faster than {}; put the lowest medal first", name, lower.name));
    }
    return {.name = name, .ms = ms};
  }
  for (const std::string& step : steps) {
    if (std::ranges::count(exercise.worked_steps, trim(step), name_of_file) == 0) {
      throw InputError(fmt::format(
          "there is no step '{}'; name its file first, with step =, or give a time such as 3.5 ms",
          trim(step)));
    }
  }
  return {name, trim(steps[0]), trim(steps[1])};
}

void apply(const std::string& key, const std::string& value, Exercise& exercise) {
  const auto as_path = [&] {
    return (exercise.description.parent_path() / value).lexically_normal();
  };
  if (key == "title") {
    exercise.title = value;
  } else if (key == "lesson") {
    exercise.lesson = value;
  } else if (key == "solution") {
    exercise.solution = value.empty() ? fs::path() : as_path();
  } else if (key == "problem") {
    const KindFiles ours = kinds_under(course_folder(), "exercises/kinds");
    KindFiles kinds = kinds_under(exercise.description.parent_path().parent_path(), "kinds");
    kinds.insert(ours.begin(), ours.end());  // An instructor's kind wins if both have one name.
    exercise.kind = one_of(value, kinds);
    exercise.has_own_kind = !ours.contains(value) || !fs::equivalent(ours.at(value), exercise.kind);
  } else if (key == "pointers") {
    exercise.where = one_of<Where>(value, {{"device", kGpu}, {"host", kGpuFromHost}});
  } else if (key == "alignment") {
    exercise.starts_anywhere = one_of<bool>(value, {{"allocation", false}, {"element", true}});
  } else if (key == "work") {
    exercise.cpu_may_help = one_of<bool>(value, {{"kernels", false}, {"anywhere", true}});
  } else if (key == "function") {
    if (!is_word(value) || std::isdigit(static_cast<unsigned char>(value[0])))
      throw InputError(fmt::format("'{}' is no function's name; give the name alone", value));
    exercise.parts.push_back({value});
  } else if (key == "budget") {
    if (exercise.parts.empty())
      throw InputError("this budget is for no function; put it after one");
    exercise.parts.back().budgets.emplace_back(value);
  } else if (key == "hint") {
    exercise.hints.push_back(value);
  } else if (key == "since") {
    exercise.is_new = true;
  } else if (key == "size") {
    exercise.size = value;
  } else if (key == "budget_size") {
    exercise.budget_size = value;
  } else if (key == "keep") {
    exercise.given_kernel = value;
  } else if (key == "also") {
    exercise.more_sizes.push_back(value);
  } else if (key == "step") {
    if (!fs::exists(as_path()))
      throw InputError(as_path().string() + " does not exist; check the path");
    exercise.worked_steps.push_back(as_path());
  } else if (key == "medal") {
    exercise.medals.push_back(read_medal(value, exercise));
  } else if (key == "medal_budget") {
    if (exercise.medals.empty()) throw InputError("this budget is for no medal; put it after one");
    exercise.medals.back().budgets.push_back(read_medal_budget(value));
  } else if (key == "points") {
    exercise.points = read_points(value);
  } else {
    throw InputError(fmt::format("there is no key '{}'; see docs/instructors.md", key));
  }
}

}  // namespace

std::vector<fs::path> Exercise::timed_beside() const {
  if (is_challenge()) return worked_steps;
  return has_solution() ? std::vector{solution} : std::vector<fs::path>{};
}

std::string name_of_file(const fs::path& file) {
  const std::string stem = file.stem();
  const std::size_t end = stem.find_first_not_of("0123456789");
  return end > 0 && end < stem.size() && stem[end] == '_' ? stem.substr(end + 1) : stem;
}

double read_points(const std::string& text) {
  constexpr double kMost = 1e6;
  const std::optional<double> points = read_decimal(text);
  if (points && *points <= kMost) return *points;
  throw InputError(fmt::format(
      "'{}' is no number of points; write one such as 10 or 2.5, up to a million", text));
}

Exercise read_exercise(const fs::path& description) {
  Exercise exercise;
  exercise.description = fs::absolute(description);
  exercise.name = name_of_file(description);
  std::set<std::string> keys;
  for (const Setting& setting : read_settings(description)) {
    try {
      apply(setting.key, setting.value, exercise);
      keys.insert(setting.key);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", description.string(), setting.line, error.what()));
    }
  }
  const auto require = [&](bool holds, const std::string& complaint) {
    if (!holds)
      throw InputError(
          fmt::format("{}: {}; see docs/instructors.md", description.string(), complaint));
  };
  for (const std::string key : {"title", "problem", "function"})
    require(keys.contains(key), "it has no " + key);

  exercise.starter = fs::path(exercise.description).replace_extension(".cu");
  if (!fs::exists(exercise.starter)) {
    exercise.starter.replace_extension(".cpp");
    exercise.where = kCpu;
    require(fs::exists(exercise.starter), "there is no starter of the same name, in .cu or .cpp");
  }
  require(!exercise.is_challenge() || (exercise.where == kGpu && exercise.parts.size() == 1),
          "medals are for one function that takes device pointers");
  require(exercise.given_kernel.empty() || exercise.where != kCpu,
          "CPU code has no kernel to keep");
  for (const Exercise::Part& part : exercise.parts) {
    for (const Budget& budget : part.budgets) {
      require(budget.is_for_cpu() == (exercise.where == kCpu),
              budget.is_for_cpu()
                  ? "a kernel has no cache lines to count"
                  : "CPU code has no counters to set a budget for, but cache_lines_per_output");
    }
  }
  return exercise;
}

std::vector<Exercise> read_exercises(const fs::path& folder) {
  std::set<fs::path> descriptions;
  if (fs::is_directory(folder)) {
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (entry.path().extension() == ".ini" && !is_hidden(entry))
        descriptions.insert(entry.path());
    }
  }
  std::vector<Exercise> exercises(descriptions.size());
  std::transform(descriptions.begin(), descriptions.end(), exercises.begin(), read_exercise);
  return exercises;
}

std::vector<Exercise> exercises_of(const std::string& chapter) {
  std::vector<Exercise> exercises = read_exercises(course_folder() / chapter / "exercises");
  for (const fs::path& part :
       std::set<fs::path>(fs::directory_iterator(course_folder() / chapter), {}))
    std::ranges::move(read_exercises(part / "exercises"), std::back_inserter(exercises));
  std::ranges::stable_sort(exercises, {}, [](const Exercise& exercise) {
    // The order is numeric, so that 10_ follows 9_.
    return std::atoi(exercise.description.filename().c_str());
  });
  return exercises;
}

fs::path page_of(const std::string& chapter, const Exercise& exercise) {
  const fs::path folder = exercise.description.parent_path();
  const bool is_the_courses_chapter = is_directory(course_folder() / chapter);
  for (const fs::path& page : fs::recursive_directory_iterator(
           is_the_courses_chapter ? course_folder() / chapter : folder)) {
    if (page.extension() == ".md" &&
        (!is_the_courses_chapter || page.parent_path() == folder.parent_path()) &&
        with_unix_newlines(read_file(page)).find("# " + exercise.lesson + '\n') !=
            std::string::npos) {
      return is_the_courses_chapter ? page.lexically_relative(course_folder()) : page;
    }
  }
  return is_the_courses_chapter ? fs::path(chapter) / "README.md" : "the lesson";
}

}  // namespace course
