#pragma once

// The examiner works in a scratch folder, and can write nowhere else. So it is given absolute paths
// for what it reads, and paths in that folder for what it writes. The grader then copies those out.

#include <filesystem>
#include <string>

#include "common/grader/request.hpp"

namespace course {

class Handover {
 public:
  Handover(const Request& request, const std::filesystem::path& scratch);

  const Request& for_examiner() const { return inner_; }
  void collect_outputs(const std::string& picture_suffix) const;  // Throws InputError.
  std::string with_real_paths(std::string text) const;            // As the user gave them.

 private:
  Request outer_, inner_;
};

}  // namespace course
