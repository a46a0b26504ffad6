#pragma once

#include <array>
#include <bitset>
#include <unordered_map>
#include <vector>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// Only one phase of a launch gives its results. The others store to global memory too, so they keep
// what was there, and put it back when they end.
class UndoLog {
 public:
  UndoLog() = default;
  ~UndoLog() { undo(); }
  UndoLog(const UndoLog&) = delete;
  UndoLog& operator=(const UndoLog&) = delete;

  // Call this before a store that stays within an aligned piece of 16 bytes.
  void save(const Region& region, std::size_t offset, std::size_t bytes) {
    const Address start = region.start + offset / kPageBytes * kPageBytes;
    if (start != latest_start_) save_page(region, start);
    for (std::size_t i = 0; region.is_for_host_too() && i < bytes; ++i)
      latest_->is_stored.set(offset % kPageBytes + i);
  }

  std::vector<Address> allocations;  // These come from malloc in a kernel. They are freed again.

  void undo();
  std::size_t bytes() const { return pages_.size() * sizeof(Page); }

 private:
  static constexpr std::size_t kPageBytes = 256;

  struct Page {
    const Region* region;
    std::array<std::byte, kPageBytes> content;
    std::array<std::uint64_t, kPageBytes / SetBytes::kBytesPerWord> set_bits;
    std::bitset<kPageBytes> is_stored;  // Another host thread may be using the bytes in between.
  };

  void save_page(const Region& region, Address start);

  std::unordered_map<Address, Page> pages_;
  Address latest_start_ = 0;
  Page* latest_ = nullptr;
};

}  // namespace course::sim
