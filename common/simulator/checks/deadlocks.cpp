#include "common/simulator/checks/deadlocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace course::sim {
namespace {

constexpr const char* kExpectTxHint =
    "the expect_tx of a phase must add up to exactly the bytes that its copies bring. A tensor "
    "copy "
    "brings its whole box, even at an edge, and a multicast counts in each block that receives it.";

// These are warps of one block that wait at one place for the same thing.
struct WaitingWarps {
  const Wait* wait;
  std::string reason;
  std::set<unsigned> warps;
};

// This gives "warps 0 to 3, 8".
std::string warps_as_text(const std::set<unsigned>& warps) {
  std::string text;
  for (const unsigned warp : warps) {
    if (!warps.contains(warp - 1)) {
      text += fmt::format("{}{}", text.empty() ? "" : ", ", warp);
    } else if (!warps.contains(warp + 1)) {
      text += fmt::format(" to {}", warp);
    }
  }
  return (warps.size() == 1 ? "warp " : "warps ") + text;
}

bool has_wrong_bytes(const Wait& wait) {
  return wait.kind == Wait::Kind::kMbarrier && wait.mbarrier.pending_arrivals == 0;
}

std::string what_phase_lacks(const MbarrierState& mbarrier) {
  if (mbarrier.pending_arrivals == 0)
    return fmt::format("expects {} bytes and has got {}", mbarrier.phase.expected_bytes,
                       mbarrier.phase.delivered_bytes);
  return fmt::format("has had {} of its {} arrivals", mbarrier.phase.arrivals,
                     mbarrier.phase.arrivals + mbarrier.pending_arrivals);
}

std::string reason_for(const Wait& wait, const Phrases& phrases) {
  switch (wait.kind) {
    case Wait::Kind::kBlockBarrier:
      return "at __syncthreads()";
    case Wait::Kind::kNamedBarrier:
      return fmt::format("at a named barrier, to which {} of its {} threads have come", wait.has,
                         wait.needs);
    case Wait::Kind::kClusterBarrier:
      return "at the cluster's barrier";
    case Wait::Kind::kWarpgroup:
      return "for a wgmma that other warps of the warpgroup have not committed";
    case Wait::Kind::kRegisters:
      return fmt::format("for {} registers a thread, but can get only {}", wait.needs, wait.has);
    default:
      return fmt::format("for phase {} (parity {}) of {}, which {}", wait.mbarrier.completed_phases,
                         wait.mbarrier.completed_phases % 2, name_of(wait.mbarrier, phrases),
                         what_phase_lacks(wait.mbarrier));
  }
}

std::vector<WaitingWarps> group_waits(const Deadlock& deadlock, const Phrases& phrases) {
  std::vector<WaitingWarps> groups;
  for (const Wait& wait : deadlock.waits) {
    const std::string reason = reason_for(wait, phrases);
    auto same = std::ranges::find_if(groups, [&](const WaitingWarps& group) {
      return group.wait->who.block.slot == wait.who.block.slot &&
             group.wait->who.code == wait.who.code && group.reason == reason;
    });
    if (same == groups.end()) same = groups.insert(same, {&wait, reason, {}});
    same->warps.insert(wait.who.warp);
  }
  return groups;
}

// Most warps are stuck only because some other one is. This ranks the likeliest cause first.
int remoteness_from_cause(const Wait& wait) {
  if (has_wrong_bytes(wait) || wait.kind == Wait::Kind::kRegisters) return 0;
  if (wait.kind == Wait::Kind::kWarpgroup) return 1;
  if (wait.kind == Wait::Kind::kMbarrier) return wait.mbarrier.phase.arrivals > 0 ? 2 : 3;
  return wait.kind == Wait::Kind::kNamedBarrier ? 4 : 5;
}

void note_expected_bytes(const MbarrierState& mbarrier, Finding& finding) {
  if (mbarrier.phase.expected_at) {
    finding.notes.push_back(
        note_at(mbarrier.phase.expected_at,
                fmt::format("expect_tx counts {} bytes in all", mbarrier.phase.expected_bytes)));
  } else {
    finding.notes.push_back(note_at(mbarrier.phase.arrived_at, "this arrival has no expect_tx"));
  }
}

void explain_mbarrier(const Wait& wait, const Phrases& phrases, Finding& finding) {
  const MbarrierState& mbarrier = wait.mbarrier;
  const MbarrierState::Phase& phase = mbarrier.phase;
  if (has_wrong_bytes(wait)) {
    finding.title =
        "deadlock: expect_tx does not match the bytes that arrive at " + name_of(mbarrier, phrases);
    note_expected_bytes(mbarrier, finding);
    if (phase.copied_at)
      finding.notes.push_back(note_at(
          phase.copied_at, fmt::format("the copies bring {} bytes in all", phase.delivered_bytes)));
    finding.hint = kExpectTxHint;
    return;
  }
  finding.title =
      fmt::format("deadlock: a phase of {} never completes", name_of(mbarrier, phrases));
  finding.notes.push_back(note_at(
      mbarrier.initialised_at,
      fmt::format("it is initialised here, with a count of {}", mbarrier.expected_arrivals)));
  if (phase.arrived_at)
    finding.notes.push_back(note_at(phase.arrived_at, "the latest arrival was here"));
  finding.hint =
      phase.arrivals > 0
          ? "mbarrier.init must count the threads that arrive in one phase, from every block that "
            "does. Each lane that runs the instruction counts."
          : "a wait names the parity of the phase that it waits for: 0 for the first, and then 1 "
            "and 0 in turn. A producer's first wait for an empty stage names 1, "
            "which passes at once. If the parity is right, check that some thread arrives, and "
            "that all loops make the same number of trips.";
}

void explain_cause(const Wait& wait, const Phrases& phrases, Finding& finding) {
  switch (wait.kind) {
    case Wait::Kind::kMbarrier:
      return explain_mbarrier(wait, phrases, finding);
    case Wait::Kind::kRegisters:
      finding.title = "deadlock: setmaxnreg asks for more registers than the block has";
      finding.hint =
          "the block keeps the registers that it was launched with. What some warpgroups gain by "
          "setmaxnreg.inc, others must give up by setmaxnreg.dec.";
      return;
    case Wait::Kind::kWarpgroup:
      finding.title = "deadlock: only some warps of a warpgroup run a wgmma";
      finding.hint =
          "all four warps must run the same wgmma instructions. A warpgroup starts at a thread "
          "whose number is a multiple of 128.";
      return;
    case Wait::Kind::kNamedBarrier:
      finding.hint =
          "a named barrier opens when as many threads have arrived as its count says. Check the "
          "count, and that those threads all name the same barrier.";
      return;
    default:
      finding.hint =
          "a barrier waits for every thread of its block, or of its cluster, that has not "
          "finished. All of them must come to the same barriers in the same order.";
  }
}

}  // namespace

