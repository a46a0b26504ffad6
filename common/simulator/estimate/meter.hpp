#pragma once

// Follows a sample's requests through the caches. Blocks come one at a time, so each gets only its
// share of L1 and L2, as it would among all those that run beside it.

#include <memory>
#include <unordered_map>

#include "common/simulator/estimate/pattern_cache.hpp"
#include "common/simulator/estimate/sample.hpp"
#include "common/simulator/gpus/gpus.hpp"

namespace course::sim {

class Meter final : public sass::TimingModel {
 public:
  Meter(const Gpu& gpu, const Resources& needs, int blocks_on_an_sm, int blocks_in_cluster,
        std::size_t instructions);

  Service serve(sass::InstructionIndex index, const Request& request, const Route& route,
                double now) override;
  Service serve_in_bulk(sass::InstructionIndex index, std::uint64_t address, std::uint32_t bytes,
                        bool stores) override;
  void add_work(sass::InstructionIndex index, Unit unit, double amount) override {
    sample_.work[index][unit] += amount;
  }
  void add_flops(double flops) override { sample_.flops += flops; }
  void end_cluster(const Delay& duration) override;

  Sample finish();

  // For a sample that is to show how much neighbours share. A block then counts as fetching a line
  // even if the block before it has left that line in L1.
  bool counts_hits_as_shared = false;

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

  // What a request asks of L1.
  struct LineUse {
    std::uint64_t distance;  // From the line of the request's first address.
    unsigned sectors;
    int bytes;
  };
  struct Demand {
    double wavefronts;
    std::vector<LineUse> lines = {};
  };

  static Demand demand_of(const Request& request);
  Line& use_line(std::uint64_t number);
  int miss_l1(Line& line, unsigned sectors);
  void use_l2(Usage& work, int sectors, bool stores, bool is_queued);
  void go_to_l2(Usage& work, Line& line, std::uint64_t number, unsigned sectors, bool stores,
                bool is_copy);
  void queue_atomics(Usage& work, const Request& request, bool is_of_floats);

  Sample sample_;
  int blocks_in_cluster_;
  double request_cycles_;                                       // In wavefronts.
  double atomic_cycles_;                                        // For each turn.
  std::vector<std::unique_ptr<PatternCache<Demand>>> demands_;  // By instruction.
  double l1_bytes_, l1_share_, l2_share_, l1_filled_ = 0, l2_filled_ = 0;
  std::unordered_map<std::uint64_t, Line> lines_;
  // The cycles for which atomics keep each busy.
  std::unordered_map<std::uint64_t, double> busy_slices_, busy_sectors_;
};

}  // namespace course::sim
