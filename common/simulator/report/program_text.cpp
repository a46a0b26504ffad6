// This file draws a program's timeline, as text and as SVG, and lists the lines that its time goes
// to.

#include "common/simulator/report/program_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "common/simulator/estimate/program.hpp"
#include "common/simulator/report/estimate_text.hpp"
#include "common/support/markup.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// The timeline has one row for each track.
enum Track : std::uint8_t { kSetUpTrack, kInTrack, kGpuTrack, kOutTrack };
constexpr std::array kTrackNames = {"setting up", "to the GPU", "on the GPU", "to the host"};

Track track_of(Activity activity) {
  if (category_of(activity) == TimeCategory::kSetUp) return kSetUpTrack;
  if (category_of(activity) != TimeCategory::kTransfers) return kGpuTrack;
  const bool goes_out = activity == Activity::kCopyOut || activity == Activity::kPrefetchOut ||
                        activity == Activity::kHostFaults;
  return goes_out ? kOutTrack : kInTrack;
}

std::string name_of_category(TimeCategory category) {
  // The names are in the order of TimeCategory.
  constexpr std::array kNames = {"kernels", "copies on the GPU", "transfers", "setting up", "gaps"};
  return kNames.at(static_cast<std::size_t>(category));
}

std::string name_of_charge(const Charge& charge) {
  // The names are in the order of Activity.
  constexpr std::array kNames = {"kernel",
                                 "copy on the GPU",
                                 "cudaMemset",
                                 "kernel's page faults",

                                 "kernel's use of host memory",
                                 "copy to the GPU",
                                 "copy to the host",
                                 "prefetch to the GPU",
                                 "prefetch to the host",
                                 "host's page faults",
                                 "allocation",
                                 "free",
                                 "first use of memory on the GPU",
                                 "first use of memory on the host",
                                 "loading",
                                 "gap before a kernel",
                                 "gap after a wait"};
  return kNames.at(static_cast<std::size_t>(charge.activity)) +
         std::string(charge.is_pageable ? ", pageable" : "");
}

// A Window is the part of the time that the picture shows. It leaves out the setting up before the
// first work and after the last, because that can take so long that nothing else would show.
struct Window {
  double start_ms, end_ms;

  double ms() const { return end_ms - start_ms; }
};

Window window_of(const ProgramEstimate& program) {
  Window window{program.ms, 0};
  for (const Span& span : program.spans) {
    if (category_of(span.activity) == TimeCategory::kSetUp && !span.is_repeat) continue;
    window = {std::min(window.start_ms, span.start_ms), std::max(window.end_ms, span.end_ms)};
  }
  return window.ms() > 0 ? window : Window{0, program.ms};
}

// The window is cut into columns. The result has the share of each column in which the track is
// busy.
std::vector<double> busy_shares(const ProgramEstimate& program, Track track, int columns) {
  const Window window = window_of(program);
  const auto column_of = [&](double ms) { return columns * (ms - window.start_ms) / window.ms(); };
  std::vector<std::pair<double, double>> stretches;
  for (const Span& span : program.spans) {
    const bool is_inside = span.end_ms > window.start_ms && span.start_ms < window.end_ms;
    if (is_inside && track_of(span.activity) == track)
      stretches.emplace_back(column_of(span.start_ms), column_of(span.end_ms));
  }
  if (stretches.empty()) return {};
  std::ranges::sort(stretches);

  std::vector<double> shares(columns);
  double counted = 0;  // Two kernels may run at once, and that time counts once.
  for (const auto& [start, end] : stretches) {
    for (counted = std::max(counted, start); counted < std::min<double>(end, columns);) {
      const double next = std::min(end, std::floor(counted) + 1);
      shares[static_cast<std::size_t>(counted)] += next - counted;
      counted = next;
    }
  }
  return shares;
}

Table table_of_charges(const ProgramEstimate& program) {
  constexpr std::size_t kMostRows = 6;
  constexpr double kLeastShare = 0.02;  // A smaller charge gets no row.
  Table table{{"time goes to", "line", "times", "moves", "estimated ms", "share"}};
  for (const Charge& charge : program.charges) {
    if (table.rows.size() == kMostRows || charge.ms < kLeastShare * program.ms) break;
    const bool moves = charge.bytes > 0 && category_of(charge.activity) != TimeCategory::kSetUp;
    table.rows.push_back({name_of_charge(charge), charge.where.line ? to_string(charge.where) : "",
                          with_commas(charge.calls), moves ? as_bytes(charge.bytes) : "",
                          two_digits(charge.ms),
                          fmt::format("{:.0f}%", 100 * charge.ms / program.ms)});
  }
  return table;
}

// A program that only allocates, and launches once, has no more to show than that launch has.
bool has_timeline_to_show(const Report& report) {
  if (!report.program || report.program->spans.empty()) return false;
  return report.launches.size() > 1 ||
         std::ranges::any_of(report.program->charges, [](const Charge& charge) {
           return category_of(charge.activity) == TimeCategory::kTransfers ||
                  (category_of(charge.activity) == TimeCategory::kDeviceCopies &&
                   charge.calls > 1) ||
                  charge.repeats > 1;
         });
}

