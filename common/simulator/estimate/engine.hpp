#pragma once

// This file models an engine, which is a part of a GPU that streams compete for. The SMs are one
// engine, and each direction of the bus is another.

#include <map>

namespace course::sim {

class Engine {
 public:
  // This function reserves a share of the engine, from 0 to 1, for `ms` milliseconds. It returns
  // the start of the first interval, at `ready_ms` or later, in which that share is free. The
  // interval may lie before earlier reservations, because a waiting stream does not hold up other
  // streams.
  double reserve(double ready_ms, double ms, double share = 1);

 private:
  // Each entry has a time, and the share that is in use from then until the next entry.
  std::map<double, double> use_ = {{0, 0}};
};

}  // namespace course::sim
