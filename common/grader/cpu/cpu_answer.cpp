#include "common/grader/cpu/cpu_answer.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "common/grader/cpu/sanitizer.hpp"
#include "common/grader/examination.hpp"
#include "common/grader/limits.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// An answer is compiled up to three times: to be timed, for AddressSanitizer, and for the cache
// model.
enum class CpuBuild { kFast, kSanitized, kCounted };

Compiler cpu_compiler(CpuBuild how) {
  return [how](const fs::path& source, const fs::path& library) {
    constexpr std::array kFlags = {COURSE_FAST_CPU_FLAGS, COURSE_SANITIZED_CPU_FLAGS,
                                   COURSE_COUNTED_CPU_FLAGS};
    Command command = split(kFlags.at(static_cast<std::size_t>(how)), ' ');
    command.insert(command.begin(), COURSE_CXX);
    command.insert(command.end(), {"-include", course_folder() / "common/grader/cpu/prelude.hpp",
                                   "-iquote", source.parent_path() / "beside"});
    for (const fs::path& folder : include_folders()) command.push_back("-I" + folder.string());
    command.insert(command.end(), {"-c", "-x", "c++", source, "-o", library.string() + ".o"});
    Finished compiler = capture_compiler(command);
    if (compiler.status != 0) return compiler;

    // The link is a command of its own, or a -fsanitize flag would bring in the sanitizer's
    // library.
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

void check_under_sanitizer(const Task& task, MarkSheet& sheet) {
  const Plugin answer(task.exercise, task.kind, task.request.source);
  answer.build_with(cpu_compiler(CpuBuild::kSanitized));
  std::vector<Step> steps = load_answer(answer, sheet);
  for (Step& step : steps) step = under_sanitizer(step, task.kind, task.request.source, sheet);
  Examination(task.exercise, task.kind, steps, task.request, sheet).run_for_the_sanitizer();
}

void check_cache_budgets(const Task& task, Examination& examination) {
  const auto has_budget = [](const Exercise::Part& part) { return !part.budgets.empty(); };
  if (std::ranges::none_of(task.exercise.parts, has_budget)) return;
  const Plugin counted(task.exercise, task.kind, task.request.source);
  limit_file_size(kLargestFile);
  counted.build_with(cpu_compiler(CpuBuild::kCounted));
  limit_file_size(kMostPrinted);
  examination.check_budgets(counted.load());
}

}  // namespace

void examine_cpu_answer(const Task& task, MarkSheet& sheet, PictureTest* test_picture) {
  if (task.request.sanitized) return check_under_sanitizer(task, sheet);

  const Plugin answer(task.exercise, task.kind, task.request.source);
  std::optional<Plugin> worked;
  if (task.exercise.has_solution())
    worked.emplace(task.exercise, task.kind, task.exercise.solution);
  std::future<void> building = std::async(std::launch::async, [&] {
    if (worked) worked->build_with(cpu_compiler(CpuBuild::kFast));
  });
  const std::string warnings = answer.build_with(cpu_compiler(CpuBuild::kFast));
  if (!trim(warnings).empty()) sheet.add({Topic::kBuilds, Mark::kYes, "with warnings", warnings});
  building.get();

  const std::vector<Step> steps = load_answer(answer, sheet);
  Examination examination(task.exercise, task.kind, steps, task.request, sheet);
  examination.check_ragged_shapes();
  if (sheet.passed()) check_cache_budgets(task, examination);
  if (sheet.passed()) examination.time_beside(worked ? worked->load() : std::vector<Step>{});
  if (sheet.passed() && task.wants_picture()) test_picture(task, steps.back(), sheet);
}

}  // namespace course
