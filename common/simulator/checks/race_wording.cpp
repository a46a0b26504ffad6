#include "common/simulator/checks/race_wording.hpp"

#include "common/simulator/checks/group_wording.hpp"

namespace course::sim {

Distance distance(const ThreadAt& a, const ThreadAt& b) {
  if (a.block != b.block) return Distance::kGrid;
  return a.thread / kLanes == b.thread / kLanes ? Distance::kWarp : Distance::kBlock;
}

// `first` is the one that reads, if either does.
static std::string race_hint(const ThreadAt& first, const ThreadAt& second, bool shared) {
  const Distance apart = distance(first, second);
  if (shared && apart == Distance::kGrid) {
    return "__syncthreads() does not join the blocks of a cluster. Put cluster.sync() between the "
           "two, or an mbarrier at which one arrives and the other waits.";
  }
  if (first.action == Action::kWrite && second.action == Action::kWrite) {
    return shared ? "two threads store to one element. Give each its own, let one of them do it, "
                    "or put __syncthreads() in between; to combine their values, use atomicAdd."
                  : "which store stays is down to chance. Each output needs exactly one thread: "
                    "check the index, its row length and the guard at the edge. To combine values, "
                    "use atomicAdd, and to raise a flag, atomicOr.";
  }
  if (first.action != Action::kRead && apart == Distance::kGrid) {
    return "blocks run in any order, so this store may come before or after another block's "
           "atomic. Set the memory outside this launch, with cudaMemset or a kernel of its own.";
  }
  const bool one_statement =
      line_of(first.code) == line_of(second.code) && second.action == Action::kWrite;
  const std::string or_total = one_statement ? " If they all add to one total, use atomicAdd." : "";
  if (apart == Distance::kGrid) {
    return "blocks run in any order, and no barrier joins them. Write into another array than the "
           "one that is read, or do the second part in a launch of its own." +
           or_total;
  }
  if (apart == Distance::kWarp) {
    return "these are lanes of one warp, but even they need not run in step. Put __syncwarp() or "
           "__syncthreads() between the stores and the loads, and again before the next stores." +
           or_total;
  }
  return "put __syncthreads() between the stores and the loads. If the array is stored to again, "
         "as in a loop's next round, a second one must follow the loads." +
         or_total;
}

Finding explain_race(const Phrases& phrases, const ThreadAt& earlier, const ThreadAt& later,
                     const Target& what, bool may_have_flags) {
  const bool shared = what.region.kind == MemoryKind::kShared;
  const bool in_order =
      earlier.action == Action::kRead || (!shared && later.action != Action::kRead);
  const ThreadAt &first = in_order ? earlier : later, &second = in_order ? later : earlier;
  const Distance apart = distance(first, second);
  const bool two_stores = first.action == Action::kWrite && second.action == Action::kWrite;

  Finding finding{shared ? Fault::kSharedRace : Fault::kGlobalRace,
                  "race on " + what.array(),
                  {phrases.access(first, what)},
                  race_hint(first, second, shared)};
  if (two_stores && !shared) {
    finding.title = "two threads write one element of " + what.array();
    finding.notes.push_back(phrases.in_block(second, "writes it too"));
  } else {
    finding.notes.push_back(
        apart == Distance::kGrid
            ? phrases.in_block(
                  second,
                  verb(second.action) + (shared ? " it, with no barrier of the cluster in between"
                                                : " it in the same launch"))
            : phrases.in_same_block(second,
                                    verb(second.action) + " it, with no barrier in between"));
  }
  if (may_have_flags && first.action != Action::kAtomic && second.action != Action::kAtomic &&
      !shared) {
    finding.hint +=
        " A lock or a flag orders them only if one thread calls __threadfence() and then "
        "releases it, and the other waits for that same one.";
  }
  finding.provisional = apart == Distance::kWarp && !two_stores;  // Other warps may yet join in.
  return phrases.about(what, finding);
}

void blame_relaxed_barrier(Code code, Finding& finding) {
  for (Note& note : finding.notes)
    note.text = note.text.substr(0, note.text.find(", with no barrier"));
  if (code) finding.notes.push_back(note_at(code, "this lies in between, but it is .relaxed"));
  finding.hint =
      "a .relaxed arrival or wait only counts, and orders no memory. Leave .relaxed out, or put "
      "fence.acq_rel.cluster before the arrival and after the wait. If only mbarrier.init comes "
      "before the arrival, fence.mbarrier_init is enough.";
  finding.provisional = false;
}

void blame_block_scope(Code code, Finding& finding) {
  finding.notes.push_back(note_at(code, "this is atomic only within its own block"));
  finding.hint =
      "atomicAdd_block and the like, cuda::thread_scope_block and PTX's .cta promise nothing to "
      "other blocks. Use the scope of the device, as plain atomicAdd does, or give each block an "
      "element of its own.";
}

Finding explain_same_value(const Phrases& phrases, const ThreadAt& earlier, const ThreadAt& later,
                           const Target& what) {
  return phrases.about(
      what, {Fault::kDubious,
             "two threads write one element of " + what.array() + ", with the same value",
             {phrases.access(earlier, what), phrases.in_block(later, "writes it too")},
             "that is harmless as long as the values agree, as when they raise a flag. If "
             "each was to have an element of its own, check the index."});
}

Finding explain_missing_wait(const Phrases& phrases, const AccessRecord& copy, const WaitLog& log,
                             const ThreadAt& who, const Target& what) {
  Finding finding{
      Fault::kMissingWait,
      "missing wait for an asynchronous copy into " + what.array(),
      {phrases.access(who, what),
       phrases.in_same_block(copy.thread_at(), "started a copy into it, which is still under way")},
      ""};
  explain_pending_group(phrases, Queue::kCopies, log, copy, false, finding);
  return finding;
}

}  // namespace course::sim
