#include "common/simulator/checks/barriers.hpp"

#include <fmt/format.h>

#include "common/simulator/compiler/sources.hpp"

namespace course::sim {
namespace {

constexpr const char* kBarrierHint =
    "every thread of the block must reach the same __syncthreads(). Move it out of the `if`, or "
    "out of a loop whose length differs between threads.";

}  // namespace

void BarrierCheck::on_block_start(const BlockId& block) {
  blocks_.resize(std::max<std::size_t>(blocks_.size(), block.slot + 1));
  blocks_[block.slot].resize((threads_in(phrases_.shape) + kLanes - 1) / kLanes);
  for (WarpState& warp : blocks_[block.slot]) warp.have_returned = 0;
}

// In PTX, a thread that runs off the end of its function returns too. Only the source tells the two
// apart. If the source is gone, the thread gets the benefit of the doubt.
bool BarrierCheck::is_return_statement(Code code) {
  const auto [entry, is_new] = is_return_statement_.try_emplace(code);
  if (is_new) {
    const std::string text = Sources().line(line_of(code));
    const std::size_t end = text.find("//");
    // A line with no brace, `if` or loop on it can leave only through a macro that returns.
    const bool may_fall_off = text.find_first_of("{}") < end || text.find("if") < end ||
                              text.find("for") < end || text.find("while") < end;
    entry->second = text.find("return") < end || !may_fall_off;
  }
  return entry->second;
}

// All threads must reach the same __syncthreads(). But with inline PTX, two warps may meet at two
// different instructions. So may the lanes of one warp, unless the barrier is .aligned, as bar.sync
// is. __syncthreads() compiles to the same PTX, so this function reads the source line.
bool BarrierCheck::may_wait_apart(const WarpAt& waiting) {
  const auto [entry, is_new] = barrier_lines_.try_emplace(waiting.code);
  if (is_new) entry->second = Sources().line(line_of(waiting.code));
  const auto has = [&line = entry->second](const char* word) {
    return line.find(word) < line.find("//");
  };
  const bool is_aligned = !has("barrier.") || has(".aligned");
  return has("asm") && (!is_aligned || waiting.lanes == lanes_of(waiting.warp));
}

void BarrierCheck::on_return(const WarpAt& who) {
  WarpState& warp = blocks_[who.block.slot][who.warp];
  if (!is_return_statement(who.code)) return;
  for (const int lane : EachLane(who.lanes & ~warp.have_returned))
    warp.returned_at[lane] = who.code;
  warp.have_returned |= who.lanes;
}

// That return only left a helper function.
void BarrierCheck::on_access(const WarpAt& who, const Access& /*access*/) {
  blocks_[who.block.slot][who.warp].have_returned &= ~who.lanes;
}

void BarrierCheck::on_block_barrier(std::span<const WarpAt> waiting) {
  const WarpAt& first = waiting.front();
  std::array<Mask, kLanes> present{};
  for (const WarpAt& other : waiting) {
    present.at(other.warp) |= other.lanes;
    blocks_[other.block.slot][other.warp].have_returned &= ~other.lanes;
    if (other.code == first.code || (may_wait_apart(first) && may_wait_apart(other))) continue;
    flag({Fault::kSkippedBarrier, first.code, other.code, 0,
          std::uint64_t(std::popcount(other.lanes))},
         [&] {
           return Finding{Fault::kSkippedBarrier,
                          "threads wait at different barriers",
                          {phrases_.in_block(first_of(first), "waits here"),
                           phrases_.in_same_block(first_of(other), "waits here instead")},
                          kBarrierHint};
         });
  }
  const unsigned threads = threads_in(phrases_.shape);
  for (unsigned warp = 0; warp * kLanes < threads; ++warp) {
    const Mask absent = lanes_of(warp) & ~present.at(warp);
    if (absent && !users_lines(call_stack(first.code)).empty()) report_absent(first, warp, absent);
  }
}

// A named barrier counts whole warps, whichever of their lanes come.
void BarrierCheck::on_arrive(const WarpAt& who, const BarrierId& barrier, MemoryOrder /*order*/) {
  const Mask absent =
      lanes_of(who.warp) & ~who.lanes & ~blocks_[who.block.slot][who.warp].have_returned;
  if (barrier.kind != BarrierId::Kind::kNamed || !absent) return;
  flag({Fault::kSkippedBarrier, who.code}, [&] {
    const std::string text =
        fmt::format("comes to this barrier, but thread {} finishes without coming",
                    phrases_.thread_name(who.thread(first_lane(absent))));
    return Finding{Fault::kSkippedBarrier,
                   "the lanes of a warp disagree at a named barrier",
                   {phrases_.in_block(first_of(who), text)},
                   "all 32 lanes must run the same bar.sync or bar.arrive. Guard it by the warp, "
                   "not by the thread."};
  });
}

Mask BarrierCheck::lanes_of(unsigned warp) const {
  const unsigned lanes = threads_in(phrases_.shape) - warp * kLanes;
  return lanes >= kLanes ? kAllLanes : kLaneBit[lanes] - 1;
}

void BarrierCheck::report_absent(const WarpAt& waiting, unsigned warp, Mask absent) const {
  const WarpState& state = blocks_[waiting.block.slot][warp];
  for (const int lane : EachLane(absent)) {
    const ThreadAt gone{waiting.block.number, warp * kLanes + lane, state.returned_at[lane]};
    if (!has_lane(state.have_returned, lane)) {
      flag({Fault::kSkippedBarrier, waiting.code}, [&] {
        const std::string text = fmt::format("waits here, but thread {} finishes without coming",
                                             phrases_.thread_name(gone.thread));
        return Finding{Fault::kSkippedBarrier,
                       "some threads skip a barrier",
                       {phrases_.in_block(first_of(waiting), text)},
                       kBarrierHint};
      });
    } else {
      flag({Fault::kEarlyReturn, gone.code}, [&] {
        return Finding{
            Fault::kEarlyReturn,
            "some threads return before a barrier",
            {phrases_.in_block(gone, "returns"),
             phrases_.in_same_block(first_of(waiting), "waits here later")},
            "a GPU does not wait for threads that have returned, but their work is lost, and a "
            "thread with nothing to load may still have something to store. Guarding each load and "
            "store instead is always safe."};
      });
    }
  }
}

}  // namespace course::sim
