#pragma once

// This turns measurements into the text of a GPU's file. docs/estimate.md lists its keys.

#include <string>

#include "common/calibrate/measurements.hpp"

namespace course::calibrate {

// Throws InputError if --gpu would not take the name, or if a file would be lost unasked.
void require_place_for_file(const std::string& path, bool may_replace);

// Throws InputError for a GPU that is older than compute capability 7.5.
void require_supported(const Properties& gpu);

// Throws InputError if the measurements cannot be those of an idle GPU.
std::string describe(const Measurements& measured);

}  // namespace course::calibrate
