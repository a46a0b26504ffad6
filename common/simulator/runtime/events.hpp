#pragma once

namespace course::sim {

// Whether the program has asked for the time between two events, which it may take for a GPU's.
bool has_timed_with_events();
bool has_read_a_clock();

}  // namespace course::sim
