#pragma once

// This file builds an answer as a shared library, called a plugin, and loads the answer's functions
// from it.

#include <filesystem>
#include <functional>
#include <set>
#include <stdexcept>
#include <vector>

#include "common/grader/exercise.hpp"
#include "common/grader/kind.hpp"
#include "common/support/process.hpp"
#include "common/support/temporary.hpp"

namespace course {

// This error means that an answer could not be built. Its message is for the learner, and is
// usually the compiler's output.
class BuildError : public std::runtime_error {
 public:
  enum class Cause {
    kUnknown,        // The compiler names no line of the answer, so the machine may be to blame.
    kAnswersLine,    // The compiler names a line of the answer.
    kBorrowedWork,   // The answer compiles, but includes what it may not.
    kNeedsOtherGpu,  // The answer has instructions that this GPU lacks.
  };

  explicit BuildError(const std::string& message, Cause cause = Cause::kUnknown)
      : std::runtime_error(message), cause(cause) {}

  Cause cause;
};

// load_kind() returns the exercise's kind. An instructor's own kind is first compiled, in `folder`.
// It throws InputError.
Kind load_kind(const Exercise& exercise, const std::filesystem::path& folder);

// On the simulator, kUnchecked leaves out what the checks for bugs need. It is for a file that is
// only estimated.
enum class Build { kUsual, kUnchecked };

// A Compiler makes a shared library from a source file. The folder of these two files has a link
// named `beside`, which leads to the answer's folder. The compiler also writes a dependency file in
// make's format, for headers(). That file's path is the library's path plus ".d".
using Compiler = std::function<Finished(const std::filesystem::path& source,
                                        const std::filesystem::path& library)>;

// A Plugin is one answer, built by itself as a shared library.
class Plugin {
 public:
  Plugin(const Exercise& exercise, const Kind& kind, std::filesystem::path source);

  // The functions that build or load throw BuildError.

  // build() builds an answer with kernels. It returns the compiler's warnings.
  std::string build(Build how = Build::kUsual) const;
  std::string build_with(const Compiler& compile) const;
  std::vector<Step> load() const;  // load() returns one step for each function of the exercise.
  // load_copy() does the same with a new copy of the library, which has its own static variables.
  std::vector<Step> load_copy() const;
  // entry() returns the address of a pointer to the part's function.
  void* entry(const Exercise::Part& part) const;

  // headers() returns the canonical path of every header that the build has read.
  std::set<std::filesystem::path> headers() const;

 private:
  std::vector<Step> load_from(const std::filesystem::path& library) const;
  // entry_points() returns the code that is appended to the answer. It exports a pointer to each
  // function.
  std::string entry_points() const;

  const Exercise& exercise_;
  const Kind& kind_;
  std::filesystem::path source_;
  TemporaryFolder folder_;
  std::filesystem::path library_ = folder_ / "answer.so";
};

}  // namespace course
