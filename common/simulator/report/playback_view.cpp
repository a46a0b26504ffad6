// This file writes the playbacks as JSON, and puts them into the page together with the scripts
// that show them.

#include "common/simulator/report/playback_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "common/simulator/compiler/sources.hpp"
#include "common/simulator/report/inspection_request.hpp"
#include "common/simulator/report/playback.hpp"
#include "common/support/markup.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

constexpr std::string_view kPlaybackStyle =
#include "playback_style.inc"
    ;
constexpr std::string_view kPlaybackScript =
#include "playback_script.inc"
    ;

// These few functions write JSON. A library for that would slow down every learner's first build.
namespace json {

std::string text(std::string_view plain) {
  std::string quoted = "\"";
  for (const char c : plain) {
    const bool is_special = c == '"' || c == '\\' || (c >= 0 && c < ' ');
    quoted += is_special ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

std::string list(const auto& items, auto to_json) {
  std::vector<std::string> parts;
  parts.reserve(std::size(items));
  for (const auto& item : items) parts.push_back(to_json(item));
  return '[' + join(parts, ",") + ']';
}

std::string numbers(const auto& items) {
  return list(items, [](auto number) { return std::to_string(number); });
}

}  // namespace json

// The result has the lines that ran or that the finding names, with their neighbours.
std::vector<SourceLine> lines_to_list(const Playback& playback, Sources& sources) {
  constexpr int kBefore = 5, kAfter = 2;  // This many neighbours are listed.
  std::set<SourceLine> used, listed;
  for (const Playback::Moment& moment : playback.moments) used.insert(moment.where);
  for (const Playback::Mark& mark : playback.marks)
    used.insert(playback.finding.value().notes.at(mark.note).where);
  for (const SourceLine& where : used) {
    listed.insert(where);
    // A function's closing brace ends the listing in both directions.
    const auto ends_function = [&](int line) {
      return sources.line({where.file, line}).starts_with('}');
    };
    for (int line = where.line - 1; line >= std::max(1, where.line - kBefore); --line) {
      if (ends_function(line)) break;
      listed.insert({where.file, line});
    }
    const int last = std::min<int>(where.line + kAfter, sources.lines(where.file).size());
    for (int line = where.line + 1; line <= last && !ends_function(line - 1); ++line)
      listed.insert({where.file, line});
  }
  return {listed.begin(), listed.end()};
}

std::string to_json(const Playback::Array& array) {
  return fmt::format(R"({{"name":{},"extents":{},"cellBytes":{},"sharedOffset":{}}})",
                     json::text(array.name), json::numbers(array.extents), array.cell_bytes,
                     array.shared_offset ? std::to_string(*array.shared_offset) : "null");
}

// In most touches, the lanes' cells go in even steps. The first cell and the step are then enough.
std::string cells_to_json(const Playback::Touch& touch) {
  std::vector<std::int64_t> cells;
  for (const int lane : EachLane(touch.lanes)) cells.push_back(touch.cells[lane]);
  const std::int64_t step = cells.size() > 1 ? cells[1] - cells[0] : 0;
  const auto breaks_step = [&](std::int64_t one, std::int64_t next) { return next - one != step; };
  if (std::ranges::adjacent_find(cells, breaks_step) != cells.end()) return json::numbers(cells);
  return fmt::format(R"({{"first":{},"step":{}}})", cells.at(0), step);
}

std::string to_json(const Playback::Touch& touch) {
  constexpr std::array kActions = {"read", "write", "update", "copy"};
  return fmt::format(
      R"({{"action":"{}","array":{},"lanes":{},"cells":{},"span":{},"isInvalid":{},"wavefronts":{},"fewest":{}}})",
      kActions.at(static_cast<std::size_t>(touch.action)), touch.array, touch.lanes,
      cells_to_json(touch), touch.cells_per_lane, touch.is_invalid, touch.cost.transactions,
      touch.cost.needed);
}

// A value that all lanes have is written once.
std::string to_json(const Playback::VariableChange& change) {
  const bool is_uniform = std::ranges::count(change.values, change.values[0]) == kLanes;
  return fmt::format(
      "[{},{}]", change.variable,
      is_uniform ? json::text(change.values[0]) : json::list(change.values, json::text));
}

std::string to_json(const Playback::CellChange& change) {
  return fmt::format("[{},{},{}]", change.array, change.cell, json::text(change.value));
}

std::string to_json(const Playback::Moment& moment, std::size_t line) {
  constexpr std::array kKinds = {"runs", "waits", "finishes", "barrier"};
  const auto each = [](const auto& item) { return to_json(item); };
  return fmt::format(
      R"({{"kind":"{}","line":{},"warp":{},"lanes":{},"scope":{},"touches":{},"variables":{},"cells":{}}})",
      kKinds.at(static_cast<std::size_t>(moment.kind)), line, moment.warp, moment.lanes,
      moment.scope, json::list(moment.touches, each), json::list(moment.variables, each),
      json::list(moment.cells, each));
}

std::string finding_to_json(const Playback& playback, const auto& index_of_line) {
  if (!playback.finding) return "null";
  const Finding& finding = *playback.finding;
  const auto note_to_json = [&](const Note& note) {
    const auto number = static_cast<std::size_t>(&note - finding.notes.data());
    const auto mark = std::ranges::find(playback.marks, number, &Playback::Mark::note);
    std::string place = "null";
    if (mark != playback.marks.end()) {
      const bool is_shared = mark->cell && mark->cell->array < playback.arrays.size() &&
                             playback.arrays[mark->cell->array].shared_offset;
      place = fmt::format(
          R"({{"moment":{},"thread":{},"line":{},"cell":{}}})",
          static_cast<std::int64_t>(mark->moment - playback.moments_before), mark->thread,
          index_of_line(note.where),
          is_shared ? fmt::format("[{},{}]", mark->cell->array, mark->cell->index) : "null");
    }
    return fmt::format(R"({{"where":{},"text":{},"mark":{}}})", json::text(to_string(note.where)),
                       json::text(note.text), place);
  };
  return fmt::format(R"({{"title":{},"isError":{},"notes":{}}})", json::text(finding.title),
                     finding.is_error(), json::list(finding.notes, note_to_json));
}

// playback/state.js describes this format.
std::string to_json(const Playback& playback, Sources& sources) {
  const std::vector<SourceLine> lines = lines_to_list(playback, sources);
  const auto index_of_line = [&](const SourceLine& where) {
    return static_cast<std::size_t>(std::lower_bound(lines.begin(), lines.end(), where) -
                                    lines.begin());
  };
  const auto line_to_json = [&](const SourceLine& where) {
    return fmt::format(R"({{"file":{},"number":{},"text":{}}})",
                       json::text(std::filesystem::path(where.file).filename().string()),
                       where.line, json::text(sources.line(where)));
  };
  return fmt::format(
      R"({{"kernel":{},"shape":{},"block":{},"launch":{},"blockSize":{},"mostMoments":{},)"
      R"("mostBytes":{},"mostCells":{},"momentsBefore":{},"hasMomentsAfter":{},"remarks":{},"finding":{},)"
      R"("lines":{},"variables":{},"scopes":{},"arrays":{},"moments":{}}})",
      json::text(playback.kernel), json::text(playback.shape), json::text(playback.block),
      playback.launch, json::numbers(playback.block_size), Playback::kMostMoments,
      Playback::kMostBytes, Playback::kMostCells, playback.moments_before,
      playback.has_moments_after, json::list(playback.remarks, json::text),
      finding_to_json(playback, index_of_line), json::list(lines, line_to_json),
      json::list(playback.variables, json::text),
      json::list(playback.scopes, [](const auto& scope) { return json::numbers(scope); }),
      json::list(playback.arrays, [](const auto& array) { return to_json(array); }),
      json::list(playback.moments, [&](const Playback::Moment& moment) {
        return to_json(moment, index_of_line(moment.where));
      }));
}

std::string why_no_playback(const Report& report) {
  for (const Shown& one : report.shown) {
    if (one.show == kForPlayback && one.kind == Shown::Kind::kRefused)
      return fmt::format("<p>There is no playback: {}.</p>\n", escape_markup(one.text));
  }
  return "";
}

}  // namespace

bool has_playback_of_finding(const Report& report) {
  return std::ranges::any_of(report.playbacks,
                             [](const auto& playback) { return playback->finding.has_value(); });
}

// The data is the escaped text of an element. So no source text can end the element, or be taken
// for markup or a script.
std::string playback_view(const Report& report) {
  constexpr std::size_t kMostInPage = 8;  // The page has at most this many playbacks.
  if (report.playbacks.empty()) return why_no_playback(report);
  auto playbacks = report.playbacks;
  std::ranges::stable_sort(playbacks, std::greater(), [](const auto& playback) {
    return playback->finding ? 1 + playback->finding->is_error() : 0;
  });
  playbacks.resize(std::min(playbacks.size(), kMostInPage));
  Sources sources;
  const std::string data =
      json::list(playbacks, [&](const auto& playback) { return to_json(*playback, sources); });
  return fmt::format(
      "<style>{}</style>\n<section id=playback>\n<h2>Playback</h2>\n"
      "<noscript>The playback needs JavaScript.</noscript>\n"
      "<div id=playback-data hidden>{}</div>\n</section>\n<script>\n\"use "
      "strict\";\n{{\n{}}}\n</script>\n",
      kPlaybackStyle, escape_markup(data), kPlaybackScript);
}

}  // namespace course::sim
