#pragma once

// Holds each access of a launch to the rules of hazards.hpp, and reports those that break them.

#include <map>
#include <set>
#include <vector>

#include "common/simulator/trace/access.hpp"
#include "common/simulator/memory/arrays.hpp"

namespace course::sim {

class Races {
 public:
  explicit Races(Clock& clock) : clock_(clock) {}

  void check_shared(Array& array, const Access& access, unsigned thread);
  void check_global(Array& array, const Access& access, unsigned thread);

  void report_unwritten_reads();  // At each barrier, and at the end of a block.
  void report_peeks();            // At the end of the launch.

 private:
  struct UnwrittenRead {
    Touch touch;
    Array* array;
    Address address;
    int width;
  };
  struct Peek {
    Culprit earlier, later;
    const Array* array;
    Address address;
    int width;
  };

  void excuse_own_peek(const Cell& cell, const Access& access, const Touch& touch);
  [[gnu::cold]] void report(Array& array, const Access& access, Touch touch, Hazard hazard);
  void report_race(const Culprit& earlier, const Culprit& later, const Target& what) const;

  Clock& clock_;
  std::vector<UnwrittenRead> unwritten_reads_;
  std::map<Code, Peek> peeks_;  // By the code of the read.
  std::set<Code> excused_;
  bool has_atomics_ = false;
};

}  // namespace course::sim
