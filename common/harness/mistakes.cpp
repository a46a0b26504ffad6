// This file counts the wrong entries of a matrix, and recognises an output that was only partly
// written.

#include "common/harness/mistakes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/harness/random.hpp"
#include "common/harness/verdict.hpp"
#include "common/support/text.hpp"

namespace course {

void Mistakes::add_right(Place place) {
  ++seen_;
  ++written_;
  written_corner_ = {std::max(written_corner_.row, place.row + 1),
                     std::max(written_corner_.col, place.col + 1)};
}

void Mistakes::add_wrong(Place place, bool unwritten) {
  // This is reservoir sampling: every wrong entry has about the same chance to be in the sample.
  // Slot 0 always keeps the first wrong entry. The seed, 5, is arbitrary.
  constexpr std::size_t kMostSampled = 24;
  if (sample_.size() < kMostSampled) {
    sample_.push_back(place);
  } else if (const std::size_t slot = 1 + random_bits(5, wrong_) % wrong_; slot < kMostSampled) {
    sample_[slot] = place;
  }
  ++wrong_;
  // A wrong value still shows how far the step wrote, and add_right() records that.
  if (!unwritten) return add_right(place);
  ++seen_;
  ++unwritten_;
}

std::string Mistakes::count() const {
  return fmt::format("{} of {}{} wrong", with_commas(wrong_), with_commas(seen_),
                     seen_ < rows_ * cols_ ? " examined" : "");
}

std::optional<std::string> Mistakes::pattern() const {
  if (unwritten_ == 0) return std::nullopt;
  if (written_ == 0) {
    return "nothing was written, or the output was added to before it was set: it starts as "
           "rubbish";
  }
  if (wrong_ > unwritten_) return std::nullopt;
  const auto [rows, cols] = written_corner_;
  if (rows < rows_ || cols < cols_) {
    return fmt::format(
        "the edge was not written, only the first {} of {} rows and {} of {} columns.\nIs the "
        "number of blocks rounded down, or are two sizes swapped?\nOr does the kernel expect "
        "another grid than it is launched with, return too early, or store at the wrong index?",
        rows, rows_, cols, cols_);
  }
  return "what was written is right, but some entries were never written";
}

bool is_unwritten(const void* value, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(value);
  return std::all_of(first, first + bytes, [](std::byte byte) { return byte == kPoison; });
}

}  // namespace course
