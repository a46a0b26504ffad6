#pragma once

// This file models L1 and L2 while the replay runs a sample of blocks. It says how long each
// request takes, and adds up the work in a Sample.
//
// The replay runs one block at a time, but on a GPU many blocks share the caches. So each block
// gets only its own share of L1 and L2.

#include <memory>
#include <unordered_map>

#include "common/simulator/estimate/pattern_cache.hpp"
#include "common/simulator/estimate/sample.hpp"
#include "common/simulator/gpus/gpus.hpp"

namespace course::sim {

class CacheModel final : public sass::TimingModel {
 public:
  CacheModel(const Gpu& gpu, const Resources& needs, int blocks_on_an_sm, int blocks_in_cluster,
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

  // Set this for a sample that measures how much neighbouring blocks share. A block then counts as
  // fetching a line even if the block before it has left that line in L1.
  bool counts_hits_as_shared = false;

 private:
  // A cache holds a line if less than its size has been brought in since the line's last use.
  struct Held {
    std::uint8_t pieces = 0;  // There is a bit for each sector in L1, or for each burst in L2.
    double used_at = 0;
  };
  struct Side {  // A line has one Side for loads, and one for stores.
    Held in_l2;
    std::uint8_t by_block = 0, by_all = 0;
  };
  struct Line {
    double block = -1, arrives_at = 0;
    Held in_l1;
    std::array<Side, 2> sides;
  };

  // A LineUse is what a request asks of one cache line, and an L1Demand is what it asks of L1 in
  // all.
  struct LineUse {
    std::uint64_t distance;  // This is counted in lines, from the request's first address.
    unsigned sectors;
    int bytes;
  };
  struct L1Demand {
    double wavefronts;
    std::vector<LineUse> lines = {};
  };

  static L1Demand demand_of(const Request& request);
  Line& use_line(std::uint64_t number);
  int miss_l1(Line& line, unsigned sectors);
  void use_l2(Usage& work, int sectors, bool stores, bool is_queued);
  void go_to_l2(Usage& work, Line& line, std::uint64_t number, unsigned sectors, bool stores,
                bool is_copy);
  void queue_atomics(Usage& work, const Request& request, bool is_of_floats);

  Sample sample_;
  int blocks_in_cluster_;
  double request_cycles_;  // A request costs at least this many wavefronts.
  double atomic_cycles_;   // Each turn of an atomic takes this long.
  std::vector<std::unique_ptr<PatternCache<L1Demand>>> demands_;  // The index is the instruction's.
  double l1_bytes_, l1_share_, l2_share_, l1_filled_ = 0, l2_filled_ = 0;
  std::unordered_map<std::uint64_t, Line> lines_;
  // These maps hold the cycles for which atomics keep each slice and each sector busy.
  std::unordered_map<std::uint64_t, double> busy_slices_, busy_sectors_;
};

}  // namespace course::sim
