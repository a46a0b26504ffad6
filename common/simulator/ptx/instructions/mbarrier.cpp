#include "common/simulator/ptx/instructions/mbarrier.hpp"

#include <fmt/format.h>

#include <cstring>

#include "common/simulator/ptx/accesses.hpp"
#include "common/simulator/ptx/cluster.hpp"
#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

constexpr std::uint64_t kMbarrierMark = 0x7FF8'BA22'7FC0'BA22;
constexpr AccessKind kMbarrierStore{Action::kWrite, sizeof kMbarrierMark};
constexpr AccessKind kMbarrierUpdate{Action::kAtomic, sizeof kMbarrierMark, Ordering::kRelaxed};
constexpr std::int64_t kMostMbarrierCount = (1 << 20) - 1;

// An arrival gives the thread a token, by which it can wait for that phase.
struct MbarrierToken {
  std::uint32_t phase, pending_arrivals;
};

// With this, two warps that both initialise an mbarrier are seen to store the same value.
class StoredMark final : public StoredValues {
 public:
  Value of_lane(int /*lane*/) const override {
    return std::bit_cast<Value>(std::array<std::uint64_t, 2>{kMbarrierMark});
  }
};

Access locate_mbarrier(Warp& warp, const AccessKind& kind, Address address, Mask lanes) {
  const Addresses<Address> addresses{nullptr, 0, address};
  Access access = access_of(kind);
  if (!warp.block.memory.locate(access, warp.number, addresses, lanes)) {
    drop_invalid_lanes(warp, kind, addresses, lanes);
    warp.fail(Failure::Kind::kInvalidAccess);
  }
  if (access.region->kind != MemoryKind::kShared || !access.is_aligned) {
    warp.fail(Failure::Kind::kCrash,
              "names an mbarrier that is not 8 aligned bytes of shared memory",
              "declare it as `__shared__ uint64_t`, and pass its address.");
  }
  return access;
}

Block& block_that_has(Warp& warp, const Access& access) {
  return access.owner == kOwnBlock ? warp.block : warp.block.cluster.block(access.owner);
}

void initialise_mbarrier(Warp& warp, Address address, int lane, std::int64_t count) {
  if (count < 1 || count > kMostMbarrierCount) {
    warp.fail(Failure::Kind::kCrash, fmt::format("initialises an mbarrier for {} arrivals", count),
              "the count is how many arrivals complete one phase, from 1 to 1,048,575.");
  }
  Access access = locate_mbarrier(warp, kMbarrierStore, address, kLaneBit[lane]);
  const StoredMark mark;
  access.values = &mark;
  prepare_access(warp, access);
  std::memcpy(access.first_byte, &kMbarrierMark, sizeof kMbarrierMark);
  Block& owner = block_that_has(warp, access);
  const auto offset = static_cast<std::uint32_t>(shared_address::offset(address));
  const Mbarrier& barrier = owner.async->mbarriers[offset] = {
      {access.region, access.first_offset, warp.here(access.lanes).code, 0, count, count},
      {owner.id.slot, BarrierId::Kind::kMbarrier, offset}};
  warp.block.tell(&Observer::on_mbarrier_init, barrier.id, barrier);
}

void complete_phase_if_due(Warp& warp, Mbarrier& barrier) {
  warp.block.cluster.note_progress();
  if (barrier.pending_arrivals != 0 || barrier.pending_bytes() != 0) return;
  for (const Mbarrier::Transfer& transfer : barrier.transfers) {
    if (transfer.bytes == 0) continue;
    warp.block.tell(&Observer::on_misuse, transfer.who,
                    Misuse{.kind = Misuse::Kind::kUncountedBytes, .mbarrier = &barrier});
  }
  ++barrier.completed_phases;
  barrier.pending_arrivals = barrier.expected_arrivals;
  barrier.phase = {};
  warp.block.tell(&Observer::on_phase_complete, barrier.id);
}

// This completes transfers until the present phase is over, or none is left.
void complete_transfers(Warp& warp, Mbarrier& barrier) {
  const std::uint64_t phase = barrier.completed_phases;
  while (barrier.completed_phases == phase && !barrier.transfers.empty()) {
    const Mbarrier::Transfer transfer = std::move(barrier.transfers.front());
    barrier.transfers.pop_front();
    transfer.complete();
    if (transfer.bytes > 0) {
      barrier.phase.delivered_bytes += transfer.bytes;
      barrier.phase.copied_at = transfer.who.code;
    } else {
      --barrier.pending_arrivals;
      ++barrier.phase.arrivals;
    }
    complete_phase_if_due(warp, barrier);
  }
}

