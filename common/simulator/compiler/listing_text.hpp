#pragma once

// This file has the helpers that listing.cpp and listing_sass.cpp share.

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/simulator/compiler/listing.hpp"

namespace course::sim {

using ListingLines = std::vector<std::string_view>;
inline constexpr std::size_t kNotFound = std::string_view::npos;

// The result starts just after `before`, and ends at the first of the characters in `after`.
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

// PtxPlaces holds the lines of the user's files that the PTX names.
struct PtxPlaces {
  std::set<SourceLine> all;
  std::map<std::size_t, CallStack> from_line;  // The key is a line of the PTX, counted from 1.
};

// This function reads nvdisasm's lines, and adds the machine code and the data to the listing.
void read_sass(const ListingLines& lines, const PtxPlaces& places, Listing& listing);

}  // namespace course::sim
