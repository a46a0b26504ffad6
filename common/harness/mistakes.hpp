#pragma once

// These helpers let a check say which entries of a result are wrong, and why.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace course {

// A check reports each entry that it compares to this class. The class counts the wrong entries,
// keeps a sample of them, and looks for a pattern in their places.
class Mistakes {
 public:
  struct Place {
    std::int64_t row, col;
  };

  Mistakes(std::int64_t rows, std::int64_t cols) : rows_(rows), cols_(cols) {}

  void add_right(Place place);
  void add_wrong(Place place, bool unwritten);

  std::optional<Place> first() const {
    return sample_.empty() ? std::nullopt : std::optional(sample_.front());
  }
  // The sample holds the first wrong entry, and a random choice of the others.
  const std::vector<Place>& sample() const { return sample_; }

  // count() returns text such as "3 of 1,024 wrong". pattern() returns a likely cause, if the
  // places of the unwritten entries suggest one.
  std::string count() const;
  std::optional<std::string> pattern() const;

 private:
  std::int64_t rows_, cols_;
  std::int64_t seen_ = 0, wrong_ = 0, unwritten_ = 0;
  std::int64_t written_ = 0;
  Place written_corner_{0, 0};  // This is one past the last row and column that were written.
  std::vector<Place> sample_;
};

// This function asks `explain` for the cause of each wrong entry. It returns that cause only if all
// entries have the same one. `entries` must not be empty.
template <class Entry, class Explain>
std::optional<std::string> agreed(const std::vector<Entry>& entries, Explain explain) {
  std::optional<std::string> cause = explain(entries.front());
  for (std::size_t i = 1; cause && i < entries.size(); ++i) {
    if (explain(entries[i]) != cause) return std::nullopt;
  }
  return cause;
}

// The result is true if all these bytes still hold kPoison, with which every output starts.
bool is_unwritten(const void* value, std::size_t bytes);

}  // namespace course
