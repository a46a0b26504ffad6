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
  if (spoilt_) [[unlikely]] {
    for_each_word(offset, bytes,
                  [words = words_of(*spoilt_)](std::size_t number, std::uint64_t mask) {
                    const std::atomic_ref word(words[number]);
                    if (word.load(std::memory_order_relaxed) & mask)
                      word.fetch_and(~mask, std::memory_order_relaxed);
                  });
  }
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
  if (bytes == bytes_) {
    has_all_ = true;
    spoilt_.reset();
    may_have_spoilt_gaps = false;
  }
  add(offset, bytes);
}

void SetBytes::copy(std::size_t offset, const SetBytes& from, std::size_t from_offset,
                    std::size_t bytes) {
  const std::size_t set = from.count(from_offset, bytes);
  const std::size_t spoilt = from.count_spoilt(from_offset, bytes);
  if (set + spoilt == bytes) {
    fill(offset, bytes);
  } else {
    for (std::size_t i = 0; i < bytes && set + spoilt > 0; ++i) {
      if (from.count(from_offset + i, 1) || from.count_spoilt(from_offset + i, 1))
        add(offset + i, 1);
    }
  }
  if (spoilt == 0) return;
  for (std::size_t i = 0; i < bytes; ++i) {
    const std::uint64_t bit = from.count_spoilt(from_offset + i, 1);
    spoilt_word((offset + i) / kBits) |= bit << (offset + i) % kBits;
  }
  spoilt_at = from.spoilt_at;
  may_have_spoilt_gaps = may_have_spoilt_gaps || from.may_have_spoilt_gaps;
}

std::uint64_t& SetBytes::spoilt_word(std::size_t number) {
  if (!spoilt_) spoilt_.emplace(bits_.bytes);
  return words_of(*spoilt_)[number];
}

std::size_t SetBytes::count(std::size_t offset, std::size_t bytes) const {
  if (has_all()) return bytes;
  std::size_t set = 0;
  for_each_word(offset, bytes, [&](std::size_t number, std::uint64_t mask) {
    if (spoilt_) mask &= ~words_of(*spoilt_)[number];
    set += std::popcount(has_all_ ? mask : words()[number] & mask);
  });
  return set;
}

std::size_t SetBytes::count_spoilt(std::size_t offset, std::size_t bytes) const {
  if (!spoilt_) return 0;
  std::size_t spoilt = 0;
  for_each_word(offset, bytes,
                [&, words = words_of(*spoilt_)](std::size_t number, std::uint64_t mask) {
                  spoilt += std::popcount(words[number] & mask);
                });
  return spoilt;
}

void SpoilingStores::spoil(const std::shared_ptr<SetBytes>& array, std::size_t offset,
                           std::size_t bytes) {
  for_each_word(offset, bytes, [&, &words = words_[array]](std::size_t number, std::uint64_t mask) {
    array->spoilt_word(number) |= mask;
    words[number] |= mask;
  });
}

void SpoilingStores::drop_mended() {
  for (auto& [array, words] : words_) {
    for (auto& [number, mask] : words) mask &= array->spoilt_word(number);
  }
}

void SpoilingStores::redo() const {
  for (const auto& [array, words] : words_) {
    for (const auto& [number, mask] : words) array->spoilt_word(number) |= mask;
  }
}

}  // namespace course::sim
