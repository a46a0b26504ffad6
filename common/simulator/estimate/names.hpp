#pragma once

// This file leads from the replay's numbers back to the user's source.

#include <algorithm>
#include <functional>
#include <map>

#include "common/simulator/compiler/source_line.hpp"
#include "common/simulator/sass/listeners.hpp"

namespace course::sim {

// Names turns the index of an instruction into its source line, and the number of an array into its
// name.
struct Names {
  std::function<SourceLine(sass::InstructionIndex)> line;
  std::function<CallStack(sass::InstructionIndex)> called_from;
  std::function<std::string(std::uint64_t)> array;
};

// A helper function may be called from several places. CostlyCalls finds the place that causes most
// of a cost.
class CostlyCalls {
 public:
  void add(const CallStack& called_from, double cost) { costs_[called_from] += cost; }

  CallStack costliest() const {
    const auto most =
        std::ranges::max_element(costs_, {}, [](const auto& call) { return call.second; });
    return most == costs_.end() ? CallStack{} : most->first;
  }

 private:
  std::map<CallStack, double> costs_;
};

}  // namespace course::sim
