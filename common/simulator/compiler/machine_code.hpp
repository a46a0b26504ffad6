#pragma once

// A file's kernels as one kind of GPU runs them.

#include "common/simulator/compiler/device_code.hpp"
#include "common/simulator/compiler/listing.hpp"

namespace course::sim {

enum class Detail {
  kResources,  // Registers, shared memory and the stack. That needs no other program.
  kSass,       // Also the machine code, which takes nvdisasm half a second.
};

// For another architecture than its own, the source is compiled again. Each listing is made once.
// Any thread may call this. Throws InputError if it cannot be made.
const Listing& listing_of(const DeviceCode& code, int architecture, Detail detail);

}  // namespace course::sim
