// This file replays cp.async, which copies from global to shared memory while the warp goes on. The
// replay moves the bytes at once, and only notes when they would have arrived.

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
  x.warp.copies.postpone_to({x.warp.now + x.delay, x.index});
}

void commit_copies(Execution& x) { x.warp.commit_groups.push_back(x.warp.copies); }

// Without LE, DEPBAR waits for scoreboards, which the instructions around it do too.
void await_copies(Execution& x) {
  if (x.has("LE")) x.warp.await(x.warp.commit_groups, x.instruction.in.at(1).value);
}

// The warp's copies so far count as one arrival of each lane.
void arrive_after_copies(Execution& x) {
  if (!x.has("TRANSCNT") && !x.has("ARVCNT")) return arrive_on_ampere_mbarrier(x);
  arrive_on_hopper_mbarrier_after_copies(x);
}

}  // namespace

const std::vector<Opcode>& asynchronous_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "LDGSTS", .output_registers = 0, .run = copy_asynchronously},
      {.name = "LDGDEPBAR", .output_registers = 0, .run = commit_copies},
      {.name = "UTMACMDFLUSH", .output_registers = 0, .run = commit_copies},
      {.name = "DEPBAR", .output_registers = 0, .run = await_copies},
      {.name = "ARRIVES", .output_registers = 0, .run = arrive_after_copies},
      {.name = "SYNCS", .output_predicates = 1, .run = use_hopper_mbarrier, .is_queued = true},
  };
  return opcodes;
}

}  // namespace course::sim::sass
