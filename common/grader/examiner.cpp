// course-examiner FOLDER, as the grader starts it.
//
// It builds the file that the folder's request names, runs it, and leaves a mark sheet. In the sim
// build it gives the grade. In the gpu build it confirms that on the GPU, and adds a time.

#include <algorithm>
#include <future>
#include <list>

#include "common/device/device.hpp"
#include "common/grader/cpu/cpu_answer.hpp"
#include "common/grader/estimates.hpp"
#include "common/grader/examination.hpp"
#include "common/grader/examiner_process.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/picture.hpp"
#include "common/grader/plugin.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// The budgets need the machine code. Listing it may write much, so the learner's limit is lifted.
void list_machine_code(const std::future<void>& begun) {
  if constexpr (kSimulated) {
    if (begun.valid()) begun.wait();
    limit_file_size(kLargestFile);
    sim::list_launched_kernels();
    limit_file_size(kMostPrinted);
  }
}

void examine_kernels(const Task& task, MarkSheet& sheet) {
  const Request& request = task.request;
  const Exercise& exercise = task.exercise;
  const Kind& kind = task.kind;
  for (const Requirement& need : kind.needs) {
    if (!need.is_met())
      return sheet.add({Topic::kGpu, Mark::kAdvice, "not tried, because " + need.otherwise});
  }

  const Plugin mine(exercise, kind, request.source);
  std::list<Plugin> worked;
  if constexpr (!kSimulated) {
    for (const auto& file : exercise.timed_beside()) worked.emplace_back(exercise, kind, file);
  }
  std::future<void> building = std::async(std::launch::async, [&] {
    for (const Plugin& plugin : worked) plugin.build();
  });
  const std::string warnings = mine.build();
  if (kSimulated) {
    sheet.add({Topic::kBuilds, Mark::kYes,
               trim(warnings).empty() ? "nvcc accepts it" : "nvcc accepts it, with warnings",
               trim(warnings).empty() ? "" : warnings});
  }
  building.get();

  const std::vector<Step> steps = load_answer(mine, sheet);
  Examination examination(exercise, kind, steps, request, sheet);
  std::future<void> listing;  // nvdisasm works during the later trials.
  if constexpr (kSimulated)
    examination.when_promising = [&] { listing = sim::start_listing_plugins(); };
  examination.check_ragged_shapes();
  if (kSimulated && exercise.is_challenge() && sheet.passed())
    examination.check_kernels_for_large_sizes();
  const bool is_sound = sheet.passed();
  if (is_sound && kSimulated) {
    list_machine_code(listing);
    examination.check_budgets(steps);
  }
  if (sheet.passed() && !kSimulated) {
    std::vector<Step> others;
    for (const Plugin& plugin : worked)
      std::ranges::move(plugin.load(), std::back_inserter(others));
    for (std::size_t i = 0; exercise.is_challenge() && i < others.size(); ++i)
      others[i].name = name_of_file(exercise.worked_steps[i]);
    exercise.is_challenge() ? examination.time_ladder(others) : examination.time_beside(others);
  }
  limit_file_size(kLargestFile);
  if (sheet.passed() && task.wants_picture()) transpose_picture(task, steps.back(), sheet);
  if (!kSimulated) return;

  sim::Report& shown = examination.shown;
  if constexpr (kSimulated) {
    if (is_sound && !shown.has_errors()) {  // Even if it has missed a budget.
      sheet.enter(MarkSheet::State::kAdvising, "at the full size");
      shown.launches = add_estimates(exercise, kind, request, steps, sheet).launches;
    }
  }
  if (!request.report.empty())
    write_file(request.report, to_page(request.source.filename().string(), shown));
}

void examine_any(const Task& task, MarkSheet& sheet) {
  if (task.wants_picture()) require_image_path(task.request.picture_out);
  if constexpr (kSimulated) {
    if (task.exercise.where == kCpu) return examine_cpu_answer(task, sheet, transpose_picture);
  }
  examine_kernels(task, sheet);
}

}  // namespace
}  // namespace course

int main(int argc, char** argv) { return course::run_examiner(argc, argv, course::examine_any); }