std::string name_of(const MbarrierState& mbarrier, const Phrases& phrases) {
  const Target what = phrases.target(*mbarrier.region, static_cast<std::ptrdiff_t>(mbarrier.offset),
                                     sizeof(std::uint64_t));
  if (what.region.layout.element_bytes == sizeof(std::uint64_t)) return "`" + what.element() + "`";
  return fmt::format("the mbarrier at byte {} of `{}`", mbarrier.offset, what.region.name);
}

Finding explain_deadlock(const Deadlock& deadlock, const Phrases& phrases) {
  Finding finding{Fault::kSkippedBarrier, "deadlock: a barrier never opens", {}, ""};
  for (const auto& [wait, reason, warps] : group_waits(deadlock, phrases)) {
    finding.notes.push_back(
        note_at(wait->who.code, fmt::format("{} of block {} wait{} {}", warps_as_text(warps),
                                            phrases.block_name(wait->who.block.number),
                                            warps.size() == 1 ? "s" : "", reason)));
    finding.notes.back().who = ThreadInGrid{wait->who.block.number, wait->who.first_thread()};
  }
  explain_cause(*std::ranges::min_element(deadlock.waits, {}, remoteness_from_cause), phrases,
                finding);
  return finding;
}

Finding explain_uncounted_bytes(const WarpAt& copier, const MbarrierState& mbarrier,
                                const Phrases& phrases) {
  Finding finding{Fault::kMissingWait,
                  "expect_tx counts too few bytes at " + name_of(mbarrier, phrases),
                  {phrases.in_block(first_of(copier),
                                    fmt::format("starts a copy, but phase {} completes without it",
                                                mbarrier.completed_phases))},
                  kExpectTxHint};
  note_expected_bytes(mbarrier, finding);
  return finding;
}

}  // namespace course::sim
