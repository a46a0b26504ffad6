#pragma once

// This file models managed memory for the estimate of a whole program. Managed memory lives in
// pages, and each page moves to the processor that uses it.

#include <vector>

#include "common/simulator/memory/mapping.hpp"

namespace course::sim {

// The driver handles page faults in memory blocks of this size. They are unrelated to thread
// blocks.
inline constexpr std::size_t kManagedBlockBytes = 2 << 20;

enum class Processor : std::uint8_t { kHost, kGpu };

// A Migration is what the driver has to do before one processor can use a range.
struct Migration {
  double moved_bytes = 0;
  double repeated_bytes = 0;  // This part of the moved bytes has moved the same way before.
  double new_bytes = 0;       // Nobody has used these yet, so they only need room.
  double remote_bytes = 0;    // These stay on the host, and the GPU reaches them across the bus.
  int blocks = 0;             // This many blocks of kManagedBlockBytes have a fault.

  Migration& operator+=(const Migration& more);
};

// ManagedPages knows where each page of one allocation is.
class ManagedPages {
 public:
  // Each hint of cudaMemAdvise is one bit.
  enum Hint : std::uint8_t { kReadMostly = 1, kPrefersHost = 2, kMappedForGpu = 4 };

  explicit ManagedPages(const Range& allocation);

  // If the accesses are too few to touch every page of the range, they are spread evenly over it.
  // The default means that every page is touched.
  Migration access(Processor by, const Range& range, bool writes, double accesses = 1e18);
  Migration prefetch(Processor to, const Range& range);
  void set_hint(const Range& range, Hint hint, bool is_on);

  bool is_only_on_host(Address address) const;

  // The host has just made `access`. It can use the returned range around it without another fault.
  Range settled_around(const Range& access, bool writes) const;

 private:
  struct Page {
    bool is_on[2] = {};  // The index of both arrays is a Processor.
    int moves_to[2] = {};
    std::uint8_t hints = 0;
  };
  enum class Need : std::uint8_t { kRead, kWrite, kPrefetch };

  std::size_t page_of(Address address) const;
  Migration bring(Processor to, const Range& range, Need need, double accesses);

  Range allocation_;
  std::vector<Page> pages_;
};

}  // namespace course::sim
