#pragma once

// This file translates a request's paths for the examiner. The examiner works in a scratch folder,
// and cannot write the user's files. So it gets absolute paths for its inputs, and paths inside the
// scratch folder for its outputs. Afterwards, the grader copies the outputs to where the user wants
// them.

#include <filesystem>
#include <string>

#include "common/grader/request.hpp"

namespace course {

class ScratchPaths {
 public:
  ScratchPaths(const Request& request, const std::filesystem::path& scratch);

  const Request& for_examiner() const { return examiners_; }
  // collect_outputs() copies the picture and the web page out of the scratch folder. It throws
  // InputError.
  void collect_outputs(const std::string& picture_suffix) const;
  // with_real_paths() replaces the examiner's paths of pictures in a message by the paths that the
  // user gave.
  std::string with_real_paths(std::string text) const;

 private:
  // The first request has the user's paths, and the second has the examiner's.
  Request users_, examiners_;
};

}  // namespace course
