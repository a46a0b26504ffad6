#pragma once

// The hardware's price list: what one request costs.

#include <algorithm>
#include <utility>

#include "common/simulator/memory/request.hpp"

namespace course::sim {

// Global memory moves whole 32-byte sectors, so a request costs each sector that it touches.
// Shared memory serves one word from each of its 32 banks in a wavefront, so a request costs as
// many wavefronts as the busiest bank has distinct words.
Cost cost_of(const Request& request);

// This gives how many neighbouring lanes a wavefront can serve at best: 32, or fewer for wide
// accesses.
int lanes_per_wavefront(const Request& request);

// This gives what shared memory would charge. L1 is the same memory, and has the same banks.
std::uint64_t wavefronts_of(const Request& request);

// These are the addresses of the lanes that take part, in rising order.
class SortedAddresses {
 public:
  explicit SortedAddresses(const Request& request);
  const std::uint64_t* begin() const { return addresses_.data(); }
  const std::uint64_t* end() const { return addresses_.data() + count_; }

 private:
  std::array<std::uint64_t, kLanes> addresses_;
  int count_ = 0;
};

// This calls visit(sector, the most lanes at any one address in it).
void for_each_sector(const Request& request, auto visit) {
  const SortedAddresses addresses(request);
  int in_a_row = 0, most = 0;
  for (const std::uint64_t* at = addresses.begin(); at != addresses.end(); ++at) {
    in_a_row = in_a_row > 0 && at[-1] == *at ? in_a_row + 1 : 1;
    most = std::max(most, in_a_row);
    if (at + 1 == addresses.end() || at[1] / kSectorBytes != *at / kSectorBytes)
      visit(*at / kSectorBytes, std::exchange(most, 0));
  }
}

// This calls visit(cache line, a bit for each of its sectors that is touched, distinct bytes asked
// for).
void for_each_line(const Request& request, auto visit) {
  const SortedAddresses addresses(request);
  unsigned sectors = 0;
  int bytes = 0;
  for (const std::uint64_t* at = addresses.begin(); at != addresses.end(); ++at) {
    if (bytes == 0 || at[-1] != *at) bytes += request.width;
    sectors |= 1U << *at % kLineBytes / kSectorBytes;
    if (at + 1 == addresses.end() || at[1] / kLineBytes != *at / kLineBytes)
      visit(*at / kLineBytes, std::exchange(sectors, 0), std::exchange(bytes, 0));
  }
}

}  // namespace course::sim
