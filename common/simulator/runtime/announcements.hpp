#pragma once

// These functions tell the current Recording's listener how the program uses memory.

#include "common/simulator/runtime/listener.hpp"
#include "common/simulator/runtime/stream_order.hpp"

namespace course::sim {

Listener* current_listener();  // The result is null if nobody listens.

void announce_work(const Work& work);
void announce_host_access(const Range& access, Action action);

}  // namespace course::sim
