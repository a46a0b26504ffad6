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
#include "common/simulator/compiler/nvcc.hpp"
#include "common/simulator/report/page.hpp"
#include "common/simulator/tool/obstacles.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// nvcc's word on what CUDA is comes first, unless the simulator cannot run the file anyway.
sim::Opinion build_and_ask_nvcc(const Plugin& answer, const std::filesystem::path& source,
                                MarkSheet& sheet) {
  if constexpr (kSimulated) {
    std::future<std::string> building =
        std::async(std::launch::async, [&] { return answer.build(); });
    sim::Opinion nvcc = sim::ask_nvcc(as_source(source));
    try {
      building.get();
    } catch (const BuildError& error) {
      throw BuildError(sim::why_it_does_not_build(error.what(), nvcc));
    }
    if (nvcc.validity == sim::Opinion::kNotChecked) {
      sheet.add({Topic::kBuilds, Mark::kAdvice,
                 "validity was not checked, because " + nvcc.messages,
                 "./course nvcc installs it.\n"});
    } else if (nvcc.validity == sim::Opinion::kInvalid) {
      sheet.add({Topic::kBuilds, Mark::kNo, "nvcc refuses it", nvcc.messages});
    } else {
      sheet.add({Topic::kBuilds, Mark::kYes,
                 nvcc.messages.empty() ? "nvcc accepts it" : "nvcc accepts it, with warnings",
                 nvcc.messages});
    }
    return nvcc;
  }
  return {};
}

sim::Listing read_listing(const sim::Opinion& nvcc, sim::Detail detail) {
  if constexpr (kSimulated) return sim::parse_listing(nvcc.listing(detail));
  return {};
}

// The grade is for an H100, whichever GPU the estimate is for.
[[maybe_unused]] sim::Listing listing_for_estimate(const Request& request,
                                                   const sim::Listing& graded) {
  if constexpr (kSimulated) {
    const sim::Gpu& gpu = sim::gpu_named(request.gpu);
    if (gpu.architecture != graded.architecture)
      return read_listing(sim::ask_nvcc(as_source(request.source), gpu), sim::Detail::kSass);
  }
  return graded;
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
  sim::Opinion nvcc;
  if constexpr (kSimulated) {
    nvcc = build_and_ask_nvcc(mine, request.source, sheet);
  } else {
    mine.build();
  }
  building.get();
  if (!sheet.passed()) return;

  sim::Listing listing = read_listing(nvcc, sim::Detail::kPtx);

  const std::vector<Step> steps = load_answer(mine, sheet);
  Examination examination(exercise, kind, steps, request, listing, sheet);
  // Only the budgets need the machine code, so it is disassembled during the other trials.
  std::future<sim::Listing> disassembled;
  examination.when_promising = [&] {
    disassembled = std::async(std::launch::async, read_listing, nvcc, sim::Detail::kSass);
  };
  examination.check_ragged_shapes();
  if (kSimulated && exercise.is_challenge() && sheet.passed())
    examination.check_kernels_for_large_sizes();
  const bool is_sound = sheet.passed();
  if (is_sound && kSimulated) {
    listing = disassembled.get();
    if (!listing.kernels.empty() &&
        listing.kernels.front().sass->empty()) {  // It may be very long.
      limit_file_size(kLargestFile);
      listing = read_listing(nvcc, sim::Detail::kSass);
      limit_file_size(kMostPrinted);
    }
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
      shown.launches = add_estimates(exercise, kind, request, steps,
                                     listing_for_estimate(request, listing), sheet)
                           .launches;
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
