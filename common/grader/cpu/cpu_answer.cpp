// This file builds a CPU answer, checks it at small sizes, holds it to its budgets, and times it.
// Start reading at examine_cpu_answer().

#include "common/grader/cpu/cpu_answer.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "common/grader/cases.hpp"
#include "common/grader/cpu/sanitizer.hpp"
#include "common/grader/cpu/store_watcher.hpp"
#include "common/grader/efficiency.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/sizes.hpp"
#include "common/grader/timing.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// An answer is compiled in up to three ways. kFast is optimised, and is checked and timed.
// kSanitized runs under AddressSanitizer. kCounted reports each access, for the cache model and to
// find the line that writes a wrong entry.
enum class CpuBuild { kFast, kSanitized, kCounted };

Compiler cpu_compiler(CpuBuild how) {
  return [how](const fs::path& source, const fs::path& library) {
    constexpr std::array kFlags = {COURSE_FAST_CPU_FLAGS, COURSE_SANITIZED_CPU_FLAGS,
                                   COURSE_COUNTED_CPU_FLAGS};
    constexpr std::array kPreludes = {COURSE_FAST_PRELUDE, COURSE_SANITIZED_PRELUDE,
                                      COURSE_COUNTED_PRELUDE};
    const auto build = static_cast<std::size_t>(how);
    Command command = split(kFlags.at(build), ' ');
    command.insert(command.begin(), COURSE_CXX);
    // The compiler takes the precompiled prelude from the first folder. If it cannot use that one,
    // it goes on searching, and finds the prelude's text in the course's folder.
    command.insert(command.end(),
                   {"-iquote", kPreludes.at(build), "-include", "common/grader/cpu/prelude.hpp",
                    "-iquote", source.parent_path() / "beside"});
    for (const fs::path& folder : include_folders()) command.push_back("-I" + folder.string());
    command.insert(command.end(), {"-c", "-x", "c++", source, "-o", library.string() + ".o", "-MD",
                                   "-MF", library.string() + ".d"});
    Finished compiler = capture_compiler(command);
    if (compiler.status != 0) return compiler;

    // Linking is a separate command, because a -fsanitize flag would link the sanitizer's library.
    Command link = {COURSE_CXX, "-shared", "-Wl,-Bsymbolic", library.string() + ".o",
                    "-o",       library};
    if (how == CpuBuild::kCounted) {
      for (const std::string hook :
           {"handle_no_return", "before_dynamic_init", "after_dynamic_init"})
        link.push_back("-Wl,--wrap=__asan_" + hook);
    }
    Finished linker = capture_compiler(link);
    linker.output.insert(0, compiler.output);
    return linker;
  };
}

// sanitize_large_size() runs one large size under AddressSanitizer. The CPU's instructions are not
// counted, so the size is the largest whose stated work is at most kMostWork.
void sanitize_large_size(const Task& task, Examination& examination) {
  constexpr double kMostWork = 3e8;
  constexpr int kSeconds = 120;
  const Problem& problem = *task.kind.problems.front();
  const Shape& timed = task.kind.sizes.timed_on_cpu;
  std::vector<Shape> sizes = SizeRange(task.kind, timed).rising();
  while (sizes.size() > 1 && problem.work(sizes.back()) > kMostWork) sizes.pop_back();

  Results& results = task.state.results;
  results.has_begun_large_sizes = true;
  for (const Step& step : examination.steps())
    examination.check({problem, sizes.back(), step}, {{.check = false}, kSeconds});
  results.large_sizes = LargeSizes{problem.name_of(sizes.back()), problem.name_of(timed)};
}

// examine_under_sanitizer() looks only for bad accesses, and ignores wrong results, which the fast
// build judges. The first finding ends the process.
void examine_under_sanitizer(const Task& task) {
  const Plugin answer(task.exercise, task.kind, task.request.source);
  answer.build_with(cpu_compiler(CpuBuild::kSanitized));
  std::vector<Step> steps = load_answer(answer, task.state);
  for (Step& step : steps) step = under_sanitizer(step, task);
  Examination examination(task, steps);
  if (!task.request.only_case.empty()) return check_only_case(task, examination, false);
  const std::vector<TestCase> test_cases = small_cases(task.exercise, task.kind, steps);
  for (const TestCase& test_case : test_cases) examination.check(test_case, {{.check = false}});
  task.state.results.small_sizes = static_cast<int>(test_cases.size());
  if (!task.request.quick) sanitize_large_size(task, examination);
}

void check_cache_budgets(const Task& task, Examination& examination) {
  const auto has_budget = [](const Exercise::Part& part) { return !part.budgets.empty(); };
  if (std::ranges::none_of(task.exercise.parts, has_budget)) return;
  const Plugin counted(task.exercise, task.kind, task.request.source);
  {
    const AllowLargeFiles large_files;
    counted.build_with(cpu_compiler(CpuBuild::kCounted));
  }
  check_budgets(task, examination, counted.load());
}

void check_all_cpu_cases(const Task& task, Examination& examination,
                         const std::optional<Plugin>& worked) {
  const Results& results = task.state.results;
  examination.check_small_sizes();
  if (results.has_no_fault()) check_cache_budgets(task, examination);
  if (results.has_no_fault())
    time_beside(task, examination, worked ? worked->load() : std::vector<Step>{});
}

// find_writing_line() finds the line that wrote the first wrong entry. If the answer compiles only
// with optimisation, the counted build fails, and the line stays unknown.
void find_writing_line(const Task& task) try {
  task.state.begin(Activity::kInspecting);
  const Plugin counted(task.exercise, task.kind, task.request.source);
  {
    const AllowLargeFiles large_files;
    counted.build_with(cpu_compiler(CpuBuild::kCounted));
  }
  StoreWatcher watcher(task.request.source);
  find_writer(task, counted.load(), watcher);
} catch (const BuildError&) {
  return;
}

}  // namespace

void examine_cpu_answer(const Task& task, PictureTest* test_picture) {
  if (task.request.sanitized) return examine_under_sanitizer(task);

  const Plugin answer(task.exercise, task.kind, task.request.source);
  std::optional<Plugin> worked;
  if (task.exercise.has_solution() && task.request.only_case.empty())
    worked.emplace(task.exercise, task.kind, task.exercise.solution);
  std::future<void> building = std::async(std::launch::async, [&] {
    if (worked) worked->build_with(cpu_compiler(CpuBuild::kFast));
  });
  accept_build(task, answer, answer.build_with(cpu_compiler(CpuBuild::kFast)));
  building.get();

  Examination examination(task, load_answer(answer, task.state));
  if (task.request.only_case.empty()) {
    check_all_cpu_cases(task, examination, worked);
  } else {
    check_only_case(task, examination);
  }
  if (wants_writer(task, examination.steps())) find_writing_line(task);
  if (task.wants_picture()) test_picture(task, examination.steps().back());
}

}  // namespace course
