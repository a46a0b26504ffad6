// This file moves managed pages between the host and the GPU, as the driver would, and counts the
// faults.

#include "common/simulator/estimate/managed_pages.hpp"

#include <algorithm>
#include <utility>

#include "common/simulator/gpus/host_rates.hpp"

namespace course::sim {
namespace {

// The driver moves at least 64 kB for a fault, even where the host's own pages are smaller.
constexpr std::size_t kManagedPageBytes = 64 << 10,
                      kPagesInBlock = kManagedBlockBytes / kManagedPageBytes;

}  // namespace

Migration& Migration::operator+=(const Migration& more) {
  moved_bytes += more.moved_bytes;
  repeated_bytes += more.repeated_bytes;
  new_bytes += more.new_bytes;
  remote_bytes += more.remote_bytes;
  blocks += more.blocks;
  return *this;
}

ManagedPages::ManagedPages(const Range& allocation)
    : allocation_(allocation),
      pages_((allocation.bytes + kManagedPageBytes - 1) / kManagedPageBytes) {}

std::size_t ManagedPages::page_of(Address address) const {
  const Address inside = std::clamp(address, allocation_.start, allocation_.end() - 1);
  return (inside - allocation_.start) / kManagedPageBytes;
}

// This function makes each touched page of the range usable by the processor `to`.
Migration ManagedPages::bring(Processor to, const Range& range, Need need, double accesses) {
  const auto here = static_cast<std::size_t>(to), there = 1 - here;
  const std::size_t first = page_of(range.start), last = page_of(range.end() - 1);
  const auto step = static_cast<std::size_t>(
      std::max(1.0, static_cast<double>(last - first) / std::max(1.0, accesses - 1)));

  // The driver notices a page that goes back and forth, and then leaves it on the host.
  const double most_trips =
      kTripsUntilPinned + kTripsForEachKilobyte * static_cast<double>(range.bytes) / 1024;

  Migration migration;
  std::size_t latest_block = SIZE_MAX;
  for (std::size_t i = first; i <= last; i += step) {
    Page& page = pages_[i];
    const auto bytes =
        static_cast<double>(std::min(kManagedPageBytes, allocation_.bytes - i * kManagedPageBytes));
    const bool may_share = (page.hints & kReadMostly) && need != Need::kWrite;
    const bool is_mapped = (page.hints & kPrefersHost) || page.moves_to[here] >= most_trips ||
                           ((page.hints & kMappedForGpu) && page.is_on[there]);
    if (to == Processor::kGpu && need != Need::kPrefetch && is_mapped && !page.is_on[here] &&
        !may_share) {
      migration.remote_bytes += bytes;
      page.is_on[there] = true;
      continue;
    }
    // A write to a page that both processors have moves nothing. But the other copy must be
    // dropped, which is a fault.
    const bool has_fault = !page.is_on[here] || (page.is_on[there] && !may_share);
    if (has_fault && std::exchange(latest_block, i / kPagesInBlock) != i / kPagesInBlock)
      ++migration.blocks;
    if (!page.is_on[here] && page.is_on[there]) {
      migration.moved_bytes += bytes;
      if (page.moves_to[here]++ > 0) migration.repeated_bytes += bytes;
    } else if (!page.is_on[here]) {
      migration.new_bytes += bytes;
    }
    page.is_on[here] = true;
    page.is_on[there] = page.is_on[there] && may_share;
  }
  return migration;
}

Migration ManagedPages::access(Processor by, const Range& range, bool writes, double accesses) {
  return bring(by, range, writes ? Need::kWrite : Need::kRead, accesses);
}

Migration ManagedPages::prefetch(Processor to, const Range& range) {
  return bring(to, range, Need::kPrefetch, static_cast<double>(pages_.size()));
}

void ManagedPages::set_hint(const Range& range, Hint hint, bool is_on) {
  for (std::size_t i = page_of(range.start); i <= page_of(range.end() - 1); ++i)
    pages_[i].hints = is_on ? pages_[i].hints | hint : pages_[i].hints & ~hint;
}

bool ManagedPages::is_only_on_host(Address address) const {
  const auto [on_host, on_gpu] = pages_[page_of(address)].is_on;
  return on_host && !on_gpu;
}

Range ManagedPages::settled_around(const Range& access, bool writes) const {
  // The search runs for every page that the host fills, so it looks at only this many pages.
  constexpr std::size_t kFarthest = 4096;
  const auto is_settled = [&](std::size_t i) {
    const auto [on_host, on_gpu] = pages_[i].is_on;
    return on_host && !(writes && on_gpu);
  };
  const std::size_t middle = page_of(access.start);
  std::size_t first = middle, end = page_of(access.end() - 1) + 1;
  while (first > 0 && middle - first < kFarthest && is_settled(first - 1)) --first;
  while (end < pages_.size() && end - middle < kFarthest && is_settled(end)) ++end;
  return {allocation_.start + first * kManagedPageBytes, (end - first) * kManagedPageBytes};
}

}  // namespace course::sim
