// This file defines the options and the help text of each of the grader's commands, with the
// library CLI11.

#include "common/grader/options.hpp"

#include <filesystem>

#include "common/simulator/simulator.hpp"
#include "common/support/command_line.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

const std::map<std::string, const char*> kDescriptions = {
    {"check", "Grades your answer: is it right, safe and efficient?"},
    {"mark", "Grades a whole class. Run it again to go on, or for late answers."},
    {"list", "Lists the exercises, with your progress."},
    {"hint", "Gives one more hint."},
    {"solution", "Shows the worked answer."},
    {"reset", "Brings back the starter, and keeps your work as a backup."},
};

void add_check_options(CLI::App& app, ExerciseOptions& options, CLI::Option* exercise) {
  auto* file = app.add_option("--file", options.files, "Grade these files instead of yours")
                   ->type_name("F...");
  auto* all = app.add_flag("--all", options.all, "Grade every exercise of the chapter")
                  ->excludes(file, exercise);
  auto* csv = app.add_option("--csv", options.csv, "Write the marks here")->type_name("F");
  app.add_flag("--watch", options.watch, "Grade again whenever the file is saved")
      ->excludes(all, csv);
  app.add_flag("--quick", options.quick, "Leave out the large sizes, and so the pass and the medal")
      ->excludes(csv);
  app.add_option("--seed", options.seed, "Seed of the random inputs")->check(whole_number());
  auto* profile = app.add_flag("--profile", options.profile, "Show the counters line by line");
  auto* size = app.add_option("--size", options.size,
                              "Estimate and time it at this size: N, or all the sides")
                   ->type_name("SIZE");
  app.add_option("--gpu", options.gpu, "Estimate for this GPU: " + join(sim::gpu_names(), ", "))
      ->type_name("NAME");
  app.add_option("--report", options.report, "Write it all as one web page")
      ->type_name("F.html")
      ->excludes(all);
  auto* picture =
      app.add_option("--picture", options.picture, "Once it passes, run it on this picture")
          ->type_name("F")
          ->excludes(all);
  app.add_option("--out", options.out, "Where that goes (default: beside your file)")
      ->type_name("F")
      ->needs(picture);
  app.add_option("--case", options.only_case, "Run only this size, and show all that it prints")
      ->type_name("SIZE")
      ->check([](const std::string& name) { return name.empty() ? "give a size" : ""; })
      ->excludes(all, csv, picture, profile, size);
  sim::add_inspection_options(app, options.inspection)->excludes(all);
}

void add_mark_options(CLI::App& app, ExerciseOptions& options) {
  app.add_option("DIR", options.hand_ins,
                 "A sub-folder for each student, or a download from Canvas or Moodle")
      ->required();
  app.add_option("CHAPTER", options.chapter, "5, 05 or 05_transpose (default: all handed in)");
  app.add_option("EXERCISE", options.exercise, "Its name (default: all)");
  auto* csv = app.add_option("--csv", options.csv, "Keep the marks here")->type_name("F");
  auto* totals =
      app.add_option("--totals", options.totals, "Write each student's total here")->type_name("F");
  app.add_option("--gradescope", options.gradescope,
                 "DIR is one student's; write Gradescope's results.json here")
      ->type_name("F")
      ->excludes(csv, totals);
  app.add_option("--points", options.points, "What an exercise is worth; can be repeated")
      ->type_name("EXERCISE=N")
      ->allow_extra_args(false);
  app.add_option("--seed", options.seed, "Seed of the random inputs")->check(whole_number());
  app.add_option("--jobs", options.jobs, "How many to mark at once (default: one for each core)")
      ->type_name("N")
      ->check(whole_number());
}

void add_learners_options(const std::string& name, CLI::App& app, ExerciseOptions& options) {
  app.add_option("CHAPTER", options.chapter, "5, 05 or 05_transpose")
      ->required(name != "list" && name != "check");
  if (name != "list") {
    auto* exercise =
        app.add_option("EXERCISE", options.exercise,
                       name == "reset" ? "Its name" : "Its name (default: the next unsolved)")
            ->required(name == "reset");
    if (name == "check") add_check_options(app, options, exercise);
  }
  app.add_option("--my", options.my, "The folder of your work (default: my/; or set COURSE_MY)")
      ->type_name("DIR")
      ->envname("COURSE_MY");
}

// The option --file takes all the words after it. This function moves the last words that are not
// paths into the chapter and the exercise, as in `check --file a.cu 05 tiled`.
void take_names_from_files(ExerciseOptions& options) {
  auto names = options.files.end();
  while (names - options.files.begin() > 1 && names[-1].find('.') == std::string::npos &&
         !std::filesystem::is_regular_file(names[-1]))
    --names;
  for (std::string* name : {&options.chapter, &options.exercise}) {
    if (!name->empty() || names == options.files.end()) continue;
    *name = *names;
    names = options.files.erase(names);
  }
}

int run(int argc, char** argv, const Subcommands& subcommands) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (!subcommands.contains(name)) throw InputError("no command was given; see ./course help");

  ExerciseOptions options;
  CLI::App app(kDescriptions.at(name), "./course " + name);
  name == "mark" ? add_mark_options(app, options) : add_learners_options(name, app, options);
  app.add_option("--exercises", options.own_exercises,
                 "A folder of more exercises (or set COURSE_EXERCISES)")
      ->type_name("DIR")
      ->envname("COURSE_EXERCISES");
  if (name == "check" || name == "mark") {
    app.add_flag("--unconfined", options.unconfined,
                 "Let answers write outside their scratch folder");
  }
  if (!parse_command_line(app, argc - 1, argv + 1)) return kSuccess;
  take_names_from_files(options);
  if (name == "check" && options.chapter.empty())
    throw InputError("CHAPTER is required; see --help");
  if (name == "mark" && options.csv.empty() && options.gradescope.empty())
    throw InputError("--csv is required; see --help");
  return subcommands.at(name)(options);
}

}  // namespace

int run_subcommand(int argc, char** argv, const Subcommands& subcommands) {
  return report_errors([&] { return run(argc, argv, subcommands); });
}

}  // namespace course
