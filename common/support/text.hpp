#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace course {

// "a,,b" split at ',' gives "a", "" and "b".
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
bool contains(const std::vector<std::string>& words, const std::string& word);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string with_unix_newlines(std::string_view text);  // From Windows's, or an old Mac's.
std::string trim(std::string_view text);
std::string lower_case(std::string_view text);

// "12" or "2.5". Nothing for any other text, such as one with a sign or an exponent.
std::optional<double> read_decimal(const std::string& text);

// Sixteen digits that almost surely differ for another text.
std::string fingerprint(std::string_view text);

// Breaks a line at spaces so that it fits a terminal. Later lines start with `indent`.
std::string wrap(std::string_view line, std::string_view indent = "", std::size_t columns = 90);

// Three significant digits, and never an exponent: 0.0123, 1.23, 123, 12345.
std::string three_digits(double value);
// 1048576 as "1,048,576".
std::string with_commas(std::uint64_t value);
// 1500000 as "1.50 MB".
std::string as_bytes(double count);

}  // namespace course