// A GPU may have finished a phase that nobody has waited for here. Then the arrival is for the
// next.
void make_room_for_arrivals(Warp& warp, Mbarrier& barrier, std::int64_t count) {
  if (count > barrier.pending_arrivals) complete_transfers(warp, barrier);
  if (count <= barrier.pending_arrivals) return;
  if (barrier.pending_arrivals == 0) {  // The phase is stuck on its bytes, which explains more.
    const WarpAt who = warp.here(warp.active);
    const Deadlock deadlock{{{.kind = Wait::Kind::kMbarrier, .who = who, .mbarrier = barrier}}};
    throw Failure{.kind = Failure::Kind::kBarrierDeadlock,
                  .who = who,
                  .deadlock = std::make_shared<Deadlock>(deadlock)};
  }
  warp.fail(Failure::Kind::kCrash,
            fmt::format("arrives {} times at an mbarrier that lacks only {}", count,
                        barrier.pending_arrivals),
            "the arrivals of one phase must add up to the count that mbarrier.init was given.");
}

void expect_bytes(const Warp& warp, Mbarrier& barrier, std::int64_t bytes) {
  barrier.phase.expected_bytes += bytes;
  barrier.phase.expected_at = warp.here(warp.active).code;
}

// This calls function(warp, instruction, address, lanes) for each mbarrier that the lanes name.
template <class Function>
void run_for_each_mbarrier(Decoder& decoder, Function function) {
  decoder.run([=](Warp& warp, const Instruction& instruction) {
    const Lanes<Address> addresses = warp.addresses(instruction.in(0));
    for (Mask left = warp.active; left;) {
      const Address address = addresses[first_lane(left)];
      const Mask lanes = left & lanes_where([&](int lane) { return addresses[lane] == address; });
      function(warp, instruction, address, lanes);
      left &= ~lanes;
    }
  });
}

std::int64_t count_in(const Warp& warp, const Instruction& instruction, int lane) {
  return warp.read<std::uint32_t>(instruction.in(1))[lane];
}

void decode_mbarrier_init(Decoder& decoder, bool is_shared) {
  decoder.address(is_shared);
  decoder.input<std::uint32_t>();
  // Many kernels let a whole warp do this, so one lane stands for all that name the same mbarrier.
  run_for_each_mbarrier(decoder, [](Warp& warp, const Instruction& i, Address address, Mask lanes) {
    initialise_mbarrier(warp, address, first_lane(lanes), count_in(warp, i, first_lane(lanes)));
  });
}

void decode_mbarrier_inval(Decoder& decoder, bool is_shared) {
  decoder.address(is_shared);
  run_for_each_mbarrier(decoder, [](Warp& warp, const Instruction&, Address address, Mask lanes) {
    const Access access = locate_mbarrier(warp, kMbarrierUpdate, address, lanes);
    std::memset(access.first_byte, 0, sizeof kMbarrierMark);
  });
}

// The operand counts bytes if the arrival expects some, and arrivals otherwise.
void decode_mbarrier_arrive(Decoder& decoder, bool is_shared, MemoryOrder order, bool drops_out) {
  const bool expects_bytes = decoder.take("expect_tx");
  decoder.take("noComplete");
  decoder.output<std::uint64_t>();
  decoder.address(is_shared);
  const bool has_count = decoder.operands_left() > 0 && !expects_bytes;
  if (decoder.operands_left() > 0) decoder.input<std::uint32_t>();
  run_for_each_mbarrier(
      decoder, [=](Warp& warp, const Instruction& i, Address address, Mask lanes) {
        Mbarrier& barrier = use_mbarrier(warp, address, lanes);
        warp.block.tell(&Observer::on_arrive, warp.here(lanes), barrier.id, order);
        for (const int lane : EachLane(lanes)) {
          const std::int64_t count = has_count ? count_in(warp, i, lane) : 1;
          make_room_for_arrivals(warp, barrier, count);
          if (expects_bytes) expect_bytes(warp, barrier, count_in(warp, i, lane));
          const MbarrierToken token{static_cast<std::uint32_t>(barrier.completed_phases),
                                    static_cast<std::uint32_t>(barrier.pending_arrivals)};
          warp.write_lane(i.out(0), lane, std::bit_cast<std::uint64_t>(token));
          if (drops_out) barrier.expected_arrivals -= count;
          barrier.pending_arrivals -= count;
          barrier.phase.arrivals += count;
          barrier.phase.arrived_at = warp.here(lanes).code;
          complete_phase_if_due(warp, barrier);
        }
      });
}

void decode_mbarrier_bytes(Decoder& decoder, bool is_shared, bool expects) {
  decoder.address(is_shared);
  decoder.input<std::uint32_t>();
  const auto count_bytes = [=](Warp& warp, const Instruction& i, Address address, Mask lanes) {
    Mbarrier& barrier = use_mbarrier(warp, address, lanes);
    if (!expects)
      warp.block.tell(&Observer::on_arrive, warp.here(lanes), barrier.id, MemoryOrder::kRelaxed);
    for (const int lane : EachLane(lanes)) {
      if (expects) {
        expect_bytes(warp, barrier, count_in(warp, i, lane));
      } else {
        barrier.phase.delivered_bytes += count_in(warp, i, lane);
      }
      complete_phase_if_due(warp, barrier);
    }
  };
  run_for_each_mbarrier(decoder, count_bytes);
  if (!expects) decoder.translator().program.has_relaxed_barriers = true;
}

