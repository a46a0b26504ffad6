#pragma once

#include <array>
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

  // Call this before an aligned store of up to 16 bytes.
  void save(const Region& region, std::size_t offset) {
    const Address page = region.start + offset / kPageBytes * kPageBytes;
    if (page != latest_) save_page(region, latest_ = page);
  }

  std::vector<Address> allocations;  // From malloc in a kernel. They are freed again.

  void undo();
  std::size_t bytes() const { return pages_.size() * sizeof(Page); }

 private:
  static constexpr std::size_t kPageBytes = 256;

  struct Page {
    const Region* region;
    std::array<std::byte, kPageBytes> content;
    std::array<std::uint64_t, kPageBytes / SetBytes::kBytesPerWord> set_bits;
  };

  void save_page(const Region& region, Address start);

  std::unordered_map<Address, Page> pages_;
  Address latest_ = 0;
};

}  // namespace course::sim
