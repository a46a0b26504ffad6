// This file writes the HTML of the report's page: the findings, and each launch's estimate and
// annotated source.

#include "common/simulator/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "common/simulator/compiler/sources.hpp"
#include "common/simulator/report/drawing.hpp"
#include "common/simulator/report/estimate_text.hpp"
#include "common/simulator/report/playback_view.hpp"
#include "common/simulator/report/program_text.hpp"
#include "common/simulator/report/roofline.hpp"
#include "common/simulator/report/text.hpp"
#include "common/support/markup.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --faint: #59636e; --card: #f3f5f8; --bar: #2f6fde; --bad: #c4221c; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1419; --ink: #e6edf3; --faint: #9aa5b1; --card: #1b222b; --bar: #5b93f5; --bad: #ff7b72; }
}
body { background: var(--page); color: var(--ink); font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h2 { margin-top: 3rem; border-bottom: 1px solid var(--faint); }
pre, .source { font: 13px/1.6 ui-monospace, monospace; background: var(--card); border-radius: 6px; }
pre { padding: .6rem; overflow-x: auto; }
svg { display: block; max-width: 100%; height: auto; margin: .5rem 0; }
th { text-align: left; color: var(--faint); font-weight: normal; }
th, td { padding-right: 1rem; white-space: nowrap; }
small, .number { color: var(--faint); }
.table { overflow-x: auto; }
.time { font-size: 1.4rem; }
.finding { border-left: 4px solid var(--bad); }
.floors { display: grid; grid-template-columns: max-content 1fr max-content; gap: .1rem 1rem; align-items: center; }
.bar { height: .8rem; min-width: 1px; background: var(--bar); }
.source { padding: .4rem 0; }
.line { display: grid; grid-template-columns: 2ch 5ch 6ch 1fr; white-space: pre-wrap; }
.line::before { content: ""; }
summary.line { cursor: pointer; background: rgb(240 110 20 / var(--heat)); }
summary.line::before { content: " \25B8"; }
[open] > summary.line::before { content: " \25BE"; }
.number, .share { text-align: right; padding-right: 1ch; }
.inside pre { max-height: 20rem; }
.inside { margin: .3rem .6rem .8rem 2ch; padding: .1rem .8rem; background: var(--page); border-radius: 6px; }
)";

// Every text in the page goes through this function, which escapes it.
std::string tag(std::string_view opening, std::string_view text) {
  return fmt::format("<{}>{}</{}>\n", opening, escape_markup(text),
                     opening.substr(0, opening.find(' ')));
}

std::string to_html(const Table& table) {
  std::vector<std::string> rows(table.rows.size() + 1, "<tr>");
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    if (std::ranges::all_of(table.rows, [&](const Table::Row& row) { return row[column].empty(); }))
      continue;
    rows[0] += tag("th", table.header[column]);
    for (std::size_t i = 0; i < table.rows.size(); ++i)
      rows[i + 1] += tag("td", table.rows[i][column]);
  }
  return table.rows.empty() ? "" : "<div class=table><table>" + join(rows, "") + "</table></div>\n";
}

struct Line {
  double share = 0;
  std::string inside;
  bool has_finding = false;
};

std::map<SourceLine, Line> lines_of(const LaunchCounters& launch) {
  std::map<SourceLine, Line> lines;
  if (launch.estimate) {
    for (const auto& [where, share] : launch.estimate->lines) lines[where].share = share;
  }
  for (const LineSteps& steps : launch.steps) {
    if (!steps.called_from.empty())
      lines[steps.where].inside += tag("p", "This is " + place_of(steps) + '.');
    for (const SourceLine& call : steps.called_from) {
      lines[call].inside +=
          tag("p", fmt::format("This call leads to {}, where warps run {} instructions in all.",
                               to_string(steps.where), with_commas(steps.steps)));
    }
    lines[steps.where].inside +=
        tag("p", fmt::format("Warps run {} instructions here, and {}.", with_commas(steps.steps),
                             describe_lanes(steps)));
  }
  std::map<SourceLine, LaunchCounters> accesses;
  for (const LineCounters& access : launch.lines) accesses[access.where].lines.push_back(access);
  for (const auto& [where, part] : accesses)
    lines[where].inside += to_html(access_table(part.lines)) + draw({part});
  std::map<SourceLine, std::string> code;
  for (const CodeLine& instruction : launch.code ? *launch.code : std::vector<CodeLine>{})
    code[instruction.where] += instruction.text + '\n';
  for (const auto& [where, text] : code) lines[where].inside += tag("pre", text);
  return lines;
}

