#include "common/simulator/runtime/parent_accesses.hpp"

#include "common/simulator/memory/global_memory.hpp"

namespace course::sim {
namespace {

Address start_of_record(const ParentAccesses::Record& record) { return record.range.start; }

}  // namespace

void ParentAccesses::on_access(const WarpAt& who, const Access& access) {
  constexpr std::size_t kMostRecords = 1 << 19;  // This limits the memory that the check takes.
  const bool is_global = access.region->kind != MemoryKind::kShared;
  std::vector<Record>& records = access.action == Action::kRead ? reads_ : writes_;
  if (is_global && records.size() < kMostRecords) {
    const std::size_t before = synchronisations_[who.block.number].size();
    for (const int lane : EachLane(access.lanes)) {
      const Range range{access.region->start + access.offset(lane),
                        static_cast<std::size_t>(access.width)};
      records.push_back({range, access.action, who.code,
                         ptx::ThreadKey(who.block.number, who.thread(lane)),
                         runtime_.launched.size(), before});
    }
  }
  if (access.action == Action::kAtomic || access.ordering != Ordering::kWeak)
    synchronise(who.block, is_global);
}

void ParentAccesses::on_block_barrier(std::span<const WarpAt> waiting) {
  synchronise(waiting.front().block, false);
}
void ParentAccesses::on_warp_barrier(const WarpAt& who) { synchronise(who.block, false); }
void ParentAccesses::on_fence(const WarpAt& who, bool /*is_device_wide*/) {
  synchronise(who.block, false);
}
void ParentAccesses::on_arrive(const WarpAt& who, const BarrierId& barrier, MemoryOrder /*order*/) {
  synchronise(who.block, barrier.kind != BarrierId::Kind::kNamed);
}

void ParentAccesses::synchronise(const BlockId& block, bool reaches_other_blocks) {
  synchronisations_[block.number].push_back(runtime_.launched.size());
  may_order_blocks_ |= reaches_other_blocks;
}

void ParentAccesses::finish() {
  for (std::size_t time = 0; time < runtime_.launched.size(); ++time) {
    const ptx::ChildLaunch& child = runtime_.launched[time];
    if (!child.is_tail()) launches_.insert({{child.thread, child.number_in_thread}, {child, time}});
  }
  for (std::vector<Record>* records : {&reads_, &writes_}) {
    // What the run itself has allocated is gone, and its addresses will be used again.
    std::erase_if(*records, [&](const Record& record) {
      return launches_.empty() || !GlobalMemory::instance().find(record.range.start);
    });
    records->shrink_to_fit();
    std::ranges::sort(*records, {}, start_of_record);
  }
}

// This does not ask which threads a barrier or an atomic has joined. So it may miss a race, but it
// never finds one that is not there.
bool ParentAccesses::comes_before(const Record& access, const LaunchRecord& launch) const {
  if (access.time > launch.time) return false;
  if (access.thread == launch.child.thread) return true;
  const std::uint64_t block = access.thread.first;
  if (block != launch.child.thread.first) return may_order_blocks_;
  const std::vector<std::size_t>& times = synchronisations_.at(block);
  return access.synchronisations_before < times.size() &&
         times[access.synchronisations_before] <= launch.time;
}

const ParentAccesses::Record* ParentAccesses::find_race(const ptx::ChildLaunch& child,
                                                        const Footprint& footprint) const {
  constexpr std::size_t kWidestAccess = 32;
  // The child comes from the run phase. If the order of threads decides what is launched, the check
  // phase may have launched something else, and then its accesses say nothing about this child.
  const auto launch = launches_.find({child.thread, child.number_in_thread});
  if (launch == launches_.end() || !launch->second.child.has_same_work(child)) return nullptr;
  for (const std::vector<Record>* records : {&reads_, &writes_}) {
    if (records == &reads_ && footprint.action != Action::kWrite) continue;
    for (const Range& range : footprint.ranges) {
      auto at =
          std::ranges::lower_bound(*records, range.start - kWidestAccess, {}, start_of_record);
      for (; at != records->end() && at->range.start < range.end(); ++at) {
        if (at->range.end() > range.start && do_grids_conflict(at->action, footprint.action) &&
            !comes_before(*at, launch->second))
          return &*at;
      }
    }
  }
  return nullptr;
}

}  // namespace course::sim
