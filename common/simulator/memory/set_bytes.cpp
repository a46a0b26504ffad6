#include "common/simulator/memory/set_bytes.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace course::sim {
namespace {

constexpr std::size_t kBits = SetBytes::kBytesPerWord;

// This calls visit(word, mask) for the bits from `first` on.
void for_each_word(std::size_t first, std::size_t count, auto visit) {
  for (const std::size_t end = first + count; first < end;) {
    const std::size_t bits = std::min(end - first, kBits - first % kBits);
    visit(first / kBits, ~std::uint64_t{0} >> (kBits - bits) << first % kBits);
    first += bits;
  }
}

}  // namespace

SetBytes::SetBytes(std::size_t bytes)
    : bytes_(bytes), bits_((bytes / kBits + 1) * sizeof(std::uint64_t)) {}

void SetBytes::add(std::size_t offset, std::size_t bytes) {
  if (has_all_) return;
  for_each_word(offset, bytes, [&](std::size_t number, std::uint64_t mask) {
    const std::atomic_ref word(words()[number]);
    if (mask == ~std::uint64_t{0}) {
      word.store(mask, std::memory_order_relaxed);
    } else if (~word.load(std::memory_order_relaxed) & mask) {
      word.fetch_or(mask, std::memory_order_relaxed);
    }
  });
}

void SetBytes::fill(std::size_t offset, std::size_t bytes) {
  has_all_ = has_all_ || bytes == bytes_;
  add(offset, bytes);
}

void SetBytes::copy(std::size_t offset, const SetBytes& from, std::size_t from_offset,
                    std::size_t bytes) {
  const std::size_t set = from.count(from_offset, bytes);
  if (set == bytes) return fill(offset, bytes);
  for (std::size_t i = 0; i < bytes && set > 0; ++i) {
    if (from.count(from_offset + i, 1)) add(offset + i, 1);
  }
}

std::size_t SetBytes::count(std::size_t offset, std::size_t bytes) const {
  if (has_all_) return bytes;
  std::size_t set = 0;
  for_each_word(offset, bytes, [&](std::size_t number, std::uint64_t mask) {
    set += std::popcount(words()[number] & mask);
  });
  return set;
}

}  // namespace course::sim
