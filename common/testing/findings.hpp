#pragma once

#include "common/device/check.hpp"
#include "common/simulator/simulator.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

// Runs the launches. On the simulator they are traced, and any finding fails the test.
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
