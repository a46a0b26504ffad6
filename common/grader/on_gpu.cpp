// This file examines an answer on a real GPU, after the simulator has found it right and safe. It
// checks the results again, and measures the time of the answer and of the worked answers.

#include <future>
#include <list>

#include "common/device/device.hpp"
#include "common/grader/cases.hpp"
#include "common/grader/kernels.hpp"
#include "common/grader/picture.hpp"
#include "common/grader/timing.hpp"

namespace course {
namespace {

struct WorkedFile {
  WorkedFile(const Task& task, const std::filesystem::path& file)
      : name(name_of_file(file)), plugin(task.exercise, task.kind, file) {}

  std::string name;
  Plugin plugin;
};

bool builds_for_this_gpu(const Plugin& plugin) try {
  plugin.build();
  return true;
} catch (const BuildError& error) {
  if (error.cause != BuildError::Cause::kNeedsOtherGpu) throw;
  return false;
}

// build_beside_worked() builds the answer, while another thread builds the worked files. It returns
// the worked files that this GPU can run.
std::list<WorkedFile> build_beside_worked(const Task& task, const Plugin& answer) {
  std::list<WorkedFile> worked;
  for (const std::filesystem::path& file : task.exercise.timed_beside())
    worked.emplace_back(task, file);
  std::future<void> building = std::async(std::launch::async, [&] {
    worked.remove_if([](const WorkedFile& each) { return !builds_for_this_gpu(each.plugin); });
  });
  answer.build();
  building.get();
  return worked;
}

void time_with_worked(const Task& task, Examination& examination,
                      const std::list<WorkedFile>& worked) {
  std::vector<Step> steps;
  for (const WorkedFile& file : worked) {
    for (Step& step : file.plugin.load()) {
      step.name = file.name;
      steps.push_back(std::move(step));
    }
  }
  if (task.exercise.is_challenge()) {
    time_on_ladder(task, examination, steps);
  } else {
    time_beside(task, examination, steps);
  }
}

}  // namespace

void examine_kernels(const Task& task) {
  Results& results = task.state.results;
  results.device = require_device();
  const Step needing{.name = task.exercise.name, .needs = task.kind.needs};
  if (const Requirement* need = needing.unmet_need()) {
    results.unmet_need = need->otherwise;
    return;
  }

  const Plugin answer(task.exercise, task.kind, task.request.source);
  const std::list<WorkedFile> worked = build_beside_worked(task, answer);
  Examination examination(task, load_answer(answer, task.state));
  if (!task.request.only_case.empty()) return check_only_case(task, examination);
  examination.check_small_sizes();
  if (results.has_no_fault()) time_with_worked(task, examination, worked);
  run_on_picture(task, examination.steps().back());
}

}  // namespace course
