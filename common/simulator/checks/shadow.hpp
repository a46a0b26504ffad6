#pragma once

// Shadow memory is a record, beside each piece of the real memory, of who last touched it and when.

#include <algorithm>
#include <memory>
#include <vector>

#include "common/simulator/memory/mapping.hpp"

namespace course::sim {

// This has a Cell for each word of an array, made a page at a time. A word is split into four cells
// when a narrower access comes, so that threads may own single bytes while code that moves floats
// pays a quarter of the price.
template <class Cell>
class Shadow {
 public:
  explicit Shadow(std::size_t bytes) : pages_((bytes / kPageBytes + 1) * sizeof(Page)) {}

  // This calls visit(cell, bytes that it covers) for each cell of an aligned access.
  template <class Visit>
  void for_each(std::size_t offset, int width, Visit visit) {
    for (const std::size_t end = offset + width; offset < end;) {
      Page& page = reinterpret_cast<Page*>(pages_.start)[offset / kPageBytes];
      const std::size_t byte = offset % kPageBytes, word = byte / 4;
      if (!page.words) page.words = make_cells(kPageBytes / 4);
      if (width < 4 && !(page.is_split >> word & 1)) {
        if (!page.bytes) page.bytes = make_cells(kPageBytes);
        std::fill_n(page.bytes + 4 * word, 4, page.words[word]);
        page.is_split |= std::uint64_t{1} << word;
      }
      const int bytes = page.is_split >> word & 1 ? 1 : 4;
      visit(bytes == 1 ? page.bytes[byte] : page.words[word], bytes);
      offset += bytes;
    }
  }

  // This calls visit(cell, its offset) for those cells of any range that are there already.
  template <class Visit>
  void for_each_existing(std::size_t offset, std::size_t length, Visit visit) {
    for (const std::size_t end = offset + length; offset < end;) {
      const Page& page = reinterpret_cast<const Page*>(pages_.start)[offset / kPageBytes];
      const std::size_t byte = offset % kPageBytes;
      const bool is_split = page.is_split >> byte / 4 & 1;
      if (page.words) visit(is_split ? page.bytes[byte] : page.words[byte / 4], offset);
      offset += !page.words ? kPageBytes - byte : is_split ? 1 : 4 - byte % 4;
    }
  }

  // This gives the cells of an aligned access to whole words. It is null if those are not there
  // yet, or are split.
  Cell* whole_words(std::size_t offset) const {
    const Page& page = reinterpret_cast<const Page*>(pages_.start)[offset / kPageBytes];
    return page.words && !page.is_split ? page.words + offset % kPageBytes / 4 : nullptr;
  }

  std::size_t bytes() const { return bytes_; }  // Its cells take this much memory.

 private:
  static constexpr std::size_t kPageBytes = 256;
  struct Page {
    Cell *words, *bytes;
    std::uint64_t is_split;  // This has a bit for each word.
  };

  [[gnu::cold]] Cell* make_cells(std::size_t count) {
    bytes_ += count * sizeof(Cell);
    return cells_.emplace_back(std::make_unique<Cell[]>(count)).get();
  }

  Mapping pages_;
  std::vector<std::unique_ptr<Cell[]>> cells_;
  std::size_t bytes_ = 0;
};

}  // namespace course::sim
