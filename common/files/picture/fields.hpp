#pragma once

// These functions read numbers and substrings from a file's bytes, and are safe if the file is too
// short. Past the end, a number is 0 and a substring is empty.

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace course {

inline std::string_view piece(std::string_view data, std::size_t at,
                              std::size_t size = std::string_view::npos) {
  return data.substr(std::min(at, data.size()), size);
}

inline std::size_t number(std::string_view data, std::size_t at, int bytes, bool big_endian) {
  if (at + bytes > data.size()) return 0;
  std::size_t value = 0;
  for (int i = 0; i < bytes; ++i) {
    value = value << 8 | static_cast<unsigned char>(data[at + (big_endian ? i : bytes - 1 - i)]);
  }
  return value;
}

inline std::size_t big_endian(std::string_view data, std::size_t at, int bytes) {
  return number(data, at, bytes, true);
}
inline std::size_t little_endian(std::string_view data, std::size_t at, int bytes) {
  return number(data, at, bytes, false);
}

}  // namespace course
