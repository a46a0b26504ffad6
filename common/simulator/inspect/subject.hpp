#pragma once

#include "common/simulator/checks/phrases.hpp"
#include "common/simulator/inspect/instrumented_program.hpp"

namespace course::sim::inspect {

// The block that is inspected.
struct Subject {
  InstrumentedProgram& program;
  const Phrases& say;
  std::string kernel;
  std::string shape;     // "<<<(2,2), (32,8)>>>"
  std::uint64_t launch;  // The first is 1.
  std::uint64_t block;
};

// How its run came to an end.
enum class Ending : std::uint8_t { kFinished, kFailed, kStopped };

}  // namespace course::sim::inspect
