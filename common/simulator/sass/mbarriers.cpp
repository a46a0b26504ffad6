// This file keeps the bits of each mbarrier as a GPU does, and notes when each phase ends.

#include "common/simulator/sass/mbarriers.hpp"

#include "common/simulator/sass/addresses.hpp"

namespace course::sim::sass {
namespace {

// The compiler sets an mbarrier's bits itself, so the replay has to lay them out as a GPU does. The
// counts of arrivals are negative, and count up to 0.
struct AmpereMbarrier {
  std::uint64_t expected : 30, : 2, pending : 31, phase : 1;
};
struct HopperMbarrier {
  std::uint64_t : 1, expected : 20, bytes : 21, : 1, pending : 20, phase : 1;
};

template <class Mbarrier>
std::uint64_t change_mbarrier(std::uint8_t* place, auto change) {
  std::uint64_t before = 0;
  std::memcpy(&before, place, sizeof before);
  auto mbarrier = std::bit_cast<Mbarrier>(before);
  change(mbarrier);
  std::memcpy(place, &mbarrier, sizeof mbarrier);
  return before;
}

std::uint8_t* hopper_mbarrier_at(AddressSpaces& spaces, std::uint32_t address) {
  return reinterpret_cast<std::uint8_t*>(spaces.shared_bytes(address, sizeof(HopperMbarrier)));
}

// The result is the mbarrier's bits as they were before.
std::uint64_t count_on_hopper(AddressSpaces& spaces, std::uint32_t address, std::uint32_t arrivals,
                              std::uint32_t bytes, const Arrival& arrival) {
  std::uint8_t* place = hopper_mbarrier_at(spaces, address);
  Block& block = spaces.blocks[address >> kRankShift];
  MbarrierTimes& times = block.mbarrier_times[address & kOffsetInBlock];
  times.latest_arrival.postpone_to(arrival);
  return change_mbarrier<HopperMbarrier>(place, [&](HopperMbarrier& mbarrier) {
    mbarrier.pending += arrivals;
    mbarrier.bytes += bytes;
    if (mbarrier.pending != 0 || mbarrier.bytes != 0) return;
    mbarrier.pending = mbarrier.expected;
    ++mbarrier.phase;
    times.end_of_phase = times.latest_arrival;
    ++spaces.phases_ended;
    block.wake_warps();
  });
}

// Only an instruction with RED can reach the mbarrier of another block.
Lanes<std::uint32_t> hopper_mbarriers_of(const Execution& x) {
  const Lanes<Address> addresses = addresses_in(x, 0, Space::kShared);
  return for_lanes([&](int lane) {
    const auto address = static_cast<std::uint32_t>(addresses[lane]);
    return x.has("RED") ? address : x.warp.rank << kRankShift | (address & kOffsetInBlock);
  });
}

// Lanes whose test would fail go to sleep instead, so that spinning costs neither time nor
// instructions.
void test_phase(Execution& x) {
  const Lanes<std::uint32_t> addresses = hopper_mbarriers_of(x), parities = x.bits(1);
  Mask ended = 0;
  for (const int lane : EachLane(x.active)) {
    const std::uint64_t bits = change_mbarrier<HopperMbarrier>(
        hopper_mbarrier_at(x.spaces, addresses[lane]), [](auto&) {});
    if (bits >> 63 != parities[lane] >> 31) ended |= kLaneBit[lane];
  }
  x.must_sleep = !ended && !std::exchange(x.warp.has_timed_out, false);
  if (!x.must_sleep) x.write_predicate(0, ended);
  if (!ended) return;
  const Arrival& end = x.spaces.block_of(x.warp)
                           .mbarrier_times[addresses[first_lane(ended)] & kOffsetInBlock]
                           .end_of_phase;
  x.warp.awaited.postpone_to({end.time + x.delay, end.cause});
}

// Profilers do not count these accesses among the requests to shared memory.
Places locate_mbarriers(Execution& x) {
  x.stores_data = false;
  x.delay = {kSharedLatency};
  return x.spaces.locate(x, Space::kShared, addresses_in(x, 0, Space::kShared), 8, Action::kAtomic,
                         Announce::kToNobody);
}

}  // namespace

void arrive_on_ampere_mbarrier(Execution& x) {
  const Places places = locate_mbarriers(x);
  Lanes<std::uint64_t> before{};
  for (const int lane : EachLane(x.active)) {
    before[lane] = change_mbarrier<AmpereMbarrier>(places[lane], [](AmpereMbarrier& mbarrier) {
      if (++mbarrier.pending != 0) return;
      mbarrier.pending = mbarrier.expected | 1U << 30;
      ++mbarrier.phase;
    });
  }
  x.write(before);
}

// In a modifier such as A1TR, A stands for the arrivals and T for the bytes. R and X take the count
// from the operand: R expects the bytes, and X says that they have come.
void use_hopper_mbarrier(Execution& x) {
  x.delay = {kSharedLatency};
  x.spaces.effort += 3;
  if (x.has("CCTL")) return;  // This is mbarrier.inval.
  if (x.has("PHASECHK")) return test_phase(x);
  if (!x.has("EXCH") && !x.has("ARRIVE"))
    throw CannotReplay("it uses an mbarrier in a way that is not known");

  const Lanes<std::uint32_t> addresses = hopper_mbarriers_of(x), operand = x.bits(1);
  Lanes<std::uint64_t> before{};
  for (const int lane : EachLane(x.active)) {
    std::uint8_t* place = hopper_mbarrier_at(x.spaces, addresses[lane]);
    if (x.has("EXCH")) {
      before[lane] = change_mbarrier<std::uint64_t>(
          place, [&](std::uint64_t& bits) { bits = x.in<std::uint64_t>(1)[lane]; });
      continue;
    }
    const bool only_counts_bytes = x.has("A0T1") || x.has("A0TR") || x.has("A0TX");
    const std::uint32_t arrivals = x.has("ART0") ? operand[lane] : !only_counts_bytes;
    const std::uint32_t bytes = x.has("A1T0") || x.has("ART0") ? 0
                                : x.has("A0T1")                ? 1
                                : x.has("A0TX")                ? -operand[lane]
                                                               : operand[lane];
    if (x.has("OPTOUT"))
      change_mbarrier<HopperMbarrier>(place,
                                      [&](auto& mbarrier) { mbarrier.expected += arrivals; });
    const bool is_own = static_cast<int>(addresses[lane] >> kRankShift) == x.warp.rank;
    const Delay time = x.warp.now + Delay{is_own ? kSharedLatency : kClusterLatency};
    before[lane] = count_on_hopper(x.spaces, addresses[lane], arrivals, bytes, {time, x.index});
  }
  x.write(before);
}

// With TRANSCNT, each lane has announced its copies as one byte.
void arrive_on_hopper_mbarrier_after_copies(Execution& x) {
  const Lanes<std::uint32_t> addresses = hopper_mbarriers_of(x);
  for (const int lane : EachLane(x.active)) {
    count_on_hopper(x.spaces, addresses[lane], x.has("ARVCNT"), -std::uint32_t{x.has("TRANSCNT")},
                    x.warp.copies);
  }
}

void complete_bytes(AddressSpaces& spaces, std::uint32_t mbarrier, std::uint32_t bytes,
                    const Arrival& arrival) {
  count_on_hopper(spaces, mbarrier, 0, -bytes, arrival);
}

}  // namespace course::sim::sass
