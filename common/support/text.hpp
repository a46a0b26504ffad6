#pragma once

// These small helpers split, join and search strings, and print numbers for people to read.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace course {

// Splitting "a,,b" at ',' gives "a", "" and "b".
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
bool contains(const std::vector<std::string>& words, const std::string& word);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
// This function converts the line ends of Windows and of old Macs.
std::string with_unix_newlines(std::string_view text);
std::string trim(std::string_view text);
std::string lower_case(std::string_view text);

// This function reads a number such as "12" or "2.5". It returns nothing for any other text, such
// as a number with a sign or an exponent.
std::optional<double> read_decimal(const std::string& text);

// A fingerprint is a hash of sixteen hexadecimal digits. Different texts almost surely get
// different ones.
std::string fingerprint(std::string_view text);

// This function breaks a line at spaces, so that it fits a terminal. The later lines start with
// `indent`.
std::string wrap(std::string_view line, std::string_view indent = "", std::size_t columns = 90);

// This function prints three significant digits, and never an exponent: 0.0123, 1.23, 123, 12345.
std::string three_digits(double value);
// This function prints 1048576 as "1,048,576".
std::string with_commas(std::uint64_t value);
// This function prints 1500000 as "1.50 MB".
std::string as_bytes(double count);

}  // namespace course
