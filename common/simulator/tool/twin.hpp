#pragma once

// A program's twin is the same file compiled for speed. It is built when a launch first needs it,
// and loaded into the program.

#include <map>
#include <sim/launch.hpp>

#include "common/simulator/memory/mapping.hpp"
#include "common/simulator/recording.hpp"
#include "common/support/process.hpp"

namespace course::sim {

class Twin {
 public:
  explicit Twin(const Command& command);

  // Hands over the twin's version of the call or, if that would not do the same, the call itself.
  void with_optimised(const KernelCall& call, const Recording::Use& use) const;

 private:
  std::map<std::string, Address> functions_, own_variables_;  // By the linker's names.
};

}  // namespace course::sim
