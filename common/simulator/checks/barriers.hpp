#pragma once

#include <map>

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// This finds threads that do not all come to the same __syncthreads(), and lanes that skip a named
// barrier.
class BarrierCheck : public Observer {
 public:
  explicit BarrierCheck(const Phrases& phrases) : phrases_(phrases) {}

  void on_block_start(const BlockId& block) override;
  void on_return(const WarpAt& who) override;
  void on_access(const WarpAt& who, const Access& access) override;
  void on_block_barrier(std::span<const WarpAt> waiting) override;
  void on_arrive(const WarpAt& who, const BarrierId& barrier, MemoryOrder order) override;

 private:
  struct WarpState {
    Mask have_returned = 0;  // These lanes have run a `return` statement, and nothing since.
    Lanes<Code> returned_at{};
  };

  Mask lanes_of(unsigned warp) const;
  bool is_return_statement(Code code);
  bool may_wait_apart(const WarpAt& waiting);
  void report_absent(const WarpAt& waiting, unsigned warp, Mask absent) const;

  const Phrases& phrases_;
  std::vector<std::vector<WarpState>> blocks_;  // They are indexed by their slots.
  std::map<Code, bool> is_return_statement_;
  std::map<Code, std::string> barrier_lines_;
};

}  // namespace course::sim
