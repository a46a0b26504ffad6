// This file turns a Verdict into text for the user.

#include "common/harness/verdict.hpp"

#include "common/support/text.hpp"

namespace course {

std::string describe(const Verdict& verdict, const std::string& indent) {
  if (verdict.correct()) return {};
  std::string text;
  const auto add = [&](const std::string& remark) {
    for (const std::string& line : split(remark, '\n')) text += indent + line + '\n';
  };
  add(verdict.complaint);
  for (const std::string& detail : verdict.details) add(detail);
  for (const std::string& cause : verdict.likely_causes) add(cause);
  return text;
}

}  // namespace course
