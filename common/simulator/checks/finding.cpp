#include "common/simulator/checks/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// Each note, followed by the calls that led to it. A call is named once.
std::vector<Note> with_callers(const std::vector<Note>& notes) {
  constexpr std::size_t kMostCallers = 3;
  std::vector<Note> all;
  for (const Note& note : notes) {
    all.push_back(note);
    for (std::size_t i = 0; i < std::min(note.called_from.size(), kMostCallers); ++i) {
      const SourceLine& caller = note.called_from[i];
      if (std::ranges::count(all, caller, &Note::where) == 0)
        all.push_back({caller, "  in a call from here"});
    }
  }
  return all;
}

}  // namespace

std::string describe(const std::vector<Note>& notes) {
  const std::vector<Note> all = with_callers(notes);
  std::size_t width = 0;
  for (const Note& note : all) width = std::max(width, clickable(note.where).size());
  std::string text;
  for (const Note& note : all)
    text += fmt::format("  {:{}}  {}\n", clickable(note.where), width, note.text);
  return text;
}

std::string describe(const Finding& finding, std::string_view subject) {
  if (subject.empty()) subject = finding.kernel;
  if (subject.empty()) subject = "host code";
  std::string text =
      fmt::format("{}: {}{}", subject, finding.is_error() ? "" : "warning: ", finding.title);
  if (finding.count > 1) text += fmt::format(" ({} times)", with_commas(finding.count));
  return fmt::format("{}\n{}{}\n", text, describe(finding.notes),
                     wrap("  Hint: " + finding.hint, "        "));
}

}  // namespace course::sim
