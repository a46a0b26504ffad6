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

void count_on_hopper(HopperMbarrier& mbarrier, std::uint32_t arrivals, std::uint32_t bytes) {
  mbarrier.pending += arrivals;
  mbarrier.bytes += bytes;
  if (mbarrier.pending != 0 || mbarrier.bytes != 0) return;
  mbarrier.pending = mbarrier.expected;
  ++mbarrier.phase;
}

// Profilers do not count these among the requests to shared memory.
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

// In a modifier such as A1TR, A stands for the arrivals and T for the bytes. R and X take them from
// the operand: R expects the bytes, and X says that they have come.
void use_hopper_mbarrier(Execution& x) {
  const Places places = locate_mbarriers(x);
  const Lanes<std::uint32_t> operand =
      x.instruction.in.size() > 1 ? x.bits(1) : Lanes<std::uint32_t>{};
  if (x.has("PHASECHK")) {
    x.delay.cycles = std::max(x.delay.cycles, x.spaces.copies_arrive.cycles - x.warp.now.cycles);
    return x.write_predicate(0, lanes_where([&](int lane) {
                               const std::uint64_t state =
                                   change_mbarrier<HopperMbarrier>(places[lane], [](auto&) {});
                               return state >> 63 != operand[lane] >> 31;
                             }));
  }
  const bool has_operand = x.has("ART0") || x.has("A0TR") || x.has("A0TX");
  const bool is_plain = x.has("A1T0") || x.has("A0T1");
  if (!x.has("EXCH") && !x.has("ARRIVE"))
    throw CannotReplay("it uses an mbarrier in a way that is not known");
  Lanes<std::uint64_t> before{};
  for (const int lane : EachLane(x.active)) {
    before[lane] = change_mbarrier<HopperMbarrier>(places[lane], [&](HopperMbarrier& mbarrier) {
      if (x.has("EXCH")) {
        mbarrier = std::bit_cast<HopperMbarrier>(x.in<std::uint64_t>(1)[lane]);
      } else if (is_plain) {
        count_on_hopper(mbarrier, x.has("A1T0"), x.has("A0T1"));
      } else if (x.has("ART0")) {
        count_on_hopper(mbarrier, operand[lane], 0);
      } else {
        count_on_hopper(mbarrier, !has_operand, x.has("A0TX") ? -operand[lane] : operand[lane]);
      }
    });
  }
  x.write(before);
}

// With TRANSCNT, each lane has announced its copies as one byte.
void arrive_on_hopper_mbarrier_after_copies(Execution& x) {
  const Places places = locate_mbarriers(x);
  for (const int lane : EachLane(x.active)) {
    change_mbarrier<HopperMbarrier>(places[lane], [&](HopperMbarrier& mbarrier) {
      count_on_hopper(mbarrier, x.has("ARVCNT"), -std::uint32_t{x.has("TRANSCNT")});
    });
  }
}

void complete_bytes(std::uint8_t* mbarrier, std::uint32_t bytes) {
  change_mbarrier<HopperMbarrier>(mbarrier,
                                  [=](auto& state) { count_on_hopper(state, 0, -bytes); });
}

}  // namespace course::sim::sass
