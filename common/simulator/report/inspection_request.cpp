// This file parses --show, --block, --thread, --visit and --launch.

#include "common/simulator/report/inspection_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <climits>

#include "common/support/error.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

std::optional<std::uint64_t> read_whole_number(std::string_view text) {
  const std::string digits = trim(text);
  std::uint64_t number = 0;
  const char* const end = digits.data() + digits.size();
  const std::from_chars_result read = std::from_chars(digits.data(), end, number);
  if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
  return number;
}

// This function reads "5", "32-63" or "all". A table prints a range as "32..63", so that form is
// accepted too.
std::optional<NumberRange> read_range(const std::string& text) {
  if (text == "all") return NumberRange{};
  const std::vector<std::string> ends = split(replace_all(text, "..", "-"), '-');
  if (ends.empty() || ends.size() > 2) return std::nullopt;
  const std::optional<std::uint64_t> first = read_whole_number(ends.front());
  const std::optional<std::uint64_t> last = read_whole_number(ends.back());
  if (!first || !last || *first > *last) return std::nullopt;
  return NumberRange{*first, *last};
}

// Findings print coordinates in brackets, and a user may copy them from there.
std::optional<Selection> read_selection(std::string text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() <= 1) {
    const std::optional<NumberRange> range = read_range(text);
    return range ? std::optional(Selection{*range}) : std::nullopt;
  }
  std::array<std::uint64_t, 3> coordinates{};
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    const std::optional<std::uint64_t> number = read_whole_number(parts[axis]);
    if (!number || axis >= coordinates.size()) return std::nullopt;
    coordinates.at(axis) = *number;
  }
  return Selection{.coordinates = coordinates};
}

[[noreturn]] void refuse_value(std::string_view option, const std::string& text,
                               std::string_view wanted) {
  throw InputError(fmt::format("{} cannot be '{}'; give {}", option, text, wanted));
}

// A file's name may have a colon in it, so the parts are taken from the end.
ShowRequest read_show(const std::string& text, const std::string& usual_file) {
  constexpr std::string_view kWanted =
      "LINE:NAME,NAME or FILE:LINE:NAME,NAME with no spaces, such as 12:row,col";
  std::vector<std::string> parts = split(text, ':');
  if (parts.size() < 2) refuse_value("--show", text, kWanted);
  ShowRequest show;
  for (const std::string& expression : split(parts.back(), ','))
    show.expressions.push_back(trim(expression));
  const std::uint64_t line = read_whole_number(parts[parts.size() - 2]).value_or(0);
  if (line == 0 || line > INT_MAX || show.expressions.empty() || contains(show.expressions, ""))
    refuse_value("--show", text, kWanted);
  parts.resize(parts.size() - 2);
  show.where = {parts.empty() ? usual_file : join(parts, ":"), static_cast<int>(line)};
  return show;
}

}  // namespace

std::optional<NumberRange> Selection::within(const std::array<std::uint64_t, 3>& size) const {
  if (!coordinates) {
    const std::uint64_t count = size[0] * size[1] * size[2];
    if (numbers.first >= count) return std::nullopt;
    return NumberRange{numbers.first, std::min(numbers.last, count - 1)};
  }
  const auto [x, y, z] = *coordinates;
  if (x >= size[0] || y >= size[1] || z >= size[2]) return std::nullopt;
  const std::uint64_t number = (z * size[1] + y) * size[0] + x;
  return NumberRange{number, number};
}

InspectionRequest read_request(const InspectionOptions& options) {
  InspectionRequest request;
  for (const std::string& show : options.shows)
    request.shows.push_back(read_show(show, options.file));
  if (!options.block.empty()) {
    request.block = read_selection(options.block);
    if (!request.block || (!request.block->coordinates &&
                           request.block->numbers.first != request.block->numbers.last))
      refuse_value("--block", options.block, "one block, such as 3 or 1,2");
  }
  if (!options.thread.empty()) {
    request.threads = read_selection(options.thread);
    if (!request.threads) refuse_value("--thread", options.thread, "5, 32-63, 3,1 or all");
  }
  if (!options.visit.empty()) {
    request.visits = read_range(options.visit);
    if (!request.visits || (request.visits->first == 0 && options.visit != "all"))
      refuse_value("--visit", options.visit, "3, 9-16 or all, counted from 1");
  }
  if (!options.launch.empty()) {
    request.launch = read_whole_number(options.launch);
    if (request.launch.value_or(0) == 0)
      refuse_value("--launch", options.launch, "a launch's number, counted from 1");
  }
  return request;
}

}  // namespace course::sim
