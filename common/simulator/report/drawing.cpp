// This file draws one request as SVG: its sectors for global memory, or its banks for shared
// memory. All sizes are in pixels.

#include "common/simulator/report/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "common/simulator/memory/cost.hpp"
#include "common/simulator/report/text.hpp"
#include "common/support/error.hpp"
#include "common/support/svg.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

constexpr double kMargin = 16;
constexpr double kWidth = 768;  // Between the margins there is room for 4 sectors, or 32 banks.
constexpr Svg::Font kLabel{.size = 10, .colour = Svg::kGrey};

// Askers has the lowest lane that asks for a place in memory, and says whether other lanes ask too.
struct Askers {
  int lane;
  bool several = false;
};

void add_asker(std::map<std::uint64_t, Askers>& places, std::uint64_t place, int lane) {
  const auto [entry, is_new] = places.try_emplace(place, Askers{lane});
  if (!is_new) entry->second.several = true;
}

void draw_cell(Svg& svg, double x, double y, double width, double height, const Askers& askers,
               std::string_view colour) {
  svg.rectangle(x + 0.5, y, width - 1, height - 1, colour);
  if (width < 14) return;  // A narrower cell has no room for a number.
  svg.text(x + width / 2, y + height / 2 + 3,
           fmt::format("{}{}", askers.lane, askers.several ? "+" : ""),
           {.size = 10, .anchor = Svg::Anchor::kMiddle, .colour = Svg::kWhite});
}

// This function draws each sector that the request moves. The bytes that a lane asked for are in
// colour.
double draw_sectors(Svg& svg, double y, const Request& request) {
  constexpr int kAcross = 4;  // A row has this many sectors.
  constexpr double kRowHeight = 34, kPitch = kWidth / kAcross, kByte = (kPitch - 8) / kSectorBytes;
  std::map<std::uint64_t, std::map<std::uint64_t, Askers>> sectors;
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::uint64_t address = request.addresses[lane];
    if (request.has(lane)) add_asker(sectors[address / kSectorBytes], address % kSectorBytes, lane);
  }
  int drawn = 0;
  for (const auto& [sector, places] : sectors) {
    const int row = drawn / kAcross;
    const double left = kMargin + drawn++ % kAcross * kPitch, top = y + row * kRowHeight;
    svg.text(left, top + 9, fmt::format("byte {}", with_commas(sector * kSectorBytes)), kLabel);
    svg.rectangle(left, top + 13, kSectorBytes * kByte, 17, Svg::kPale);
    for (const auto& [offset, askers] : places) {
      draw_cell(svg, left + offset * kByte, top + 13, request.width * kByte, 18, askers,
                Svg::kBlue);
    }
  }
  const int rows = (drawn + kAcross - 1) / kAcross;
  return y + rows * kRowHeight;
}

// This function draws a column for each bank and a row for each wavefront. The rows that conflicts
// add are orange.
double draw_banks(Svg& svg, double y, const Request& request) {
  constexpr double kRowHeight = 14, kBank = kWidth / kBanks;
  for (int bank = 0; bank < kBanks; ++bank) {
    svg.text(kMargin + (bank + 0.5) * kBank, y + 9, std::to_string(bank),
             {.size = 10, .anchor = Svg::Anchor::kMiddle, .colour = Svg::kGrey});
  }
  y += 13;
  const int group = lanes_per_wavefront(request);
  for (int first = 0; first < kLanes; first += group) {
    std::map<std::uint64_t, Askers> words;
    for (int lane = first; lane < first + group; ++lane) {
      if (request.has(lane)) add_asker(words, request.addresses[lane] / kBankBytes, lane);
    }
    std::array<int, kBanks> depth{};
    int rows = 0;
    for (const auto& [word, askers] : words) {
      const int row = depth[word % kBanks]++;
      const double top = y + row * kRowHeight;
      if (row == rows) svg.rectangle(kMargin, y + rows++ * kRowHeight, kWidth, 13, Svg::kPale);
      draw_cell(svg, kMargin + word % kBanks * kBank, top,
                std::max(1, request.width / kBankBytes) * kBank, kRowHeight, askers,
                row == 0 ? Svg::kBlue : Svg::kOrange);
    }
    y += rows * kRowHeight;
  }
  return y + 4;
}

std::string caption(const Request& request) {
  const Cost cost = cost_of(request);
  const std::string_view plural = cost.transactions == 1 ? "" : "s";
  const std::string lanes =
      fmt::format("{} lanes, {} bytes each", std::popcount(request.lanes), request.width);
  if (request.operation == Operation::kGlobalAtomic)
    return fmt::format("{}: {} turn{}", lanes, cost.transactions, plural);
  if (is_global(request.operation)) {
    return fmt::format("{}: {} sector{} moved, {} used", lanes, cost.transactions, plural,
                       describe_efficiency(cost));
  }
  return fmt::format("{}: {} wavefront{}, {}", lanes, cost.transactions, plural,
                     cost.transactions == cost.needed
                         ? "no bank conflict"
                         : describe_conflicts(cost) + " bank conflict");
}

}  // namespace

std::string draw(const std::vector<LaunchCounters>& launches, int only_line) {
  Svg svg;
  double y = 0;
  bool any_shared = false;
  std::set<std::string> kernels;
  for (const LaunchCounters& launch : launches) {
    if (!kernels.insert(launch.kernel).second) continue;  // A kernel's first launch is enough.
    for (const LineCounters& line : launch.lines) {
      const bool is_asked_for =
          line.where.line == only_line ||
          std::ranges::count(line.called_from, only_line, &SourceLine::line) > 0;
      if (only_line && !is_asked_for) continue;
      const Request& request = line.example;
      any_shared = any_shared || !is_global(request.operation);
      svg.text(
          kMargin, y + 26,
          fmt::format("{}  {} of {}", place_of(line), to_string(request.operation), line.array),
          {.bold = true});
      svg.text(kMargin + kWidth, y + 26, caption(request), {.anchor = Svg::Anchor::kEnd});
      y = (is_global(request.operation) ? draw_sectors : draw_banks)(svg, y + 34, request);
    }
  }
  if (y == 0) {
    throw InputError(
        fmt::format("nothing to draw: no kernel used memory{}; --profile lists the "
                    "lines that do",
                    only_line ? " at that line" : ""));
  }
  constexpr Svg::Font kLegend{.size = 11, .colour = Svg::kGrey};
  svg.text(kMargin, y += 18,
           "One warp's request. The numbers in the cells are lanes; + means that several share the "
           "cell.",
           kLegend);
  if (any_shared) {
    svg.text(kMargin, y += 15,
             "In shared memory, each column is a bank and each row a wavefront. Orange rows are "
             "the cost of conflicts.",
             kLegend);
  }
  return svg.finish(kWidth + 2 * kMargin, y + 12);
}

}  // namespace course::sim
