// cp.async makes small copies from global into shared memory. Their bytes arrive as late as the
// program allows, so that a missing wait gives a wrong result here too.

#include <cstring>

#include "common/simulator/ptx/accesses.hpp"
#include "common/simulator/ptx/instructions/mbarrier.hpp"
#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

constexpr int kWidestCopy = 16;

// Each lane copies so many bytes, and fills the rest of its `width` with zeros.
void start_copies(Warp& warp, const Lanes<Address>& to, const Lanes<Address>& from, Mask lanes,
                  int width, const Lanes<int>& bytes) {
  WarpRunner& state = warp.block.state_of(warp);
  PendingCopy copy{{}, warp.here(lanes).code, {}, state.committed_groups, state.copies_started++};
  const Mask whole = lanes & lanes_where([&](int lane) { return bytes[lane] == width; });
  const Lanes<std::byte*> sources = warp.locate({Action::kRead, width}, from, whole);
  for (const int lane : EachLane(whole)) std::memcpy(copy.bytes[lane].data(), sources[lane], width);
  for (const int lane : EachLane(lanes & ~whole)) {  // It may end at the array's last byte.
    Lanes<Address> next = from;
    for (int i = 0; i < bytes[lane]; ++i, ++next[lane])
      copy.bytes[lane][i] = *warp.locate({Action::kRead, 1}, next, kLaneBit[lane])[lane];
  }
  Access access = access_of({Action::kCopy, width});
  for_each_access(warp, access, Addresses<Address>{to.data()}, lanes, [&](const Access& found) {
    copy.to = found;
    state.copies.push_back(copy);
  });
}

void deliver(const Warp& warp, const PendingCopy& copy, Mask lanes) {
  for (const int lane : EachLane(lanes))
    std::memcpy(copy.to.bytes(lane), copy.bytes[lane].data(), copy.to.width);
  if (!warp.block.is_checked() || !copy.to.is_aligned || !lanes) return;
  Access arrived = copy.to;
  arrived.lanes = lanes;
  warp.block.tell(&Observer::on_copy_arrived, WarpAt{warp.block.id, warp.number, lanes, copy.code},
                  arrived);
}

// This delivers each copy of the warp in those lanes that `is_due` gives for it.
void deliver_copies(const Warp& warp, auto is_due) {
  std::vector<PendingCopy>& copies = warp.block.state_of(warp).copies;
  for (PendingCopy& copy : copies) {
    const Mask lanes = copy.to.lanes & is_due(copy);
    deliver(warp, copy, lanes);
    copy.to.lanes &= ~lanes;
  }
  std::erase_if(copies, [](const PendingCopy& copy) { return copy.to.lanes == 0; });
}

// This decodes cp.async.ca.shared.global [to], [from], 16, and perhaps how many of those bytes to
// read.
void decode_small_copy(Decoder& decoder) {
  const bool has_policy = decoder.has("L2::cache_hint");
  take_memory_modifiers(decoder);
  decoder.address(true);
  decoder.address(false);
  const auto width = static_cast<int>(decoder.immediate());
  if (width > kWidestCopy) decoder.refuse();
  const bool has_limit = decoder.operands_left() > int{has_policy};
  const bool may_ignore_source =
      has_limit && decoder.translator().is_predicate(decoder.next_term());
  if (has_limit) may_ignore_source ? decoder.input<bool>() : decoder.input<int>();
  skip_cache_policy(decoder);
  decoder.run([=](Warp& warp, const Instruction& i) {
    const Lanes<int> bytes = for_lanes([&](int lane) {
      if (may_ignore_source) return warp.read<bool>(i.in(2))[lane] ? 0 : width;
      return has_limit ? std::clamp(warp.read<int>(i.in(2))[lane], 0, width) : width;
    });
    start_copies(warp, warp.addresses(i.in(0)), warp.addresses(i.in(1)), warp.active, width, bytes);
  });
}

void commit_group(Warp& warp) {
  for (const int lane : EachLane(warp.active)) ++warp.block.state_of(warp).committed_groups[lane];
  warp.block.tell(&Observer::on_commit, warp.here(warp.active), Queue::kCopies);
}

// This waits for all but the latest so many groups.
void wait_for_groups(Warp& warp, unsigned pending) {
  warp.block.tell(&Observer::on_group_wait, warp.here(warp.active),
                  GroupWait{Queue::kCopies, pending});
  const Lanes<std::uint32_t>& committed = warp.block.state_of(warp).committed_groups;
  deliver_copies(warp, [&](const PendingCopy& copy) {
    return warp.active & lanes_where([&](int l) { return committed[l] - copy.group[l] > pending; });
  });
}

// The mbarrier gets an arrival when the thread's copies so far are done.
void decode_arrival_after_copies(Decoder& decoder) {
  decoder.take("arrive");
  const bool adds_arrival = !decoder.take("noinc");
  decoder.address(take_memory_modifiers(decoder).is_shared());
  decoder.translator().program.has_mbarriers = true;
  decoder.run([=](Warp& warp, const Instruction& i) {
    const Lanes<Address> addresses = warp.addresses(i.in(0));
    const std::uint64_t started = warp.block.state_of(warp).copies_started;
    for (const int lane : EachLane(warp.active)) {
      const WarpAt who = warp.here(kLaneBit[lane]);
      Mbarrier& barrier = use_mbarrier(warp, addresses[lane], who.lanes);
      barrier.pending_arrivals += adds_arrival;
      const auto complete = [&warp, who, started, id = barrier.id] {
        deliver_copies(
            warp, [&](const PendingCopy& copy) { return copy.number < started ? who.lanes : 0; });
        warp.block.tell(&Observer::on_arrive, who, id, MemoryOrder::kAcquireRelease);
      };
      barrier.transfers.push_back({who, 0, complete});
    }
    warp.pausing_lanes |= warp.active;
  });
}

}  // namespace

bool decode_asynchronous(Decoder& decoder) {
  if (!decoder.is("cp") || !decoder.take("async")) return false;
  if (decoder.take("mbarrier")) {
    decode_arrival_after_copies(decoder);
  } else if (decoder.take("commit_group")) {
    decoder.run([](Warp& warp, const Instruction&) { commit_group(warp); });
  } else if (decoder.take("wait_group")) {
    decoder.run([pending = decoder.immediate()](Warp& warp, const Instruction&) {
      wait_for_groups(warp, pending);
    });
  } else if (decoder.take("wait_all")) {
    decoder.run([](Warp& warp, const Instruction&) {
      commit_group(warp);
      wait_for_groups(warp, 0);
    });
  } else {
    decode_small_copy(decoder);
  }
  return true;
}

}  // namespace course::sim::ptx
