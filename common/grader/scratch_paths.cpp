// This file gives the examiner paths that work in its scratch folder, and copies its outputs back.

#include "common/grader/scratch_paths.hpp"

#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {

namespace fs = std::filesystem;

ScratchPaths::ScratchPaths(const Request& request, const fs::path& scratch)
    : users_(request), examiners_(request) {
  if (!request.picture_in.empty() && !request.picture_out.empty())
    require_writable(request.picture_out);
  for (const auto input : {&Request::description, &Request::source, &Request::picture_in}) {
    if (!(users_.*input).empty()) examiners_.*input = fs::absolute(users_.*input);
  }
  require_folder(scratch / "outputs");
  for (const auto output : {&Request::picture_out, &Request::report}) {
    if (!(users_.*output).empty())
      examiners_.*output = scratch / "outputs" / (users_.*output).filename();
  }
}

void ScratchPaths::collect_outputs(const std::string& picture_suffix) const {
  const auto collect = [](const fs::path& from, const fs::path& to) {
    if (fs::is_regular_file(from)) write_file(to, read_file(from));
  };
  collect(examiners_.picture_out, users_.final_picture(picture_suffix));
  collect(examiners_.report, users_.report);
}

std::string ScratchPaths::with_real_paths(std::string text) const {
  for (const auto picture : {&Request::picture_in, &Request::picture_out}) {
    if (!(users_.*picture).empty())
      text = replace_all(text, (examiners_.*picture).string(), (users_.*picture).string());
  }
  return text;
}

}  // namespace course
