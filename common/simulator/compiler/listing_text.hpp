#pragma once

// What the readers of PTX and of machine code share.

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/simulator/compiler/listing.hpp"

namespace course::sim {

using ListingLines = std::vector<std::string_view>;
inline constexpr std::size_t kNotFound = std::string_view::npos;

// The text from just after `before` up to the first of the characters `after`.
inline std::string_view between(std::string_view line, std::string_view before, const char* after) {
  const std::size_t found = line.find(before);
  if (found == kNotFound) return {};
  line.remove_prefix(found + before.size());
  return line.substr(0, line.find_first_of(after));
}

inline std::uint64_t leading_number(std::string_view text) {
  return std::strtoull(std::string(text).c_str(), nullptr, 0);
}

inline CompiledKernel* kernel_with_symbol(Listing& listing, std::string_view symbol) {
  const auto kernel = std::ranges::find(listing.kernels, symbol, &CompiledKernel::symbol);
  return kernel == listing.kernels.end() ? nullptr : &*kernel;
}

// The places in the user's files that the PTX names.
struct PtxPlaces {
  std::set<SourceLine> all;
  std::map<std::size_t, CallStack> from_line;  // Of the PTX, counting from 1.
};

// Adds the kernels' machine code, and the sections of data, from nvdisasm's lines.
void read_sass(const ListingLines& lines, const PtxPlaces& places, Listing& listing);

}  // namespace course::sim
