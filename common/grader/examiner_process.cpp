#include "common/grader/examiner_process.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "common/device/check.hpp"
#include "common/device/device.hpp"
#include "common/grader/cases.hpp"
#include "common/grader/confinement.hpp"
#include "common/grader/encoding.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/own_work.hpp"
#include "common/grader/trials.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/process.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// Text in the wrong encoding is the learner's to mend. A file that cannot be read is not.
void require_text(const std::filesystem::path& source) {
  read_file(source);
  try {
    read_text(source);
  } catch (const InputError& error) {
    throw BuildError(error.what());
  }
}

// Besides the scratch folder, these are the build's cache of estimates, and what a GPU's driver
// needs.
std::vector<fs::path> writable_paths(const fs::path& scratch) {
  const fs::path cache = own_folder().parent_path() / "cache";
  std::error_code read_only;
  fs::create_directory(cache, read_only);
  std::vector<fs::path> paths = {scratch, cache, "/dev/null"};
  if constexpr (!kSimulated) {
    paths.insert(paths.end(), {"/dev/dxg", "/proc/self/task"});  // WSL2's GPU, and threads' names.
    for (const fs::path& device : fs::directory_iterator("/dev")) {
      if (device.filename().string().starts_with("nvidia")) paths.push_back(device);
    }
  }
  return paths;
}

// When clang++'s OpenMP starts, it registers itself in /dev/shm, and aborts if it cannot. So it is
// started here, which makes no thread yet. Its file is removed now, since later that is not
// allowed.
void start_openmp() {
#ifdef _OPENMP
  omp_get_max_threads();
  shm_unlink(fmt::format("/__KMP_REGISTERED_LIB_{}_{}", getpid(), getuid()).c_str());
#endif
}

// Threads that have been started already stay free, so none of those may run the answer.
void move_into(const fs::path& scratch, const Request& request) {
  setenv("TMPDIR", scratch.c_str(), 1);  // The grader clears that up, however this process ends.
  setenv("CCACHE_DISABLE", "1", 1);      // Where g++ is really ccache, it would write elsewhere.
  if (request.sanitized) unsetenv("LD_PRELOAD");  // It is not for the compiler.
  setenv(sim::kCalledFrom, fs::current_path().c_str(), 1);
  require_folder(scratch / "work");
  fs::current_path(scratch / "work");
  pin_process_group();
  if (request.confined && can_confine()) confine_writes_to(writable_paths(scratch));
}

void prepare_and_examine(const fs::path& scratch, void (*examine)(const Task&),
                         SheetWriter& sheet) {
  const auto request = decode<Request>(read_file(scratch / "request"));
  // A GPU's driver starts first, while it may still load its modules and make its device files.
  require_device();
  start_openmp();
  move_into(scratch, request);
  const Exercise exercise = read_exercise(request.description);
  const Kind kind = load_kind(exercise, scratch);
  if (!request.picture_in.empty() && !kind.on_picture)
    throw InputError("this exercise takes no picture; give --picture to one that does");
  requested_size(kind, exercise.where, request);  // So that a bad one is refused at once.
  if (!request.only_case.empty()) require_case(exercise, kind, request.only_case);
  require_text(request.source);
  limit_file_size(kLargestFile);
  sim::Report shown;
  examine({request, exercise, kind, sheet, shown});
}

void note_failure_to_build(const BuildError& error, Results& results) {
  using Cause = BuildError::Cause;
  if (error.cause == Cause::kNeedsOtherGpu) {
    results.unmet_need = "it needs an H100 or H200";
  } else {
    results.build = BuildResult{.messages = error.what(),
                                .is_answers_fault = error.cause != Cause::kUnknown,
                                .is_forbidden = error.cause == Cause::kBorrowedWork};
  }
}

// Wherever memory runs out, the grader learns it from one signal.
void watch_for_lack_of_memory() {
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::bad_alloc&) {
      end_for_lack_of_memory();
    } catch (...) {
      usual();
    }
    usual();
  });
}

std::vector<Step> load_under_limits(const std::function<std::vector<Step>()>& load,
                                    SheetWriter& sheet, Activity activity = Activity::kLoading) {
  constexpr int kSecondsToLoad = 10;
  sheet.begin(activity);
  const RunLimits limits(kSecondsToLoad);
  return load();
}

}  // namespace

int run_examiner(int argc, char** argv, void (*examine)(const Task&)) {
  return report_errors([&]() -> int {
    if (argc != 2) throw InputError("this is a part of the grader; use ./course check");
    watch_for_lack_of_memory();
    SheetWriter sheet(argv[1]);
    try {
      prepare_and_examine(argv[1], examine, sheet);
    } catch (const BuildError& error) {
      note_failure_to_build(error, sheet.results);
    } catch (const InputError& error) {
      sheet.refusal = error.what();
      sheet.begin(Activity::kRefused);
      return kBadInput;
    } catch (const std::bad_alloc&) {
      end_for_lack_of_memory();
    } catch (const CudaError& error) {
      if (error.code == cudaErrorMemoryAllocation) end_for_lack_of_memory();
      throw;
    }
    sheet.begin(Activity::kFinished);
    std::fflush(stdout);
    std::_Exit(kSuccess);  // The answer's static destructors would run under no limit of time.
  });
}

void accept_build(const Task& task, const Plugin& answer, const std::string& warnings) {
  if (const auto complaint =
          find_borrowed_work(task.exercise, task.request.source, answer.headers()))
    throw BuildError(*complaint, BuildError::Cause::kBorrowedWork);
  task.sheet.results.build = BuildResult{.succeeded = true, .messages = warnings};
}

std::vector<Step> load_answer(const Plugin& answer, SheetWriter& sheet) {
  limit_file_size(kMostPrinted);
  return load_under_limits([&] { return answer.load(); }, sheet);
}

std::vector<Step> load_afresh(const Plugin& answer, SheetWriter& sheet) {
  const RoomForFiles room;
  return load_under_limits([&] { return answer.load_copy(); }, sheet);
}

std::vector<Step> load_to_inspect(const Plugin& answer, SheetWriter& sheet) {
  const RoomForFiles room;
  return load_under_limits([&] { return answer.load_copy(); }, sheet, Activity::kInspecting);
}

}  // namespace course
