#pragma once

// What takes nvcc seconds is kept in the build's folder, until its source changes.

#include <functional>

#include "common/simulator/compiler/listing.hpp"
#include "common/simulator/compiler/nvcc.hpp"

namespace course::sim {

// Returns what `make` gave for this subject, unless the source, its headers, the tools or the
// setting have changed.
std::string cached(const std::string& subject, const Source& source, const std::string& setting,
                   const std::function<std::string()>& make);

const Listing* cached_listing(const Source& source, const Gpu& gpu);  // Null if nvcc makes none.

}  // namespace course::sim
