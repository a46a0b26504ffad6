// This file counts the arrivals at a block's barriers, and releases the warps that wait there.

#include "common/simulator/sass/barriers.hpp"

#include <algorithm>

namespace course::sim::sass {

// The operands are the barrier's number, perhaps a count of threads, and perhaps a vote.
void Barriers::arrive(const Execution& x, Mask lanes, std::vector<Warp>& warps) {
  const std::vector<Operand>& in = x.instruction.in;
  const auto number = static_cast<int>(x.bits(0)[x.first_lane()] % barriers_.size());
  Barrier& barrier = barriers_[number];
  if (in.size() > 1 && in[1].kind != Operand::kPredicate)
    barrier.expected = x.in<int>(1)[x.first_lane()];
  barrier.arrived += std::popcount(lanes);
  barrier.latest = std::max(barrier.latest, x.warp.now);
  barrier.instruction = &x.instruction;
  if (x.has("RED")) barrier.votes += std::popcount(lanes & x.test(in.size() - 1));
  if (!x.has("ARV")) x.warp.paths.wait_at_barrier(lanes, number);
  if (barrier.expected > 0 && barrier.arrived >= barrier.expected) release(number, warps);
}

void Barriers::release(int number, std::vector<Warp>& warps) {
  Barrier barrier = std::exchange(barriers_[number], {});
  for (const Warp& warp : warps) {
    if (warp.paths.waits_at(number)) barrier.latest = std::max(barrier.latest, warp.now);
  }
  for (Warp& warp : warps) {
    if (warp.paths.waits_at(number)) warp.now = barrier.latest + Delay{kBarrierLatency};
    warp.paths.pass_barrier(number);
  }
  if (!barrier.instruction->has("RED")) return;
  votes = barrier.votes;
  vote_holds = barrier.instruction->has("AND") ? votes == barrier.arrived : votes > 0;
}

bool Barriers::release_all(std::vector<Warp>& warps) {
  if (std::ranges::all_of(warps, [](const Warp& warp) { return warp.paths.have_ended(); }))
    return false;
  for (int number = 0; number < std::ssize(barriers_); ++number) {
    if (barriers_[number].arrived > 0) release(number, warps);
  }
  return true;
}

}  // namespace course::sim::sass
