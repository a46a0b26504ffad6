// This file implements the helpers for strings and for printing numbers.

#include "common/support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>

namespace course {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != &parts.front()) text += separator;
    text += part;
  }
  return text;
}

bool contains(const std::vector<std::string>& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at; (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
}

std::string with_unix_newlines(std::string_view text) {
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

std::optional<double> read_decimal(const std::string& text) {
  if (text.empty() || text.find_first_not_of("0123456789.") != std::string::npos)
    return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return *end == '\0' ? std::optional(value) : std::nullopt;
}

// This hash is 64-bit FNV-1a. Fingerprints are stored in files, so it must never change.
std::string fingerprint(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

std::string trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(kSpace) - first + 1));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string wrap(std::string_view line, std::string_view indent, std::size_t columns) {
  std::string text;
  for (std::size_t room = columns; line.size() > room; room = columns - indent.size()) {
    const std::size_t space = line.rfind(' ', room);
    if (space == std::string_view::npos) break;
    text.append(line.substr(0, space)).append("\n").append(indent);
    line.remove_prefix(space + 1);
  }
  return text.append(line);
}

std::string three_digits(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{:.0f}", value);
  // The factor 1.0005 makes a value such as 9.996, which is printed as 10.0, count as two whole
  // digits.
  const int whole_digits = static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005))) + 1;
  return fmt::format("{:.{}f}", value, std::max(0, 3 - whole_digits));
}

std::string with_commas(std::uint64_t value) {
  if (value < 1000) return std::to_string(value);
  return fmt::format("{},{:03}", with_commas(value / 1000), value % 1000);
}

std::string as_bytes(double count) {
  if (count < 1000) return fmt::format("{:.0f} bytes", count);
  for (const char* unit : {"kB", "MB", "GB", "TB", "PB"}) {
    count /= 1000;
    if (count < 1000) return fmt::format("{} {}", three_digits(count), unit);
  }
  return fmt::format("{} EB", three_digits(count / 1000));
}

}  // namespace course
