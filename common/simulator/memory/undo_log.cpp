#include "common/simulator/memory/undo_log.hpp"

#include <algorithm>

#include "common/simulator/memory/global_memory.hpp"

namespace course::sim {
namespace {

// A region's last page may be a short one.
std::span<std::byte> content_of(const Region& region, Address page, std::size_t bytes) {
  return {reinterpret_cast<std::byte*>(page), std::min(bytes, region.end() - page)};
}

std::span<std::uint64_t> set_bits_of(const Region& region, Address page, std::size_t words) {
  if (!region.set || region.set->has_all()) return {};
  const auto rest = region.set->words().subspan((page - region.start) / SetBytes::kBytesPerWord);
  return rest.first(std::min(words, rest.size()));
}

}  // namespace

void UndoLog::save_page(const Region& region, Address start) {
  const auto [entry, is_new] = pages_.try_emplace(start);
  Page& page = entry->second;
  latest_start_ = start;
  latest_ = &page;
  if (!is_new) return;
  page.region = &region;
  std::ranges::copy(content_of(region, start, kPageBytes), page.content.begin());
  std::ranges::copy(set_bits_of(region, start, page.set_bits.size()), page.set_bits.begin());
}

void UndoLog::undo() {
  for (const auto& [start, page] : pages_) {
    const auto content = content_of(*page.region, start, kPageBytes);
    const auto set_bits = set_bits_of(*page.region, start, page.set_bits.size());
    if (!page.region->is_for_host_too())
      std::copy_n(page.content.begin(), content.size(), content.begin());
    for (std::size_t i = 0; page.region->is_for_host_too() && i < content.size(); ++i) {
      if (page.is_stored[i]) content[i] = page.content[i];
    }
    std::copy_n(page.set_bits.begin(), set_bits.size(), set_bits.begin());
  }
  pages_.clear();
  latest_start_ = 0;
  for (const Address start : std::exchange(allocations, {}))
    GlobalMemory::instance().discard(start);
}

}  // namespace course::sim
