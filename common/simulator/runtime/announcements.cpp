// This file turns the runtime's footprints into the events that a Listener receives.

#include "common/simulator/runtime/announcements.hpp"

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/recording.hpp"

namespace course::sim {
namespace {

std::vector<ArrayUse> arrays_used(const std::vector<Footprint>& footprints) {
  std::vector<ArrayUse> arrays;
  for (const Footprint& footprint : footprints) {
    if (footprint.ranges.empty()) continue;
    const Region* region = GlobalMemory::instance().find(footprint.ranges.front().start);
    if (!region) continue;
    ArrayUse array{reinterpret_cast<const void*>(region->start),
                   region->is_for_host_too(),
                   footprint.action != Action::kRead,
                   {}};
    for (const Range& range : footprint.ranges)
      array.parts.emplace_back(reinterpret_cast<const std::byte*>(range.start), range.bytes);
    arrays.push_back(std::move(array));
  }
  return arrays;
}

auto notes_at(Code code) {
  return [code](std::string text) { return note_at(code, std::move(text)); };
}

}  // namespace

Listener* current_listener() {
  return Recording::current() ? Recording::current()->options.listener : nullptr;
}

void announce_work(const Work& work) {
  if (Listener* listener = current_listener()) {
    listener->on_memory_use({work.is_kernel ? MemoryUse::By::kKernel : MemoryUse::By::kCopy,
                             work.name, arrays_used(work.footprints), notes_at(work.code)});
  }
}

void announce_host_access(const Range& access, Action action) {
  Listener* listener = current_listener();
  const Region* region = GlobalMemory::instance().find(access.start);
  if (!listener || !region || !region->is_for_host_too()) return;
  listener->on_memory_use(
      {MemoryUse::By::kHost, "the host", arrays_used({{action, {access}}}),
       [](std::string text) { return note_at(host_caller(), std::move(text)); }});
}

std::vector<Allocation> live_allocations() {
  const ApiLock lock;
  std::vector<Allocation> live;
  for (const auto& [start, region] : GlobalMemory::instance().allocations()) {
    if (region.made_at && !region.freed_at && !region.is_variable())
      live.push_back(
          {reinterpret_cast<const void*>(start), region.bytes, notes_at(region.made_at)});
  }
  return live;
}

}  // namespace course::sim
