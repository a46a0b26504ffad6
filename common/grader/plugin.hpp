#pragma once

#include <filesystem>
#include <stdexcept>
#include <vector>

#include "common/grader/exercise.hpp"
#include "common/grader/kind.hpp"
#include "common/simulator/compiler/nvcc.hpp"
#include "common/support/temporary.hpp"

namespace course {

// The message is for the learner: mostly, what the compiler said.
class BuildError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

sim::Source as_source(const std::filesystem::path& answer);  // With the folders of its headers.

// An instructor's own is first compiled, in `folder`. Throws InputError.
Kind load_kind(const Exercise& exercise, const std::filesystem::path& folder);

// kUsual traces kernels on the simulator, and makes CPU code fast. kSanitized is for CPU code.
enum class Build { kUsual, kSanitized, kTraced, kUntraced };

// One answer, built alone as a library.
class Plugin {
 public:
  Plugin(const Exercise& exercise, const Kind& kind, std::filesystem::path source);

  // All throw BuildError.
  std::string build(Build how = Build::kUsual) const;  // Gives the warnings.
  std::vector<Step> load() const;                      // A step for each part of the exercise.
  void* entry(const Exercise::Part& part) const;       // The address of a pointer to its function.

 private:
  const Exercise& exercise_;
  const Kind& kind_;
  std::filesystem::path source_;
  TemporaryFolder folder_;
  std::filesystem::path library_ = folder_ / "answer.so";
};

}  // namespace course
