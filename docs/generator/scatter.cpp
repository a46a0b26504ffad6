// This file draws scatter plots with logarithmic axes, in SVG. All lengths are in pixels.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/support/svg.hpp"
#include "common/support/text.hpp"
#include "docs/generator/scatter.hpp"

namespace course {
namespace {

constexpr double kLeft = 90, kTop = 70, kPlotWidth = 660, kPlotHeight = 320;

// An axis runs from the power of ten below its smallest value to the one above its largest.
struct Decades {
  explicit Decades(const std::vector<double>& values)
      : first(static_cast<int>(std::floor(std::log10(std::ranges::min(values))))),
        last(static_cast<int>(std::floor(std::log10(std::ranges::max(values)))) + 1) {}

  double share(double value) const { return (std::log10(value) - first) / (last - first); }

  int first, last;
};

}  // namespace

std::string scatter(const Records& records, Cost cost) {
  const bool of_error = cost == Cost::kError;
  std::vector<double> xs, ys;
  for (const Record& record : records) {
    xs.push_back(of_error ? record.rate.value() / 1000 : record.ms.value());
    ys.push_back(of_error ? record.error.value()
                          : std::max(1e5, static_cast<double>(record.workspace.value_or(0))));
  }
  const Decades across(xs), up(ys);
  const auto x = [&](double value) { return kLeft + kPlotWidth * across.share(value); };
  const auto y = [&](double value) { return kTop + kPlotHeight * (1 - up.share(value)); };

  Svg svg;
  svg.text(16, 28,
           of_error ? "Error against speed, at " + split(records.front().problem, ' ').back()
                    : "Workspace against time. A line joins the dots of one layer",
           {.size = 15, .bold = true});
  svg.text(784, 28, devices_of(records), {12, Svg::Anchor::kEnd, Svg::kGrey});
  for (int decade = up.first; decade <= up.last; ++decade) {
    const double value = std::pow(10, decade);
    svg.line(kLeft, y(value), kLeft + kPlotWidth, y(value), Svg::kPale);
    svg.text(kLeft - 8, y(value) + 4,
             of_error ? fmt::format("1e{}", decade) : (decade == 5 ? "≤ " : "") + as_bytes(value),
             {12, Svg::Anchor::kEnd, Svg::kGrey});
  }
  for (int tick = 3 * across.first; tick <= 3 * across.last; ++tick) {
    const double value = std::array{1, 2, 5}.at((tick - 3 * across.first) % 3) *
                         std::pow(10, std::floor(tick / 3.0));
    svg.line(x(value), kTop, x(value), kTop + kPlotHeight, Svg::kPale);
    svg.text(x(value), kTop + kPlotHeight + 18, fmt::format("{:g}", value),
             {12, Svg::Anchor::kMiddle, Svg::kGrey});
  }
  svg.text(kLeft + kPlotWidth / 2, kTop + kPlotHeight + 38,
           of_error ? "TFLOP/s (lower right is better)" : "ms (lower left is better)",
           {12, Svg::Anchor::kMiddle});

  for (std::size_t i = 1; i < records.size() && !of_error; ++i) {
    if (records[i].problem != records[i - 1].problem) continue;
    svg.line(x(xs[i - 1]), y(ys[i - 1]), x(xs[i]), y(ys[i]), "#c4cbd3");
  }

  // Errors have one point for each step, so each is labelled. Layers have a colour for each step.
  constexpr std::array kColours = {Svg::kBlue, Svg::kOrange, Svg::kGrey, Svg::kInk};
  std::vector<std::string> steps;
  bool theirs = false;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const std::string& step = records[i].step;
    const auto index = static_cast<std::size_t>(std::ranges::find(steps, step) - steps.begin());
    theirs = theirs || step == records[i].baseline;  // Baselines come last.
    const std::string_view colour =
        of_error ? (theirs ? Svg::kGrey : Svg::kBlue) : kColours.at(index % kColours.size());
    svg.circle(x(xs[i]), y(ys[i]), 5, colour);
    if (index < steps.size()) continue;
    steps.push_back(step);
    if (of_error) {
      svg.text(x(xs[i]), y(ys[i]) + (index % 2 ? 19 : -10), step,
               {12, Svg::Anchor::kMiddle, colour});
    } else {
      svg.text(kLeft + 130.0 * index, 54, "● " + step, {.colour = colour});
    }
  }
  return svg.finish(800, kTop + kPlotHeight + 52);
}

}  // namespace course