// The view has the lines that there is something to say about, among their neighbours.
std::string source_view(const std::map<SourceLine, Line>& lines, Sources& sources) {
  constexpr int kAround = 3;  // This many lines are shown before and after each.
  std::map<SourceLine, Line> shown = lines;
  for (const auto& [where, line] : lines) {
    const int last = std::min<int>(where.line + kAround, sources.lines(where.file).size());
    for (int number = std::max(1, where.line - kAround); number <= last; ++number)
      shown[{where.file, number}];
  }
  std::string html;
  SourceLine previous;
  for (const auto& [where, line] : shown) {
    if (where.line == 0) continue;
    if (where.file != previous.file) {
      html += (html.empty() ? "" : "</div>\n") +
              tag("h4", std::filesystem::path(where.file).filename().string()) +
              "<div class=source>";
    } else if (where.line > previous.line + 1) {
      html += "<div class=line><span class=number>⋮</span></div>\n";
    }
    previous = where;
    const std::string cells =
        tag("span class=number", std::to_string(where.line)) +
        tag("b class=share", line.share >= 0.005 ? fmt::format("{:.0f}%", 100 * line.share) : "") +
        tag("span", sources.line(where));
    const std::string_view kind = line.has_finding ? "line finding" : "line";
    html += line.inside.empty() ? fmt::format("<div class=\"{}\">{}</div>\n", kind, cells)
                                : fmt::format(
                                      "<details><summary class=\"{}\" style=\"--heat: "
                                      "{:.2f}\">{}</summary><div class=inside>{}</div></details>\n",
                                      kind, 0.55 * std::sqrt(line.share), cells, line.inside);
  }
  return html.empty() ? html : html + "</div>\n";
}

std::string estimate_view(const LaunchCounters& launch) {
  const Estimate& estimate = launch.estimate.value();
  const Floor& highest = estimate.floors.front();
  std::string html = tag(
      "p class=time", fmt::format("Estimated: {} {}", about(estimate.ms, estimate.is_lower_bound),
                                  on_gpu(*estimate.gpu)));
  html += "<p>" + tag("b", fmt::format("Held back by {}:", to_string(highest.limiter))) +
          tag("span", estimate.reason + '.');
  for (const char* label = "What to try:"; const std::string& thing : things_to_try(estimate))
    html += fmt::format("<p><b>{}</b> {}", std::exchange(label, "Or:"), tag("span", thing));
  for (const std::string& doubt : estimate.doubts)
    html += "<p><b>Unsure:</b> " + tag("span", doubt + '.');
  html += tag("p", describe_occupancy(launch) + '.');
  html +=
      "<h3>Floors</h3><p><small>How long it would take if only one thing held it "
      "back.</small></p><div class=floors>\n";
  for (const Floor& floor : estimate.floors) {
    html +=
        tag("span", to_string(floor.limiter)) +
        fmt::format("<div class=bar style=\"width: {:.1f}%\"></div>", 100 * floor.ms / highest.ms) +
        tag("span", two_digits(floor.ms) + " ms");
  }
  return html + "</div>\n<h3>Roofline</h3>\n" + draw_roofline(estimate);
}

}  // namespace

std::string with_preface(std::string page, std::string_view text) {
  constexpr std::string_view kEndOfTitle = "</h1>\n";
  return page.insert(page.find(kEndOfTitle) + kEndOfTitle.size(), tag("pre", text));
}

std::string to_page(std::string_view title, const Report& report) {
  // The page describes at most this many groups of launches.
  constexpr std::size_t kMostLaunches = 60;
  Sources sources;
  std::string html =
      "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n" +
      tag("title", title) + fmt::format("<style>{}</style>\n", kStyle) + tag("h1", title);
  const std::string summary =
      (report.launches.size() > 1 ? to_html(estimate_table(report.launches)) : "") +
      program_view(report);

  // A bug matters more than an estimate, so the findings and their playback come first.
  if (report.findings.empty()) html += summary;
  const bool opens_with_playback = has_playback_of_finding(report);
  if (opens_with_playback) html += playback_view(report);
  if (!report.launches.empty() || !report.findings.empty()) html += "<h2>Findings</h2>\n";
  if (!report.launches.empty() && report.findings.empty())
    html += tag("p", "There were " + describe_no_findings(report) + '.');
  for (const Finding& finding : report.findings) {
    std::map<SourceLine, Line> lines;
    for (const Note& note : finding.notes) lines[note.where].has_finding = true;
    html += tag("pre class=finding", describe(finding)) + source_view(lines, sources);
  }
  if (!report.findings.empty()) html += summary;

  std::vector<LaunchGroup> groups = group_launches(report.launches);
  const std::size_t left_out = groups.size() - std::min(groups.size(), kMostLaunches);
  groups.resize(groups.size() - left_out);
  for (const auto& [launch, count, ms] : groups) {
    html += tag("h2", launch->kernel + launch->shape +
                          (count > 1 ? fmt::format(", {} times", with_commas(count)) : ""));
    if (launch->estimate) html += estimate_view(*launch);
    if (!launch->not_replayed.empty())
      html += tag("p", "It has no estimate, and these are the counters of its PTX, because " +
                           launch->not_replayed + '.');
    html += "<h3>Source</h3>\n<p>" +
            tag("small",
                fmt::format(
                    "{}Open a line for its counters, its drawing and its instructions.{}",
                    launch->estimate ? "A line's colour is its share of the time. " : "",
                    launch->is_sampled ? " Counters are scaled up from a sample of blocks." : "")) +
            "</p>" + source_view(lines_of(*launch), sources);
  }
  if (left_out > 0) html += tag("p", fmt::format("{} more launches are left out.", left_out));
  if (!opens_with_playback) html += playback_view(report);
  return html;
}

std::string describe_written_page(std::string_view path) {
  return fmt::format("Wrote {}. Open it in a web browser.\n", path);
}

}  // namespace course::sim
