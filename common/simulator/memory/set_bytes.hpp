#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

#include "common/simulator/memory/code.hpp"
#include "common/simulator/memory/mapping.hpp"

namespace course::sim {

// This has a bit for each byte of an allocation, which tells whether it has been given a value.
//
// A store does not always give one. If a kernel stores a struct that is only partly set, then the
// other bytes are *spoilt*: they have been written, but they are unset. The next add() or fill()
// mends them.
class SetBytes {
 public:
  explicit SetBytes(std::size_t bytes);

  bool has_all() const { return has_all_ && !spoilt_; }
  // A kernel calls this, on several cores at once.
  void add(std::size_t offset, std::size_t bytes);
  void fill(std::size_t offset, std::size_t bytes);  // The host calls this, and it is never undone.
  void copy(std::size_t offset, const SetBytes& from, std::size_t from_offset, std::size_t bytes);

  std::size_t count(std::size_t offset, std::size_t bytes) const;
  std::size_t count_spoilt(std::size_t offset, std::size_t bytes) const;

  // The bits themselves, so that stores can be undone.
  static constexpr std::size_t kBytesPerWord = 64;
  std::span<std::uint64_t> words() const { return words_of(bits_); }

  Code filled_at = 0;  // The latest copy or fill, if there was one.
  Code spoilt_at = 0;  // This is the latest store that has spoilt some bytes.
  // This tells whether some of those bytes may belong to no member of their struct.
  bool may_have_spoilt_gaps = false;

 private:
  friend class SpoilingStores;

  std::uint64_t& spoilt_word(std::size_t number);
  static std::span<std::uint64_t> words_of(const Mapping& bits) {
    return {reinterpret_cast<std::uint64_t*>(bits.start), bits.bytes / sizeof(std::uint64_t)};
  }

  std::size_t bytes_;
  Mapping bits_;
  bool has_all_ = false;
  std::optional<Mapping> spoilt_;  // It has a bit for each byte too, but few allocations need it.
};

// The phase that looks for bugs knows which stores spoil bytes, but its stores are undone. The
// phase that gives the results then mends the same bytes. So this class spoils them again
// afterwards.
class SpoilingStores {
 public:
  void spoil(const std::shared_ptr<SetBytes>& array, std::size_t offset, std::size_t bytes);
  void drop_mended();  // Call this at the end of the first phase.
  void redo() const;

 private:
  // For each array, this has some words of its bits, by their numbers.
  std::map<std::shared_ptr<SetBytes>, std::unordered_map<std::size_t, std::uint64_t>> words_;
};

}  // namespace course::sim
