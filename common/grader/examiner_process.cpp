// This file starts up an examiner, confines it to its scratch folder, and turns its errors into
// results.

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
#include "common/grader/case_list.hpp"
#include "common/grader/cases.hpp"
#include "common/grader/confinement.hpp"
#include "common/grader/encoding.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/own_work.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/process.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// A source file in the wrong encoding fails the answer, so it gives a BuildError. A file that
// cannot be read is not the learner's fault, so it gives an InputError.
void require_text(const std::filesystem::path& source) {
  read_file(source);
  try {
    read_text(source);
  } catch (const InputError& error) {
    throw BuildError(error.what());
  }
}

// writable_paths() returns the paths that the examiner may write: the scratch folder, the build's
// cache of estimates, and the files that a GPU's driver needs.
std::vector<fs::path> writable_paths(const fs::path& scratch) {
  const fs::path cache = own_folder().parent_path() / "cache";
  std::error_code read_only;
  fs::create_directory(cache, read_only);
  std::vector<fs::path> paths = {scratch, cache, "/dev/null"};
  if constexpr (!kSimulated) {
    // The first path is the GPU under WSL2. The driver names its threads through the second.
    paths.insert(paths.end(), {"/dev/dxg", "/proc/self/task"});
    for (const fs::path& device : fs::directory_iterator("/dev")) {
      if (device.filename().string().starts_with("nvidia")) paths.push_back(device);
    }
  }
  return paths;
}

// When clang++'s OpenMP starts, it creates a file in /dev/shm, and aborts if it cannot. So OpenMP
// is started here, before the process is confined. This call starts no thread. The file is removed
// at once, because a confined process could not remove it.
void start_openmp() {
#ifdef _OPENMP
  omp_get_max_threads();
  shm_unlink(fmt::format("/__KMP_REGISTERED_LIB_{}_{}", getpid(), getuid()).c_str());
#endif
}

// enter_scratch_folder() makes the scratch folder the working folder, and confines the process.
// Threads that already exist are not confined, so none of them may run the answer.
void enter_scratch_folder(const fs::path& scratch, const Request& request) {
  // The grader removes that folder, however this process ends.
  setenv("TMPDIR", scratch.c_str(), 1);
  // If g++ is really ccache, it would write outside the scratch folder.
  setenv("CCACHE_DISABLE", "1", 1);
  // The compiler must not load the sanitizer's library.
  if (request.sanitized) unsetenv("LD_PRELOAD");
  setenv(sim::kCalledFrom, fs::current_path().c_str(), 1);
  require_folder(scratch / "work");
  fs::current_path(scratch / "work");
  pin_process_group();
  if (request.confined && can_confine()) confine_writes_to(writable_paths(scratch));
}

void prepare_and_examine(const fs::path& scratch, void (*examine)(const Task&),
                         StateWriter& state) {
  const auto request = decode<Request>(read_file(scratch / "request"));
  // A GPU's driver starts first, while it may still load its modules and make its device files.
  require_device();
  start_openmp();
  enter_scratch_folder(scratch, request);
  const Exercise exercise = read_exercise(request.description);
  const Kind kind = load_kind(exercise, scratch);
  if (!request.picture_in.empty() && !kind.on_picture)
    throw InputError("this exercise takes no picture; give --picture to one that does");
  requested_size(kind, exercise.where, request);  // A bad --size is refused at once.
  if (!request.only_case.empty()) require_case(exercise, kind, request.only_case);
  require_text(request.source);
  limit_file_size(kLargestFile);
  sim::Report page_report;
  examine({request, exercise, kind, state, page_report});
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

// watch_for_lack_of_memory() makes an uncaught std::bad_alloc raise kOutOfMemory. So the grader
// sees the same signal wherever memory runs out.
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
                                    StateWriter& state, Activity activity = Activity::kLoading) {
  constexpr int kSecondsToLoad = 10;
  state.begin(activity);
  const RunLimits limits(kSecondsToLoad);
  return load();
}

}  // namespace

int run_examiner(int argc, char** argv, void (*examine)(const Task&)) {
  return report_errors([&]() -> int {
    if (argc != 2) throw InputError("this is a part of the grader; use ./course check");
    watch_for_lack_of_memory();
    StateWriter state(argv[1]);
    try {
      prepare_and_examine(argv[1], examine, state);
    } catch (const BuildError& error) {
      note_failure_to_build(error, state.results);
    } catch (const InputError& error) {
      state.refusal = error.what();
      state.begin(Activity::kRefused);
      return kBadInput;
    } catch (const std::bad_alloc&) {
      end_for_lack_of_memory();
    } catch (const CudaError& error) {
      if (error.code == cudaErrorMemoryAllocation) end_for_lack_of_memory();
      throw;
    }
    state.begin(Activity::kFinished);
    std::fflush(stdout);
    // _Exit skips the answer's static destructors, which would run with no time limit.
    std::_Exit(kSuccess);
  });
}

void accept_build(const Task& task, const Plugin& answer, const std::string& warnings) {
  if (const auto complaint =
          find_borrowed_work(task.exercise, task.request.source, answer.headers()))
    throw BuildError(*complaint, BuildError::Cause::kBorrowedWork);
  task.state.results.build = BuildResult{.succeeded = true, .messages = warnings};
}

std::vector<Step> load_answer(const Plugin& answer, StateWriter& state) {
  limit_file_size(kMostPrinted);
  return load_under_limits([&] { return answer.load(); }, state);
}

std::vector<Step> load_fresh_copy(const Plugin& answer, StateWriter& state) {
  const AllowLargeFiles large_files;
  return load_under_limits([&] { return answer.load_copy(); }, state);
}

std::vector<Step> load_to_inspect(const Plugin& answer, StateWriter& state) {
  const AllowLargeFiles large_files;
  return load_under_limits([&] { return answer.load_copy(); }, state, Activity::kInspecting);
}

}  // namespace course