// An mbarrier tells only odd phases from even ones. It returns the lanes that may pass.
Mask test_mbarrier(Warp& warp, Address address, Mask lanes, Mask wait_for_odd, MemoryOrder order) {
  Mbarrier& barrier = find_mbarrier(warp, address, lanes);
  const auto still_waiting = [&] {
    return lanes & (barrier.completed_phases % 2 == 1 ? wait_for_odd : ~wait_for_odd);
  };
  if (still_waiting()) complete_transfers(warp, barrier);
  const Mask waiting = still_waiting(), passing = lanes & ~waiting;
  warp.waiting_lanes = (warp.waiting_lanes & ~lanes) | waiting;
  if (waiting) {
    warp.block.async->waits.push_back(
        {.kind = Wait::Kind::kMbarrier, .who = warp.here(waiting), .mbarrier = barrier});
  }
  if (passing && warp.block.is_checked()) {
    use_mbarrier(warp, address, passing);
    warp.block.tell(&Observer::on_pass, warp.here(passing), barrier.id, order);
  }
  return passing;
}

void decode_mbarrier_wait(Decoder& decoder, bool is_shared, MemoryOrder order) {
  const bool by_parity = decoder.take("parity");
  decoder.output<bool>();
  decoder.address(is_shared);
  by_parity ? decoder.input<std::uint32_t>() : decoder.input<std::uint64_t>();
  if (decoder.operands_left() > 0) decoder.skip_term();  // This is how long the hardware may wait.
  run_for_each_mbarrier(decoder, [=](Warp& warp, const Instruction& i, Address address,
                                     Mask lanes) {
    const Mask wait_for_odd = lanes_where([&](int lane) {
      if (by_parity) return count_in(warp, i, lane) % 2 == 1;
      return std::bit_cast<MbarrierToken>(warp.read<std::uint64_t>(i.in(1))[lane]).phase % 2 == 1;
    });
    const Mask passing = test_mbarrier(warp, address, lanes, wait_for_odd, order);
    warp.write_predicate(i.out(0), (warp.read<bool>(i.out(0)).mask & ~lanes) | passing);
  });
}

}  // namespace

Mbarrier& find_mbarrier(Warp& warp, Address address, Mask lanes) {
  const Access access = locate_mbarrier(warp, kMbarrierUpdate, address, lanes);
  auto& mbarriers = block_that_has(warp, access).async->mbarriers;
  const auto found = mbarriers.find(shared_address::offset(address));
  if (found == mbarriers.end()) {
    warp.fail(Failure::Kind::kCrash, "uses an mbarrier that has not been initialised",
              "one thread calls mbarrier.init. Then __syncthreads() must follow before any other "
              "uses it, or a barrier of the whole cluster if other blocks do.");
  }
  if (std::memcmp(access.first_byte, &kMbarrierMark, sizeof kMbarrierMark) != 0) {
    warp.fail(Failure::Kind::kCrash, "uses an mbarrier that has been overwritten or invalidated",
              "check that no tile overlaps it, and that no copy is larger than its tile.");
  }
  return found->second;
}

Mbarrier& use_mbarrier(Warp& warp, Address address, Mask lanes) {
  if (warp.block.is_checked())
    prepare_access(warp, locate_mbarrier(warp, kMbarrierUpdate, address, lanes));
  return find_mbarrier(warp, address, lanes);
}

bool decode_mbarrier(Decoder& decoder) {
  if (!decoder.is("mbarrier")) return false;
  decoder.translator().program.has_mbarriers = true;
  const MemoryOrder order = barrier_order_of(decoder);
  const bool is_shared = take_memory_modifiers(decoder).is_shared();
  if (decoder.take("init")) {
    decode_mbarrier_init(decoder, is_shared);
  } else if (decoder.take("inval")) {
    decode_mbarrier_inval(decoder, is_shared);
  } else if (const int arrival = decoder.take_one_of({"arrive", "arrive_drop"}); arrival >= 0) {
    decode_mbarrier_arrive(decoder, is_shared, order, arrival == 1);
  } else if (const int change = decoder.take_one_of({"expect_tx", "complete_tx"}); change >= 0) {
    decode_mbarrier_bytes(decoder, is_shared, change == 0);
  } else if (decoder.take_one_of({"test_wait", "try_wait"}) >= 0) {
    decode_mbarrier_wait(decoder, is_shared, order);
  } else if (decoder.take("pending_count")) {
    decoder.lanewise(
        [](std::uint64_t token) { return std::bit_cast<MbarrierToken>(token).pending_arrivals; });
  } else {
    decoder.refuse();
  }
  return true;
}

}  // namespace course::sim::ptx
