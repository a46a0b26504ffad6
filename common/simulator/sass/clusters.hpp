#pragma once

// This file lets the replay's scheduler open the barrier of a cluster.

#include "common/simulator/sass/address_spaces.hpp"

namespace course::sim::sass {

// The barrier opens if every thread of the cluster has arrived at it or has ended. The result says
// whether it opened.
bool try_to_open_cluster_barrier(AddressSpaces& spaces);

}  // namespace course::sim::sass
