#pragma once

// This file gets the listing of a source file's kernels for one kind of GPU.

#include "common/simulator/compiler/device_code.hpp"
#include "common/simulator/compiler/listing.hpp"

namespace course::sim {

enum class Detail {
  kResources,  // The listing has registers, shared memory and stack. That needs no other program.
  kSass,       // The listing also has the machine code, which takes nvdisasm half a second.
};

// If the code was compiled for another architecture, the source is compiled again. Each listing is
// made only once, and any thread may ask for it. A failure throws InputError.
const Listing& listing_of(const DeviceCode& code, int architecture, Detail detail);

}  // namespace course::sim
