#pragma once

// Without the compiler there is only the trace of the source. It has every access, but what lies
// between them, and who waits for what, has to be guessed.

#include <algorithm>

#include "common/simulator/estimate/meter.hpp"
#include "common/simulator/estimate/rates.hpp"

namespace course::sim {

class Guess {
 public:
  explicit Guess(Meter& meter) : meter_(meter) {}

  void step(unsigned warp, Code code) {
    issue(warp, code, clocks_[warp].cycles > 0 ? kGuessForStep : kGuessForWarp);
  }

  void access(unsigned warp, Code code, const Request& request) {
    const Delay delay = meter_.access(code, request, {}, clocks_[warp].cycles);
    issue(warp, code, is_global(request.operation) ? kGuessForGlobal : kGuessForShared);
    if (request.operation == Operation::kGlobalStore) loads_[warp] = 0;  // No load may overtake it.
    if (request.operation != Operation::kGlobalLoad) return;
    const double share = loads_[warp]++ == 0 ? 1 : 1 / kGuessOfLoadsAtOnce;
    clocks_[warp] = clocks_[warp] + Delay{share * delay.cycles, share * delay.misses};
    meter_.sample.work[code][kWaiting] += share * delay.cycles;
  }

  void barrier() {
    clocks_.fill(latest() + Delay{kBarrierLatency + kSharedLatency});
    loads_ = {};
  }

  void end_block() {
    meter_.end_block(latest());
    clocks_ = {};
    loads_ = {};
  }

 private:
  Delay latest() const { return *std::max_element(clocks_.begin(), clocks_.end()); }
  void issue(unsigned warp, Code code, double instructions) {
    meter_.sample.work[code][kIssue] += instructions;
    clocks_[warp].cycles += 2 * instructions;
  }

  Meter& meter_;
  std::array<Delay, 32> clocks_{};
  std::array<std::uint64_t, 32> loads_{};  // Since the last barrier or store.
};

}  // namespace course::sim
