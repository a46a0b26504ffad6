#include "common/simulator/checks/remote_accesses.hpp"

#include <fmt/format.h>

namespace course::sim {

void RemoteAccessCheck::on_block_start(const BlockId& block) {
  blocks_.resize(std::max<std::size_t>(blocks_.size(), block.slot + 1));
  blocks_[block.slot] = {block.number};
}

// A copy into another block shows here too, because it names an mbarrier of that block.
void RemoteAccessCheck::on_access(const WarpAt& who, const Access& access) {
  if (who.block.slot_of(access.owner) == who.block.slot) return;
  BlockState& owner = blocks_[who.block.slot_of(access.owner)];
  const Clock& clock = races_.clock_of(who.block);
  for (const int lane : EachLane(access.lanes)) {
    const unsigned thread = who.thread(lane);
    RemoteAccess remote{clock.stamp(thread, who.code, access.action), access.region,
                        access.offset(lane)};
    remote.record.needs_no_release = true;  // A relaxed arrival keeps the owner alive too.
    if (!clock.is_after_start_of(thread, access.owner)) {
      report_early(remote, owner);
    } else if (owner.has_ended) {
      report_late(remote, owner);
    } else {
      owner.accesses[{who.block.rank, thread}] = remote;
    }
  }
}

// The memory lasts until the last thread ends, so it is enough that any thread comes after the
// access.
void RemoteAccessCheck::on_block_end(const BlockId& block) {
  Clock& clock = races_.clock_of(block);
  clock.pass_block_barrier();
  BlockState& state = blocks_[block.slot];
  state.has_ended = true;
  for (const auto& [thread, remote] : state.accesses) {
    if (!clock.is_after(0, remote.record)) report_late(remote, state);
  }
}

Note RemoteAccessCheck::describe(const RemoteAccess& remote, const BlockState& owner) const {
  const Target what =
      phrases_.target(*remote.region, static_cast<std::ptrdiff_t>(remote.offset), 1);
  return phrases_.access(remote.record.thread_at(), what,
                         " of block " + phrases_.block_name(owner.number));
}

void RemoteAccessCheck::report_early(const RemoteAccess& remote, const BlockState& owner) {
  races_.note_race(remote.record.code);
  flag({Fault::kUseAfterFree, remote.record.code, 0, 1}, [&] {
    return Finding{Fault::kUseAfterFree,
                   "a block uses the shared memory of another that may not have started",
                   {describe(remote, owner)},
                   "put cluster.sync() before the first access to another block's shared memory or "
                   "mbarriers."};
  });
}

void RemoteAccessCheck::report_late(const RemoteAccess& remote, const BlockState& owner) const {
  flag({Fault::kUseAfterFree, remote.record.code}, [&] {
    Finding finding{Fault::kUseAfterFree,
                    "a block uses the shared memory of another that may have exited",
                    {describe(remote, owner)},
                    "a block's shared memory is gone when it exits, and so are its mbarriers. End "
                    "the kernel with "
                    "cluster.sync(), so that no block leaves while another may still use them."};
    if (owner.returned_at) {
      finding.notes.push_back(
          note_at(owner.returned_at, fmt::format("block {} ends here, and has not waited for that",
                                                 phrases_.block_name(owner.number))));
    }
    return finding;
  });
}

}  // namespace course::sim
