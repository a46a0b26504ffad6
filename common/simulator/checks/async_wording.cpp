#include "common/simulator/checks/async_wording.hpp"

#include <fmt/format.h>

#include "common/simulator/checks/deadlocks.hpp"
#include "common/simulator/checks/group_wording.hpp"

namespace course::sim {
namespace {

constexpr const char* kRefillHint =
    "a stage may be refilled only after all who read it have released it. They arrive at an "
    "\"empty\" "
    "mbarrier after their last read, and the producer waits for that phase, whose parity changes "
    "with "
    "each lap. If all threads take part, __syncthreads() before the copy does the same.";

std::string operation_name(const AsyncUse& use) {
  return use.is_wgmma()                                  ? "wgmma"
         : use.kind == AsyncOperation::Kind::kAsyncStore ? "an asynchronous store"
                                                         : "a bulk copy";
}

Note note_for(const Phrases& phrases, const ConflictSide& side, const std::string& object) {
  const ThreadAt who = side.record.thread_at();
  if (!side.use) return phrases.in_block(who, verb(who.action) + " " + object);
  if (side.use->is_wgmma()) return phrases.in_block(who, "starts a wgmma that reads " + object);
  return phrases.in_block(who, fmt::format("starts {} {} {}", operation_name(*side.use),
                                           side.use->reads() ? "from" : "into", object));
}

bool is_load(const ConflictSide& side) {
  return side.use && side.use->mbarrier && !side.use->reads();
}

void explain_group_of(const Phrases& phrases, const AsyncUse& use, Finding& finding) {
  explain_pending_group(phrases, use.is_wgmma() ? Queue::kWgmmas : Queue::kBulkCopies, *use.log,
                        use.start, use.reads(), finding);
}

// A thread's latest wait at an mbarrier before one of its accesses.
struct LatestPass {
  LatestPass(const MbarrierHistory& mbarrier, const AccessRecord& access) {
    for (const WaitLog::Entry& one : mbarrier.passes.waits()) {
      if (one.who.time > access.time) break;
      if (one.who.block != access.block || one.who.warp() != access.warp() ||
          !has_lane(one.lanes, access.thread % kLanes))
        continue;
      is_stale = one.groups == 0 ||
                 (entry && entry->groups == one.groups && entry->who.code == one.who.code);
      entry = &one;
    }
  }

