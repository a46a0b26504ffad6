#pragma once

// This file turns the probes' measurements into a description of a GPU, which is the .ini file that
// --gpu takes.

#include <string>

#include "common/calibrate/measurements.hpp"

namespace course::calibrate {

// require_place_for_file() throws InputError if --gpu would not accept the name, or if the file
// exists and `may_replace` is false.
void require_place_for_file(const std::string& path, bool may_replace);

// require_supported() throws InputError for a GPU that is older than compute capability 7.5.
void require_supported(const Properties& gpu);

// describe() returns the text of the file. It throws InputError if the measurements cannot be those
// of an idle GPU.
std::string describe(const Measurements& measured);

}  // namespace course::calibrate
