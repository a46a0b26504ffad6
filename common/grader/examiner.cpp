// course-examiner FOLDER, as the grader starts it.
//
// It builds the file that the folder's request names, runs it, and leaves a mark sheet. In the sim
// build it gives the grade. In the gpu build it confirms that on the GPU, and adds a time.

#include <sys/prctl.h>

#include <algorithm>
#include <future>
#include <list>

#include "common/device/device.hpp"
#include "common/files/picture/image.hpp"
#include "common/grader/estimates.hpp"
#include "common/grader/examination.hpp"
#include "common/grader/grade.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/plugin.hpp"
#include "common/grader/sanitizer.hpp"
#include "common/simulator/compiler/nvcc.hpp"
#include "common/simulator/report/page.hpp"
#include "common/simulator/tool/obstacles.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

constexpr int kSecondsToLoad = 10;
constexpr std::uint64_t kMostPrinted = 4 << 20, kLargestFile = 1 << 29;

// Text in the wrong encoding is the learner's to mend. A file that cannot be read is not.
void require_text(const std::filesystem::path& source) {
  read_file(source);
  try {
    read_text(source);
  } catch (const InputError& error) {
    throw BuildError(error.what());
  }
}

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

void examine(const std::filesystem::path& folder, MarkSheet& sheet) {
  const Request request = Request::load(folder);
  if (request.sanitized) unsetenv("LD_PRELOAD");  // It is not for the compiler.
  const Exercise exercise = read_exercise(request.description);
  const Kind kind = load_kind(exercise, folder);
  if (!request.picture_in.empty() && !kind.on_picture) {
    throw InputError("this exercise does not transpose; give --picture to one that does");
  }
  const bool with_picture =
      !request.picture_out.empty() && (!request.picture_in.empty() || kind.moves_pixels);
  if (with_picture) require_image_path(request.picture_out);
  require_device();
  for (const Requirement& need : kind.needs) {
    if (!need.is_met())
      return sheet.add({Topic::kGpu, Mark::kAdvice, "not tried, because " + need.otherwise});
  }
  full_size(kind, exercise.where, request);  // So that a bad one is refused at once.
  require_text(request.source);
  limit_file_size(kLargestFile);

  const bool timed = !request.sanitized && (exercise.where == kCpu || !kSimulated);
  const Plugin mine(exercise, kind, request.source);
  std::list<Plugin> worked;
  for (const auto& file :
       exercise.is_challenge() ? exercise.worked_steps : std::vector{exercise.solution}) {
    if (timed) worked.emplace_back(exercise, kind, file);
  }
  std::future<void> building = std::async(std::launch::async, [&] {
    for (const Plugin& plugin : worked) plugin.build();
  });
  sim::Opinion nvcc;
  if (kSimulated && exercise.where != kCpu) {
    nvcc = build_and_ask_nvcc(mine, request.source, sheet);
  } else if (const std::string warnings =
                 mine.build(request.sanitized ? Build::kSanitized : Build::kUsual);
             kSimulated && !trim(warnings).empty()) {
    sheet.add({Topic::kBuilds, Mark::kYes, "with warnings", warnings});
  }
  building.get();
  if (!sheet.passed()) return;

  sim::Listing listing = read_listing(nvcc, sim::Detail::kPtx);

  sheet.enter(MarkSheet::State::kBusy, "while it was being loaded");
  limit_file_size(kMostPrinted);
  std::vector<Step> steps;
  {
    const RunLimits limits(kSecondsToLoad);
    steps = mine.load();
  }
  if constexpr (kSimulated) {
    if (request.sanitized) {
      for (Step& step : steps) step = under_sanitizer(step, kind, request.source, sheet);
      return Examination(exercise, kind, steps, request, listing, sheet).run_for_the_sanitizer();
    }
  }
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
  std::optional<Plugin> traced;
  if (is_sound && kSimulated) {
    if (exercise.where == kCpu && std::ranges::any_of(exercise.parts, [](const auto& part) {
          return !part.budgets.empty();
        })) {
      traced.emplace(exercise, kind, request.source);
      traced->build(Build::kTraced);
      steps = traced->load();
    }
    listing = disassembled.get();
    if (!listing.kernels.empty() &&
        listing.kernels.front().sass->empty()) {  // It may be very long.
      limit_file_size(kLargestFile);
      listing = read_listing(nvcc, sim::Detail::kSass);
      limit_file_size(kMostPrinted);
    }
    examination.check_budgets(steps);
  }
  if (sheet.passed() && timed) {
    std::vector<Step> others;
    for (const Plugin& plugin : worked)
      std::ranges::move(plugin.load(), std::back_inserter(others));
    for (std::size_t i = 0; exercise.is_challenge() && i < others.size(); ++i)
      others[i].name = name_of_file(exercise.worked_steps[i]);
    exercise.is_challenge() ? examination.time_ladder(others) : examination.time_beside(others);
  }
  limit_file_size(request.picture_in.empty() ? kLargestFile : UINT64_MAX);
  if (sheet.passed() && with_picture)
    examination.transpose_picture(request.picture_in, request.picture_out);
  if (!kSimulated || exercise.where == kCpu) return;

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

}  // namespace
}  // namespace course

int main(int argc, char** argv) {
  using namespace course;
  return report_errors([&] {
    if (argc != 2) throw InputError("this is a part of the grader; use ./course check");
    setenv("TMPDIR", argv[1], 1);      // The grader clears that up, however this process ends.
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // And it ends with the grader.
    MarkSheet sheet(argv[1]);
    try {
      examine(argv[1], sheet);
    } catch (const BuildError& error) {
      sheet.add({Topic::kBuilds, Mark::kNo, kSimulated ? "it does not compile" : "nvcc refuses it",
                 error.what()});
    } catch (const InputError& error) {
      sheet.enter(MarkSheet::State::kRefused, error.what());
      return kBadInput;
    }
    sheet.enter(MarkSheet::State::kFinished);
    return kSuccess;
  });
}
