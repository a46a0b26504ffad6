#pragma once

// A finding is a bug that the simulator reports, such as a race. This helper makes a test fail on
// any finding.

#include "common/device/check.hpp"
#include "common/simulator/simulator.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

// This function calls `launches`. On the simulator, it also checks them for findings. On a GPU, it
// only runs them.
template <class Launches>
void check_no_findings(Launches launches) {
  if constexpr (kSimulated) {
    const sim::Recording recording;
    launches();
    for (const sim::Finding& finding : recording.report.findings) FAIL_CHECK(describe(finding));
  } else {
    launches();
  }
}

}  // namespace course::testing
