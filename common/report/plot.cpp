// This file draws the steps' rates as a bar chart in SVG. All lengths are in pixels.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/report/plots.hpp"
#include "common/support/svg.hpp"

namespace course {
namespace {

constexpr double kWidth = 800, kPhoneWidth = 360, kMargin = 16;

struct Bar {
  std::string step, rate;
  double share = 0;  // This is the step's rate, divided by the fastest step's.
  bool is_ours = true;
};

std::vector<Bar> bars_of(const Records& records) {
  double fastest = 0;
  for (const Record& record : records) fastest = std::max(fastest, *record.rate);
  std::vector<Bar> bars;
  // The steps that follow a baseline are from other libraries too, unless that baseline comes
  // first.
  bool is_past_baseline = false;
  for (const Record& record : records) {
    const bool is_baseline = record.step == record.baseline;
    is_past_baseline = is_past_baseline || (is_baseline && &record != &records.front());
    const char* remark = record.status == Status::kExtrapolated ? " (extrapolated)" : "";
    bars.push_back({.step = record.step,
                    .rate = describe_rate(record) + remark,
                    .share = *record.rate / fastest,
                    .is_ours = !is_past_baseline && !is_baseline});
  }
  return bars;
}

// The next two functions draw one problem's panel from `y` downwards. They return the y at which it
// ends.
double draw_panel(Svg& svg, double y, const Records& records) {
  constexpr double kBarsLeft = 150, kLongestBar = 440, kRow = 24;
  svg.text(kMargin, y + 26, records.front().problem, {.size = 15, .bold = true});
  svg.text(kWidth - kMargin, y + 26, devices_of(records),
           {.size = 12, .anchor = Svg::Anchor::kEnd, .colour = Svg::kGrey});
  y += 40;
  for (const Bar& bar : bars_of(records)) {
    const double length = std::max(1.0, kLongestBar * bar.share);
    svg.text(kBarsLeft - 8, y + 14, bar.step, {.anchor = Svg::Anchor::kEnd});
    svg.rectangle(kBarsLeft, y, length, kRow - 5, bar.is_ours ? Svg::kBlue : Svg::kGrey);
    svg.text(kBarsLeft + length + 6, y + 14, bar.rate, {.size = 12});
    y += kRow;
  }
  return y;
}

double draw_phone_panel(Svg& svg, double y, const Records& records) {
  constexpr double kLongestBar = kPhoneWidth - 2 * kMargin, kRow = 34;
  svg.text(kMargin, y + 26, records.front().problem, {.size = 15, .bold = true});
  svg.text(kMargin, y + 44, devices_of(records), {.size = 12, .colour = Svg::kGrey});
  y += 54;
  for (const Bar& bar : bars_of(records)) {
    svg.text(kMargin, y + 14, bar.step, {});
    svg.text(kPhoneWidth - kMargin, y + 14, bar.rate, {.size = 12, .anchor = Svg::Anchor::kEnd});
    svg.rectangle(kMargin, y + 19, std::max(1.0, kLongestBar * bar.share), 10,
                  bar.is_ours ? Svg::kBlue : Svg::kGrey);
    y += kRow;
  }
  return y;
}

}  // namespace

std::string plot(const Records& records, PlotLayout layout) {
  const bool for_phone = layout == PlotLayout::kPhone;
  const auto draw = for_phone ? draw_phone_panel : draw_panel;
  Records timed = records;
  std::erase_if(timed, [](const Record& record) { return !record.rate; });
  Svg svg;
  double y = 0;
  std::set<std::string> drawn;
  for (const Record& record : timed) {
    if (drawn.insert(record.problem).second) y = draw(svg, y, of_problem(timed, record.problem));
  }
  if (timed.empty()) svg.text(kMargin, y += 26, "No step was timed.", {});
  return svg.finish(for_phone ? kPhoneWidth : kWidth, y + kMargin);
}

}  // namespace course
