#pragma once

// This file describes the block that an inspection looks at.

#include "common/simulator/checks/phrases.hpp"
#include "common/simulator/inspect/instrumented_program.hpp"

namespace course::sim::inspect {

struct InspectedBlock {
  InstrumentedProgram& program;
  const Phrases& say;
  std::string kernel;
  std::string shape;     // An example is "<<<(2,2), (32,8)>>>".
  std::uint64_t launch;  // Launches are counted from 1.
  std::uint64_t block;
};

// An Ending says how the block's run ended.
enum class Ending : std::uint8_t { kFinished, kFailed, kStopped };

}  // namespace course::sim::inspect
