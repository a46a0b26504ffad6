#pragma once

#include <cstdint>
#include <span>

#include "common/simulator/memory/code.hpp"
#include "common/simulator/memory/mapping.hpp"

namespace course::sim {

// This has a bit for each byte of an allocation, which tells whether it has been given a value.
class SetBytes {
 public:
  explicit SetBytes(std::size_t bytes);

  bool has_all() const { return has_all_; }
  // A kernel calls this, on several cores at once.
  void add(std::size_t offset, std::size_t bytes);
  void fill(std::size_t offset, std::size_t bytes);  // The host calls this, and it is never undone.
  void copy(std::size_t offset, const SetBytes& from, std::size_t from_offset, std::size_t bytes);
  std::size_t count(std::size_t offset, std::size_t bytes) const;

  // The bits themselves, so that stores can be undone.
  static constexpr std::size_t kBytesPerWord = 64;
  std::span<std::uint64_t> words() const {
    return {reinterpret_cast<std::uint64_t*>(bits_.start), bits_.bytes / sizeof(std::uint64_t)};
  }

  Code filled_at = 0;  // The latest copy or fill, if there was one.

 private:
  std::size_t bytes_;
  Mapping bits_;
  bool has_all_ = false;
};

}  // namespace course::sim
