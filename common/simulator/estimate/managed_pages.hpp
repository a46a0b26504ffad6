#pragma once

// Managed memory lives in pages, and each page moves to the side that uses it.

#include <vector>

#include "common/simulator/memory/mapping.hpp"

namespace course::sim {

// The driver handles page faults in blocks of this size.
inline constexpr std::size_t kManagedBlockBytes = 2 << 20;

enum class Processor : std::uint8_t { kHost, kGpu };

// What the driver has to do before one side can use a range.
struct Migration {
  double moved_bytes = 0;
  double repeated_bytes = 0;  // This part of them has moved that way before.
  double new_bytes = 0;       // Nobody has used these yet, so they only need room.
  double remote_bytes = 0;    // These stay on the host, and the GPU reaches them across the bus.
  int blocks = 0;             // So many blocks have a fault.

  Migration& operator+=(const Migration& more);
};

// The pages of one allocation.
class ManagedPages {
 public:
  // The hints of cudaMemAdvise, as bits.
  enum Hint : std::uint8_t { kReadMostly = 1, kPrefersHost = 2, kMappedForGpu = 4 };

  explicit ManagedPages(const Range& allocation);

  // If the accesses are too few to touch every page of the range, they are spread evenly over it.
  Migration access(Processor by, const Range& range, bool writes, double accesses = 1e18);
  Migration prefetch(Processor to, const Range& range);
  void set_hint(const Range& range, Hint hint, bool is_on);

  bool is_only_on_host(Address address) const;

  // The host can use this range, around an access that it has just made, without another fault.
  Range settled_around(const Range& access, bool writes) const;

 private:
  struct Page {
    bool is_on[2] = {};  // This and the next are for each Processor.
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
