// This file draws the roofline plot as SVG, with two logarithmic axes.

#include "common/simulator/report/roofline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/report/estimate_text.hpp"
#include "common/support/svg.hpp"

namespace course::sim {

std::string draw_roofline(const Estimate& estimate) {
  // The plot's edges lie at these pixels.
  constexpr double kLeft = 84, kRight = 690, kTop = 34, kBottom = 270;
  // The axes cover these ranges, in FLOP for each byte and in GFLOP/s.
  constexpr double kLeastRatio = 0.01, kMostRatio = 1e4, kLeastRate = 0.1, kMostRate = 1e6;
  const auto across = [](double value, double least, double most) {
    return std::log(std::clamp(value, least, most) / least) / std::log(most / least);
  };
  const auto x = [&](double ratio) {
    return kLeft + (kRight - kLeft) * across(ratio, kLeastRatio, kMostRatio);
  };
  const auto y = [&](double rate) {
    return kBottom - (kBottom - kTop) * across(rate, kLeastRate, kMostRate);
  };
  const auto font = [](Svg::Anchor anchor, std::string_view colour = Svg::kGrey) {
    return Svg::Font{.size = 12, .anchor = anchor, .colour = colour};
  };

  Svg svg;
  for (const double ratio : {0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4}) {
    svg.line(x(ratio), kTop, x(ratio), kBottom, Svg::kPale);
    svg.text(x(ratio), kBottom + 16, fmt::format("{:g}", ratio), font(Svg::Anchor::kMiddle));
  }
  for (const double rate : {0.1, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5, 1e6}) {
    svg.line(kLeft, y(rate), kRight, y(rate), Svg::kPale);
    svg.text(kLeft - 8, y(rate) + 4, fmt::format("{:.7g}", rate), font(Svg::Anchor::kEnd));
  }
  svg.text((kLeft + kRight) / 2, kBottom + 36, "FLOP for each byte of DRAM's traffic",
           font(Svg::Anchor::kMiddle));
  svg.text(18, (kTop + kBottom) / 2, "GFLOP/s",
           {.size = 12, .anchor = Svg::Anchor::kMiddle, .colour = Svg::kGrey, .upwards = true});

  const Gpu& gpu = *estimate.gpu;
  const bool uses_tensor_cores =
      std::ranges::count(estimate.floors, Limiter::kTensorCores, &Floor::limiter) > 0;
  const double peak =
      2 * gpu.sms * gpu.gigahertz * (uses_tensor_cores ? gpu.tensor_lanes : gpu.float_lanes);
  const double ridge = peak / gpu.dram_gigabytes;
  svg.line(kLeft, y(kLeastRatio * gpu.dram_gigabytes), x(ridge), y(peak), Svg::kBlue, 2);
  svg.line(x(ridge), y(peak), kRight, y(peak), Svg::kBlue, 2);
  svg.text(x(0.4), y(0.4 * gpu.dram_gigabytes) - 12,
           fmt::format("DRAM, {:.0f} GB/s", gpu.dram_gigabytes),
           font(Svg::Anchor::kEnd, Svg::kBlue));
  svg.text(kRight - 4, y(peak) - 8,
           fmt::format("{}, {} TFLOP/s", uses_tensor_cores ? "tensor cores" : "FP32",
                       two_digits(peak / 1e3)),
           font(Svg::Anchor::kEnd, Svg::kBlue));

  // A kernel with no arithmetic stands at the left edge, as far below the roof as DRAM is idle.
  const double bytes = std::max(1.0, estimate.dram_bytes),
               flops = std::max(estimate.flops, kLeastRatio * bytes);
  const double rate = flops / estimate.ms / 1e6;
  svg.circle(x(flops / bytes), y(rate), 6, Svg::kOrange);
  svg.text(kLeft, 22,
           fmt::format("This launch, estimated: {} GB/s of DRAM, and {}",
                       two_digits(estimate.dram_bytes / estimate.ms / 1e6),
                       flops == estimate.flops ? two_digits(rate) + " GFLOP/s"
                                               : "no arithmetic that was counted"),
           {.size = 13, .colour = Svg::kOrange, .bold = true});
  return svg.finish(kRight + 30, kBottom + 50);
}

}  // namespace course::sim
