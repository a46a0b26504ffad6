#include "common/grader/handover.hpp"

#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {

namespace fs = std::filesystem;

Handover::Handover(const Request& request, const fs::path& scratch)
    : outer_(request), inner_(request) {
  if (!request.picture_in.empty() && !request.picture_out.empty())
    require_writable(request.picture_out);
  for (const auto input : {&Request::description, &Request::source, &Request::picture_in}) {
    if (!(outer_.*input).empty()) inner_.*input = fs::absolute(outer_.*input);
  }
  require_folder(scratch / "outputs");
  for (const auto output : {&Request::picture_out, &Request::report}) {
    if (!(outer_.*output).empty())
      inner_.*output = scratch / "outputs" / (outer_.*output).filename();
  }
}

void Handover::collect_outputs(const std::string& picture_suffix) const {
  const auto collect = [](const fs::path& from, const fs::path& to) {
    if (fs::is_regular_file(from)) write_file(to, read_file(from));
  };
  collect(inner_.picture_out, outer_.final_picture(picture_suffix));
  collect(inner_.report, outer_.report);
}

std::string Handover::with_real_paths(std::string text) const {
  for (const auto picture : {&Request::picture_in, &Request::picture_out}) {
    if (!(outer_.*picture).empty())
      text = replace_all(text, (inner_.*picture).string(), (outer_.*picture).string());
  }
  return text;
}

}  // namespace course
