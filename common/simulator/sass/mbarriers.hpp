#pragma once

// This file replays the instructions for mbarriers. An mbarrier is 8 bytes of shared memory that
// count arrivals. When all arrivals have come, its phase flips.

#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {

void arrive_on_ampere_mbarrier(Execution& x);

// Hopper's mbarrier also counts the bytes of copies that are under way.
void use_hopper_mbarrier(Execution& x);
void arrive_on_hopper_mbarrier_after_copies(Execution& x);
void complete_bytes(AddressSpaces& spaces, std::uint32_t mbarrier, std::uint32_t bytes,
                    const Arrival& arrival);

}  // namespace course::sim::sass
