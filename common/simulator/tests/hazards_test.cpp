#include "common/simulator/checks/hazards.hpp"

#include "common/simulator/checks/shadow.hpp"
#include "common/testing/testing.hpp"

using namespace course::sim;

namespace {

struct OneCell {
  OneCell() { start_block(0); }
  void start_block(std::uint64_t number) { clock.start_block({&number, 1}, 0); }
  Hazard::Kind touch(unsigned thread, Action action) {
    return check_and_record<Scope::kBlock>(cell, clock.stamp(thread, 1, action), clock).kind;
  }

  LaunchClock launch;
  Clock clock{launch};
  Cell cell{};
};

}  // namespace

TEST_CASE_FIXTURE(OneCell, "a warp's barrier orders that warp, and the block's orders all") {
  CHECK(touch(0, Action::kWrite) == Hazard::kNone);
  CHECK(touch(0, Action::kRead) == Hazard::kNone);
  CHECK(touch(1, Action::kRead) == Hazard::kRace);
  clock.pass_warp_barrier(0);
  CHECK(touch(1, Action::kRead) == Hazard::kNone);
  CHECK(touch(32, Action::kRead) == Hazard::kRace);
  clock.pass_block_barrier();
  CHECK(touch(32, Action::kRead) == Hazard::kNone);
}

TEST_CASE_FIXTURE(OneCell, "a write races with a read even if its own thread read later") {
  touch(0, Action::kWrite);
  clock.pass_block_barrier();
  for (const unsigned thread : {0, 1, 2}) touch(thread, Action::kRead);
  CHECK(touch(2, Action::kWrite) == Hazard::kRace);
}

TEST_CASE_FIXTURE(OneCell, "a warp's further reads do not hide another warp's") {
  for (const unsigned thread : {0, 32, 1}) touch(thread, Action::kRead);
  clock.pass_warp_barrier(0);
  CHECK(touch(0, Action::kWrite) == Hazard::kRace);
}

TEST_CASE_FIXTURE(OneCell, "a block's further reads do not hide another running block's") {
  const auto touch_global = [&](Clock& block, unsigned thread, Action action) {
    return check_and_record<Scope::kGrid>(cell, block.stamp(thread, 1, action), block).kind;
  };
  Clock other(launch);
  const std::uint64_t number = 1;
  other.start_block({&number, 1}, 0);
  touch_global(clock, 0, Action::kRead);
  touch_global(other, 0, Action::kRead);
  touch_global(clock, 32, Action::kRead);
  clock.pass_block_barrier();
  CHECK(touch_global(clock, 0, Action::kWrite) == Hazard::kRace);
}

TEST_CASE_FIXTURE(OneCell, "shared memory starts afresh with a new block") {
  touch(0, Action::kWrite);
  start_block(1);
  CHECK(touch(1, Action::kRead) == Hazard::kNone);
}

TEST_CASE_FIXTURE(OneCell,
                  "a named barrier orders what came before the arrival, for those who pass") {
  BarrierClock barrier;
  touch(0, Action::kWrite);
  clock.arrive(0, kAllLanes, barrier);
  barrier.complete_phase();
  clock.pass(1, kAllLanes, barrier);
  CHECK(touch(32, Action::kRead) == Hazard::kNone);
  CHECK(touch(64, Action::kRead) == Hazard::kRace);
  touch(0, Action::kWrite);
  CHECK(touch(32, Action::kRead) == Hazard::kRace);
}

TEST_CASE_FIXTURE(OneCell,
                  "an mbarrier orders only the lanes that arrive, before those that pass") {
  BarrierClock barrier;
  const auto lane_0_signals_thread_32 = [&] {
    clock.arrive(0, kLaneBit[0], barrier);
    barrier.complete_phase();
    clock.pass(1, kLaneBit[0], barrier);
  };
  touch(1, Action::kWrite);
  lane_0_signals_thread_32();
  CHECK(touch(32, Action::kRead) == Hazard::kRace);
  clock.pass_warp_barrier(0);
  lane_0_signals_thread_32();
  CHECK(touch(32, Action::kRead) == Hazard::kNone);
  CHECK(touch(33, Action::kRead) == Hazard::kRace);
  clock.pass_warp_barrier(1);
  CHECK(touch(33, Action::kRead) == Hazard::kNone);
}

TEST_CASE_FIXTURE(OneCell, "atomics race with plain accesses only") {
  touch(0, Action::kWrite);
  clock.pass_block_barrier();
  CHECK(touch(0, Action::kAtomic) == Hazard::kNone);
  CHECK(touch(1, Action::kAtomic) == Hazard::kNone);
  CHECK(touch(2, Action::kRead) == Hazard::kReadOfAtomic);
  CHECK(touch(3, Action::kWrite) == Hazard::kRace);
}

TEST_CASE("a narrow access splits a word, and each byte inherits its past") {
  Shadow<int> shadow(8);
  shadow.for_each(0, 8, [](int& cell, int) { cell = 5; });
  shadow.for_each(1, 1, [](int& cell, int) { ++cell; });
  std::vector<int> cells;
  shadow.for_each(0, 8, [&](int& cell, int) { cells.push_back(cell); });
  CHECK(cells == std::vector{5, 6, 5, 5, 5});
}
