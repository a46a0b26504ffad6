#pragma once

#include <memory>
#include <unordered_map>

#include "common/simulator/memory/observer.hpp"
#include "common/simulator/ptx/program.hpp"

namespace course::sim::ptx {

// These are the lanes in which a register holds a tainted value, and where that came from.
struct TaintedLanes {
  Mask lanes = 0;
  std::shared_ptr<const Taint> value = {};

  // It is null unless there are such lanes.
  template <class Kind>
  const Kind* as() const {
    return lanes ? std::get_if<Kind>(value.get()) : nullptr;
  }
};

// A frame is one call of a function, by some lanes of a warp.
struct Frame {
  explicit Frame(const Function& function)
      : function(function), registers(function.register_bytes / sizeof(RegisterPiece)) {}

  Code code_of(const Instruction* instruction) const {
    return first_code + static_cast<Code>(instruction - function.code.data());
  }

  const Function& function;
  std::vector<RegisterPiece> registers;
  // They are indexed by the registers' offsets.
  std::unordered_map<std::uint32_t, TaintedLanes> taints;

  Frame* caller = nullptr;  // It is null for the kernel.
  const Instruction* call = nullptr;
  int depth = 0;
  Mask lanes = 0;  // These have not yet returned.
  std::size_t stack_start = 0;
  Code first_code = 0, called_from = 0;
};

}  // namespace course::sim::ptx