  const WaitLog::Entry* entry = nullptr;
  // This tells whether it has seen no phase complete since it last came here.
  bool is_stale = false;
};

// The thread should have waited for this copy.
void explain_wait_for(const Phrases& phrases, const AsyncUse& copy, const AccessRecord& access,
                      Finding& finding) {
  const MbarrierHistory& mbarrier = *copy.mbarrier;
  const std::string name = name_of(mbarrier.at_start, phrases);
  const std::uint32_t phase = copy.group - 1;
  const LatestPass pass(mbarrier, access);
  const auto note_pass = [&](const std::string& text) {
    finding.notes.push_back(phrases.in_same_block({0, access.thread, pass.entry->who.code}, text));
  };
  finding.notes.back().text += fmt::format(", for phase {} of {}", phase, name);
  if (pass.is_stale) {
    note_pass(fmt::format("waited here for parity {}, which passed at once",
                          (pass.entry->groups + 1) % 2));
    finding.hint =
        "the parity is wrong. A wait passes at once if it names the phase before the present one. "
        "Name "
        "0 for an mbarrier's first phase, and then 1 and 0 in turn.";
  } else if (pass.entry && !mbarrier.phases_with_copies.contains(pass.entry->groups)) {
    note_pass(
        fmt::format("waited here for phase {}, which counted no copy", pass.entry->groups - 1));
    finding.hint =
        "a phase waits only for the bytes that expect_tx has announced. Arrive with "
        "mbarrier.arrive.expect_tx, and count all the bytes of the phase's copies.";
  } else if (pass.entry) {
    note_pass(fmt::format("last waited here, for phase {}", pass.entry->groups - 1));
    finding.hint =
        "wait for each copy's own phase. If this access was meant for the stage's earlier "
        "contents, "
        "release the stage only after it.";
  } else {
    finding.hint = fmt::format(
        "this thread has not waited for {}. Only mbarrier.try_wait, in a loop until it succeeds, "
        "tells that the bytes "
        "have landed. If another thread does the waiting, a barrier must follow that.",
        name);
  }
}

// The reader has waited for the copy before this one, so it is this one that comes too soon.
bool is_refill(const AsyncUse& copy, const AccessRecord& read) {
  const LatestPass pass(*copy.mbarrier, read);
  return pass.entry && !pass.is_stale && pass.entry->groups < copy.group &&
         copy.mbarrier->phases_with_copies.contains(pass.entry->groups) &&
         (read.time <= copy.start.time || pass.entry->who.time > copy.start.time);
}

Finding explain_refill(const Phrases& phrases, const ConflictSide& copy, const ConflictSide& user,
                       const Target& what) {
  Finding finding{Fault::kSharedRace,
                  what.array() + " is refilled too early",
                  {note_for(phrases, copy, what.element()), note_for(phrases, user, "it")},
                  kRefillHint};
  finding.notes.back().text +=
      is_load(user) ? ", which may not have landed" : ", and may not have finished";
  if (user.use && !user.use->mbarrier && user.record.time <= copy.record.time) {
    explain_group_of(phrases, *user.use, finding);
    finding.hint += " The refill must then wait for that thread.";
  }
  if (const MbarrierWait& wait = copy.use->previous_wait; wait.code) {
    finding.notes.push_back(phrases.in_same_block(
        {0, copy.record.thread, wait.code},
        "last waited here before its copy, for " + name_of(wait.mbarrier->at_start, phrases)));
  }
  return finding;
}

Finding explain_early_use(const Phrases& phrases, const ConflictSide& copy,
                          const ConflictSide& user, const Target& what) {
  const bool reads = user.record.action == Action::kRead;
  Finding finding{
      Fault::kMissingWait,
      fmt::format("{} is {} before its copy has landed", what.array(), reads ? "read" : "written"),
      {note_for(phrases, user, what.element()), note_for(phrases, copy, "it")},
      ""};
  explain_wait_for(phrases, *copy.use, user.record, finding);
  return finding;
}

Finding explain_unfinished(const Phrases& phrases, const ConflictSide& earlier,
                           const ConflictSide& later, const Target& what) {
  const AsyncUse& use = *earlier.use;
  Finding finding{
      Fault::kMissingWait,
      use.reads() ? fmt::format("{} is overwritten while {} may still read it", what.array(),
                                operation_name(use))
                  : fmt::format("missing wait for {} into {}", operation_name(use), what.array()),
      {note_for(phrases, later, what.element()), note_for(phrases, earlier, "it")},
      ""};
  if (!use.mbarrier) {
    explain_group_of(phrases, use, finding);
  } else {
    finding.hint = fmt::format(
        "a copy uses its source until its phase of {} has completed. Wait for that, or for a "
        "thread that has.",
        name_of(use.mbarrier->at_start, phrases));
  }
  return finding;
}

Finding explain_early_start(const Phrases& phrases, const ConflictSide& earlier,
                            const ConflictSide& later, const Target& what) {
  return {
      Fault::kSharedRace,
      "race on " + what.array(),
      {note_for(phrases, later, what.element()),
       note_for(phrases, earlier, "it, with no barrier in between")},
      later.use->reads()
          ? "each thread that stores a part of the tile then runs fence.proxy.async. After that, a "
            "barrier must join them to the thread that starts the operation."
          : "put a barrier between the threads' own use of this memory and the start of the copy."};
}

}  // namespace

// Which of the two came first here is luck, so the words go by what each had waited for.
Finding explain_conflict(const Phrases& phrases, const ConflictSide& earlier,
                         const ConflictSide& later, const Target& what) {
  if (is_load(earlier) && is_load(later)) return explain_refill(phrases, later, earlier, what);
  if (is_load(earlier)) {
    return is_refill(*earlier.use, later.record) ? explain_refill(phrases, earlier, later, what)
                                                 : explain_early_use(phrases, earlier, later, what);
  }
  if (is_load(later) && earlier.record.action == Action::kRead) {
    if (is_refill(*later.use, earlier.record)) return explain_refill(phrases, later, earlier, what);
    if (!earlier.use || earlier.use->is_wgmma())
      return explain_early_use(phrases, later, earlier, what);
  }
  return earlier.use ? explain_unfinished(phrases, earlier, later, what)
                     : explain_early_start(phrases, earlier, later, what);
}

Finding explain_missing_proxy_fence(const Phrases& phrases, const AccessRecord& store,
                                    const AsyncUse& reader, const Target& what) {
  const bool is_shared = what.region.kind == MemoryKind::kShared;
  return {
      is_shared ? Fault::kSharedRace : Fault::kGlobalRace,
      fmt::format("missing proxy fence before {} reads {}", operation_name(reader), what.array()),
      {note_for(phrases, {reader.start, &reader}, what.element()),
       note_for(phrases, {store, nullptr}, "it, with no fence.proxy.async in between")},
      fmt::format(
          "wgmma and TMA reach memory by a path of their own, the async proxy, and a barrier does "
          "not order that. "
          "Let each thread run fence.proxy.async.{} after its stores, and before the barrier.",
          is_shared ? "shared::cta" : "global")};
}

Finding explain_exit_during_copy(const Phrases& phrases, const AsyncUse& copy, const Target& what,
                                 std::uint64_t block, Code returned_at) {
  Finding finding{
      Fault::kMissingWait,
      fmt::format("a block exits while {} still uses its {}", operation_name(copy), what.array()),
      {note_for(phrases, {copy.start, &copy}, what.element())},
      ""};
  if (copy.mbarrier) {
    finding.hint = fmt::format(
        "wait for phase {} of {} before the end. If another block does the waiting, end both with "
        "cluster.sync().",
        copy.group - 1, name_of(copy.mbarrier->at_start, phrases));
  } else {
    explain_group_of(phrases, copy, finding);
  }
  finding.hint += " A block's shared memory goes to another block as soon as it exits.";
  if (returned_at)
    finding.notes.push_back(
        note_at(returned_at, fmt::format("block {} ends here", phrases.block_name(block))));
  return finding;
}

}  // namespace course::sim
