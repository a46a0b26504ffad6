#pragma once

// An engine is a part of a GPU that streams compete for: the SMs, or one direction of the bus.

#include <map>

namespace course::sim {

class Engine {
 public:
  // Books a share of the engine, from 0 to 1, for the first stretch of `ms` in which that much is
  // free, at `ready_ms` or later. Returns when the stretch starts. It may lie before stretches that
  // were booked earlier, since a stream that has to wait does not hold up the others.
  double book(double ready_ms, double ms, double share = 1);

 private:
  std::map<double, double> use_ = {{0, 0}};  // Each share is in use from its time until the next.
};

}  // namespace course::sim
