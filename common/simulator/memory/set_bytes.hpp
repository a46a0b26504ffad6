#pragma once

#include <algorithm>
#include <cstring>
#include <optional>

#include "common/simulator/memory/mapping.hpp"

namespace course::sim {

// Which bytes of an allocation have been given a value.
class SetBytes {
 public:
  explicit SetBytes(std::size_t bytes) : bytes_(bytes) {}

  void add(std::size_t offset, std::size_t bytes) {
    all_ = all_ || bytes == bytes_;
    if (!all_) std::memset(at(offset), 1, bytes);
  }
  void copy(std::size_t offset, SetBytes& from, std::size_t from_offset, std::size_t bytes) {
    if (from.all_) return add(offset, bytes);
    if (!all_) std::memmove(at(offset), from.at(from_offset), bytes);
  }
  std::size_t count(std::size_t offset, std::size_t bytes) {
    return all_ ? bytes : std::count(at(offset), at(offset + bytes), 1);
  }

  std::uintptr_t filled_at = 0;  // The code of the latest copy or fill, if there was one.

 private:
  char* at(std::size_t offset) {
    if (!flags_) flags_.emplace(bytes_);
    return reinterpret_cast<char*>(flags_->start + offset);
  }

  std::size_t bytes_;
  std::optional<Mapping> flags_;
  bool all_ = false;
};

}  // namespace course::sim
