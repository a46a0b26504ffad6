// This file joins the outcomes of --show from all launches into one text, and explains each --show
// that showed nothing.

#include "common/simulator/report/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/simulator/report/inspection_request.hpp"
#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

using Outcomes = std::vector<const Shown*>;

Outcomes outcomes_of(std::size_t show, Shown::Kind kind, const std::vector<Shown>& shown) {
  Outcomes outcomes;
  for (const Shown& one : shown) {
    if (one.show == show && one.kind == kind) outcomes.push_back(&one);
  }
  return outcomes;
}

std::string as_paragraph(const std::string& text) { return '\n' + wrap(text, "  ") + '\n'; }

// A kernel in a loop gives the same outcome many times, so each kernel gets one paragraph.
std::string summarise_left_out(const std::string& option, const Outcomes& left_out) {
  std::map<std::string, Outcomes> by_kernel;
  for (const Shown* one : left_out) by_kernel[one->kernel].push_back(one);
  std::string text;
  for (const auto& [kernel, launches] : by_kernel) {
    text += as_paragraph(
        fmt::format("{} leaves out {} more launch{} of {}. --launch {} shows the next.", option,
                    with_commas(launches.size()), launches.size() == 1 ? "" : "es", kernel,
                    launches.front()->launch));
  }
  return text;
}

std::string no_such_line(const InspectionOptions& options, const ShowRequest& show) {
  const std::string line =
      show.where.file.empty() ? fmt::format("line {}", show.where.line) : to_string(show.where);
  if (!options.launch.empty()) {
    return fmt::format(
        "there is no launch {} that runs a function that has {} in it; leave out --launch to see "
        "which launches do",
        options.launch, line);
  }
  return fmt::format(
      "no launch runs a function that has {} in it. The line must be in a kernel or a __device__ "
      "function, and not in host code such as main. {}",
      line,
      show.where.file.empty() ? "For a line of another file, write FILE:LINE:NAME"
                              : "Check the file's name too");
}

}  // namespace

void require_valid(const InspectionOptions& options) {
  const InspectionRequest request = read_request(options);
  if ((request.block || request.launch) && !options.is_wanted())
    throw InputError("--block and --launch choose what --show or --report shows; add one of those");
}

ShownText describe_shown(const InspectionOptions& options, const std::vector<Shown>& shown) {
  using Kind = Shown::Kind;
  const InspectionRequest request = read_request(options);
  ShownText result;
  for (const Shown& one : shown) {
    const bool has_text = one.kind == Kind::kTable || one.kind == Kind::kNotReached;
    if (has_text && one.show != kForPlayback) result.tables += '\n' + one.text;
  }
  for (std::size_t show = 0; show < request.shows.size(); ++show) {
    const std::string option = "--show " + options.shows[show];
    const Outcomes refused = outcomes_of(show, Kind::kRefused, shown);
    const bool has_run = !outcomes_of(show, Kind::kTable, shown).empty() ||
                         !outcomes_of(show, Kind::kNotReached, shown).empty();
    if (!has_run) {
      result.errors.push_back(
          option + ": " +
          (refused.empty() ? no_such_line(options, request.shows[show]) : refused.front()->text));
    } else if (!refused.empty()) {
      result.tables += as_paragraph(fmt::format("{} shows nothing of launch {}: {}.", option,
                                                refused.front()->launch, refused.front()->text));
    }
    result.tables += summarise_left_out(option, outcomes_of(show, Kind::kLeftOut, shown));
  }

  const bool has_chosen = options.records_playback && (request.block || request.launch);
  if (has_chosen && outcomes_of(kForPlayback, Kind::kTable, shown).empty()) {
    const Outcomes refused = outcomes_of(kForPlayback, Kind::kRefused, shown);
    result.errors.push_back(
        "the page has no playback: " +
        (refused.empty() ? "no such launch runs code of yours" : refused.front()->text));
  }
  return result;
}

}  // namespace course::sim
