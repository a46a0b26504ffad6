#pragma once

namespace course::sim {

// From now on, a crash of the host's code becomes a finding. `finish` is then called to print the
// findings and to end the process. If it returns, the process dies of the signal.
void report_host_crashes(void (*finish)());

}  // namespace course::sim
