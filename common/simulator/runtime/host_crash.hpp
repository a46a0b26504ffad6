#pragma once

// This file turns a crash of the host's code into a finding.

namespace course::sim {

// After a crash, `finish` is called to print the findings and to end the process. If `finish`
// returns, the process dies of the signal.
void report_host_crashes(void (*finish)());

}  // namespace course::sim
