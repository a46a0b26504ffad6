#pragma once

#include "common/simulator/ptx/debug_info.hpp"

namespace course::sim::ptx {

// In the debug PTX, a line of a __forceinline__ helper does not say where the helper was called.
// The debug information does: it has the labels between which each such call lies.
class InlinedCalls {
 public:
  InlinedCalls(const SourceFunction& source, std::vector<Location>& locations)
      : source_(source), locations_(locations) {}

  // This takes a function's statements in order, and gives each a location that leads to its
  // callers.
  int locate(const Statement& statement);

 private:
  struct OpenCall {
    std::string_view last_label;
    int location;
  };

  int within_open_call(Location location);

  const SourceFunction& source_;
  std::vector<Location>& locations_;
  std::vector<OpenCall> open_;  // The innermost is the last.
};

}  // namespace course::sim::ptx
