#pragma once

// This file tells whether the program has measured time. A user may mistake such a time for a
// GPU's.

namespace course::sim {

// This is true once the program has asked for the time between two events.
bool has_timed_with_events();
bool has_read_a_clock();

}  // namespace course::sim
