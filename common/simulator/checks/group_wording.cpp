#include "common/simulator/checks/group_wording.hpp"

#include <fmt/format.h>

namespace course::sim {
namespace {

struct QueueWords {
  const char *operation, *commit, *wait;
};

constexpr std::array<QueueWords, 3> kQueueWords = {{
    {"copy", "__pipeline_commit() or cp.async.commit_group",
     "__pipeline_wait_prior() or cp.async.wait_group"},
    {"copy", "cp.async.bulk.commit_group", "cp.async.bulk.wait_group"},
    {"wgmma", "wgmma.commit_group", "wgmma.wait_group"},
}};

// This is what one thread has done since it started an operation. Each is null if there is none.
struct GroupHistory {
  using Entry = WaitLog::Entry;

  GroupHistory(const WaitLog& log, const AccessRecord& operation, bool is_source)
      : group(log.group_of(operation)) {
    const int lane = operation.thread % kLanes;
    for (const Entry& wait : log.waits_since(operation.time)) {
      if (!has_lane(wait.lanes, lane)) continue;
      last_wait = &wait;
      is_complete = wait.groups >= group && (is_source || !wait.is_for_sources);
      if (is_complete) break;
    }
    for (const Entry& commit : log.commits_since(operation.time)) {
      if (!has_lane(commit.lanes, lane)) continue;
      if (!own_commit) own_commit = &commit;
      if (!late_commit && last_wait && commit.who.time > last_wait->who.time) late_commit = &commit;
    }
  }

  std::uint32_t group;
  const Entry* last_wait = nullptr;  // If a wait was enough, this is the first such.
  const Entry *own_commit = nullptr, *late_commit = nullptr;  // The second follows that wait.
  bool is_complete = false;
};

}  // namespace

void explain_pending_group(const Phrases& phrases, Queue queue, const WaitLog& log,
                           const AccessRecord& operation, bool is_source, Finding& finding) {
  const auto [name, commit, wait] = kQueueWords.at(static_cast<std::size_t>(queue));
  const GroupHistory history(log, operation, is_source);
  const auto note = [&](const WaitLog::Entry& entry, const std::string& text) {
    finding.notes.push_back(phrases.in_same_block({0, operation.thread, entry.who.code}, text));
  };
  const WaitLog::Entry* const waited = history.last_wait;
  if (!waited) {
    if (history.own_commit)
      note(*history.own_commit, "committed it here, and has not waited since");
    finding.hint =
        history.own_commit
            ? fmt::format(
                  "a commit does not wait. The thread that started the {} must also call {}", name,
                  wait)
            : fmt::format(
                  "the {} has been neither committed nor waited for. The thread that started it "
                  "must call {}, and then {}",
                  name, commit, wait);
    finding.hint += ". A barrier must follow, if other threads use the memory.";
    if (queue == Queue::kCopies && !history.own_commit)
      finding.hint += " If a cuda::pipeline or an mbarrier tracks the copy, wait for that instead.";
  } else if (history.is_complete) {
    note(*waited, "waited for it here, but no barrier joins the two threads after that");
    finding.hint =
        "a wait tells only the thread that calls it. Put a barrier after it. If an mbarrier "
        "releases the stage, arrive there only after the wait.";
  } else if (waited->groups >= history.group) {
    note(*waited, "waited here, but only until the source had been read");
    finding.hint = "leave out `.read`, to wait until the bytes have been written too.";
  } else if (!history.own_commit || history.own_commit == history.late_commit) {
    note(*waited, fmt::format("waited here, but had not committed the {}", name));
    if (history.late_commit) note(*history.late_commit, "committed it only after the wait");
    finding.hint = fmt::format(
        "a wait covers only the groups that were committed before it. Call {} between the {} and "
        "the wait.",
        commit, name);
  } else {
    const unsigned pending = waited->left_pending;
    note(*waited,
         pending == 1
             ? "waited here for all but its latest group, which has this one"
             : fmt::format("waited here for all but its latest {} groups, which have this one",
                           pending));
    if (history.late_commit && history.late_commit->groups - history.group >= pending) {
      note(*history.late_commit, "committed the next group only after the wait");
      finding.hint =
          "the commit comes after the wait, so the wait does not count that group, and "
          "leaves this one pending in its place. Commit first, and then wait.";
    } else {
      finding.hint = fmt::format(
          "the wait's count is how many of the latest groups may stay pending. Lower it, or commit "
          "a group in every round of the loop, even one that has no {} in it.",
          name);
    }
  }
}

}  // namespace course::sim
