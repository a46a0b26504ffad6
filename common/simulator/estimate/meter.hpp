#pragma once

// Follows a sample's requests through the caches. Blocks come one at a time, so each gets only its
// share of L1 and L2, as it would among all those that run beside it.

#include "common/simulator/estimate/sample.hpp"
#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/report/report.hpp"

namespace course::sim {

class Meter {
 public:
  struct Route {
    bool skips_l1 = false, is_of_floats = true;
  };

  Meter(const Gpu& gpu, const Resources& needs, int blocks_on_an_sm);

  // Returns how long after `now` the data is there.
  Delay access(Code code, const Request& request, const Route& route, double now);
  void end_block(const Delay& duration);
  Sample finish();

  Sample sample;
  std::uint64_t lines_seen = 0;

 private:
  // A cache holds a line if less than its size has been brought in since the line's last use.
  struct Held {
    std::uint8_t pieces = 0;  // A bit for each sector in L1, or each burst in L2.
    double used_at = 0;
  };
  struct Side {  // Loads, or stores.
    Held in_l2;
    std::uint8_t by_block = 0, by_all = 0;
  };
  struct Line {
    double block = -1, arrives_at = 0;
    Held in_l1;
    std::array<Side, 2> sides;
  };

  Line& use_line(std::uint64_t number);
  int miss_l1(Line& line, unsigned sectors);
  void go_to_l2(Usage& work, Line& line, std::uint64_t number, unsigned sectors, bool stores);
  void queue_atomics(Usage& work, const Request& request, bool is_of_floats);

  double l1_bytes_, l1_share_, l2_share_, l1_filled_ = 0, l2_filled_ = 0;
  std::unordered_map<std::uint64_t, Line> lines_;
  std::unordered_map<std::uint64_t, double> busy_slices_,
      busy_sectors_;  // With atomics, in cycles.
};

}  // namespace course::sim
