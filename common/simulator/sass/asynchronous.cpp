// Copies from global to shared memory that go on beside the warp. The replay moves their bytes at
// once, and only notes when they would have arrived.

#include "common/simulator/sass/addresses.hpp"
#include "common/simulator/sass/mbarriers.hpp"

namespace course::sim::sass {
namespace {

// With ZFILL, the low bits of the source's address say how many bytes at the end are zeros.
void copy_asynchronously(Execution& x) {
  const int width = width_of(x.instruction);
  const auto to = x.spaces.locate(x, Space::kShared, addresses_in(x, 0, Space::kShared), width,
                                  Action::kWrite, Announce::kToNobody);
  const Lanes<std::uint64_t> sources = addresses_in(x, 1, Space::kGlobal);
  const std::uint64_t low_bits = x.has("ZFILL") ? width - 1 : 0;
  for (const int lane : EachLane(x.active)) std::memset(to[lane], 0, width);
  if (x.instruction.in.size() > 2) x.active &= x.test(2);
  Places from{};
  if (x.active) {
    from =
        x.spaces.locate(x, Space::kGlobal, for_lanes([&](int l) { return sources[l] & ~low_bits; }),
                        width, Action::kRead);
  }
  for (const int lane : EachLane(x.active))
    std::memcpy(to[lane], from[lane], width - (sources[lane] & low_bits));
  if (x.warp.copies.time < x.warp.now + x.delay) x.warp.copies = {x.warp.now + x.delay, x.index};
}

void await_copies(Execution& x) {
  for (auto& commit_groups = x.warp.commit_groups;
       commit_groups.size() > x.instruction.in.at(1).value; commit_groups.pop_front()) {
    if (x.warp.awaited.time < commit_groups.front().time) x.warp.awaited = commit_groups.front();
  }
}

// Hopper's bulk copy. Its uniform registers hold the target and then its mbarrier, the source, and
// the size. It is timed like a warp that copies 16 bytes in each lane, but no profiler counts it
// so.
void copy_in_bulk(Execution& x) {
  constexpr int kPiece = 16;
  const std::vector<Operand>& in = x.instruction.in;
  if (x.instruction.in_order != std::vector<Modifier>{"S", "G"})
    throw CannotReplay("it makes a kind of bulk copy that is not known");
  const Address to = addresses_in(x, 0, Space::kShared)[0],
                from = addresses_in(x, 1, Space::kGlobal)[0];
  const std::uint32_t pieces = x.bits(2)[0];
  const Mask issuers = x.active;
  for (std::uint32_t done = 0; done < pieces; done += kLanes) {
    x.active = lanes_where([&](int lane) { return done + lane < pieces; });
    const auto from_start = [&](Address start) {
      return for_lanes([&](int lane) { return start + (done + lane) * kPiece; });
    };
    const Places target = x.spaces.locate(x, Space::kShared, from_start(to), kPiece, Action::kWrite,
                                          Announce::kToNobody);
    const Places source = x.spaces.locate(x, Space::kGlobal, from_start(from), kPiece,
                                          Action::kRead, Announce::kForTiming);
    for (const int lane : EachLane(x.active)) std::memcpy(target[lane], source[lane], kPiece);
    x.spaces.copies_arrive = std::max(x.spaces.copies_arrive, x.warp.now + x.delay);
  }
  x.active = issuers;
  x.stores_data = false;
  const auto mbarrier =
      for_lanes([&](int) -> Address { return x.warp.uniform[in.at(0).uniform + 1]; });
  complete_bytes(
      x.spaces.locate(x, Space::kShared, mbarrier, 8, Action::kAtomic, Announce::kToNobody)[0],
      pieces * kPiece);
}

// The warp's copies so far count as one arrival of each lane.
void arrive_after_copies(Execution& x) {
  x.spaces.copies_arrive = std::max(x.spaces.copies_arrive, x.warp.copies.time);
  if (!x.has("TRANSCNT") && !x.has("ARVCNT")) return arrive_on_ampere_mbarrier(x);
  arrive_on_hopper_mbarrier_after_copies(x);
}

}  // namespace

const std::vector<Opcode>& asynchronous_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "LDGSTS", .registers = 0, .run = copy_asynchronously},
      {.name = "LDGDEPBAR",
       .registers = 0,
       .run = [](Execution& x) { x.warp.commit_groups.push_back(x.warp.copies); }},
      {.name = "DEPBAR", .registers = 0, .run = await_copies},
      {.name = "UBLKCP", .registers = 0, .run = copy_in_bulk},
      {.name = "ARRIVES", .registers = 0, .run = arrive_after_copies},
      {.name = "SYNCS", .predicates = 1, .run = use_hopper_mbarrier},
  };
  return opcodes;
}

}  // namespace course::sim::sass
