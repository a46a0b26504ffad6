#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "common/simulator/compiler/source_line.hpp"
#include "common/simulator/sass/listeners.hpp"

namespace course::sim {

// What the indices of a kernel's instructions, and the numbers of its arrays, stand for.
struct Names {
  std::function<SourceLine(sass::InstructionIndex)> line;
  std::function<CallStack(sass::InstructionIndex)> called_from;
  std::function<std::string(std::uint64_t)> array;
};

// A helper may be called from several places. This finds the one that causes most of a cost.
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