std::string whole_time(const ProgramEstimate& program) {
  return about(program.ms, !program.omissions.empty()) + ' ' + on_gpu(*program.gpu);
}

std::vector<std::pair<std::string, std::string>> labelled_remarks(const ProgramEstimate& program) {
  std::vector<std::pair<std::string, std::string>> remarks = {
      {"held back by", name_of_category(program.category) + ": " + program.reason}};
  for (const char* label = "what to try"; const Remedy& remedy : program.remedies) {
    remarks.emplace_back(std::exchange(label, "or"),
                         fmt::format("{} That would save {}, and leave {} ms.", remedy.advice,
                                     about(program.ms - remedy.ms), two_digits(remedy.ms)));
  }
  if (!program.remark.empty()) remarks.emplace_back("what to try", program.remark);
  for (const std::string& omission : program.omissions) remarks.emplace_back("left out", omission);
  if (const double outside = program.ms - window_of(program).ms(); outside > 0.05 * program.ms) {
    remarks.emplace_back(
        "not drawn",
        fmt::format("{} ms of setting up and cleaning up, before and after this timeline",
                    two_digits(outside)));
  }
  return remarks;
}

std::string timeline_as_svg(const ProgramEstimate& program) {
  constexpr int kLeft = 90, kColumns = 600, kRow = 24;  // These sizes are in pixels.
  std::string shapes;
  int top = 0;
  for (const Track track : {kSetUpTrack, kInTrack, kGpuTrack, kOutTrack}) {
    const std::vector<double> shares = busy_shares(program, track, kColumns);
    if (shares.empty()) continue;
    shapes += fmt::format(R"(<text y="{}">{}</text>)", top + 14, kTrackNames.at(track));
    // A short span would be too faint to see, so each has at least a quarter of the colour.
    const auto quarters = [&](int x) { return std::ceil(4 * shares[x] - 1e-6); };
    for (int start = 0, end = 0; start < kColumns; start = end) {
      while (end < kColumns && quarters(end) == quarters(start)) ++end;
      const bool is_idle = quarters(start) <= 0;
      shapes += fmt::format(
          R"(<rect x="{}" y="{}" width="{}" height="18" style="fill: var({}); opacity: {}"/>)",
          kLeft + start, top, end - start, is_idle ? "--card" : "--bar",
          is_idle ? 1 : quarters(start) / 4);
    }
    top += kRow;
  }
  return fmt::format(
      R"(<svg role="img" aria-label="The timeline" viewBox="0 0 {0} {1}" width="{0}" )"
      R"(font-size="13" fill="currentColor" shape-rendering="crispEdges">{2})"
      R"(<text x="{3}" y="{4}">0</text><text x="{0}" y="{4}" text-anchor="end">{5} ms</text></svg>)",
      kLeft + kColumns, top + 16, shapes, kLeft, top + 10, two_digits(window_of(program).ms()));
}

}  // namespace

double whole_ms(const Report& report) {
  return report.program ? report.program->ms : report.estimated_ms();
}

std::string limiter_of(const Report& report) {
  if (report.program && report.program->category != TimeCategory::kKernels)
    return name_of_category(report.program->category);
  return std::string(to_string(slowest(report)->estimate.value().floors.front().limiter));
}

std::string describe_program(const Report& report) {
  constexpr int kLabel = 17, kColumns = 60;  // These widths are in characters.
  constexpr std::array kShades = {"·", "░", "▒", "▓", "█"};
  if (!has_timeline_to_show(report)) return "";
  const ProgramEstimate& program = *report.program;
  std::string text = fmt::format("The whole program: {}, estimated\n", whole_time(program));
  for (const auto& [label, words] : labelled_remarks(program))
    text +=
        wrap(fmt::format("  {:{}}{}", label, kLabel, words), std::string(kLabel + 2, ' ')) + '\n';

  for (const Track track : {kSetUpTrack, kInTrack, kGpuTrack, kOutTrack}) {
    std::string row;
    for (const double share : busy_shares(program, track, kColumns))
      row += kShades.at(share > 0 ? std::clamp<long>(std::lround(4 * share), 1, 4) : 0);
    if (!row.empty()) text += fmt::format("  {:{}}{}\n", kTrackNames.at(track), kLabel, row);
  }
  text += fmt::format("  {:{}}0{:>{}}\n", "", kLabel, two_digits(window_of(program).ms()) + " ms",
                      kColumns - 1);
  return text + table_of_charges(program).to_text();
}

std::string program_view(const Report& report) {
  if (!has_timeline_to_show(report)) return "";
  const ProgramEstimate& program = *report.program;
  std::string html = fmt::format("<h2>The whole program</h2>\n<p class=time>Estimated: {}</p>\n",
                                 escape_markup(whole_time(program)));
  for (auto [label, words] : labelled_remarks(program)) {
    label[0] = static_cast<char>(std::toupper(label[0]));
    html += fmt::format("<p><b>{}</b> {}</p>\n", label + (label.ends_with("by") ? "" : ":"),
                        escape_markup(words));
  }
  return html + timeline_as_svg(program) + "\n<pre>" +
         escape_markup(table_of_charges(program).to_text()) + "</pre>\n";
}

}  // namespace course::sim
