// This file replays the instructions by which the blocks of a cluster wait for one another, and
// send words to one another.

#include "common/simulator/sass/clusters.hpp"

#include "common/simulator/sass/addresses.hpp"
#include "common/simulator/sass/mbarriers.hpp"

namespace course::sim::sass {
namespace {

void arrive_in_cluster(Execution& x) {
  x.warp.arrived_in_cluster |= x.active;
  Delay& latest = x.spaces.latest_arrival_in_cluster;
  latest = std::max(latest, x.warp.now);
  try_to_open_cluster_barrier(x.spaces);
}

void wait_in_cluster(Execution& x) {
  x.must_sleep = x.warp.arrived_in_cluster & x.active;
  if (!x.must_sleep) x.warp.now = std::max(x.warp.now, x.spaces.cluster_barrier_opens);
}

// This function serves st.async and red.async. A pair of registers holds the target's address and
// the address of its mbarrier.
template <bool kIsReduction>
void send_to_block(Execution& x) {
  const int width = width_of(x.instruction);
  const Operand& pair = x.instruction.in.at(0);
  x.stores_data = true;
  const Places places = x.spaces.locate(x, Space::kCluster, addresses_in(x, 0, Space::kShared),
                                        width, Action::kWrite, Announce::kForTiming);
  x.spaces.has_left_out_results |= kIsReduction;
  for (int part = 0; part < width / 4 && !kIsReduction; ++part) {
    const Lanes<std::uint32_t> values = x.bits(1, part);
    for (const int lane : EachLane(x.active))
      std::memcpy(places[lane] + 4 * part, &values[lane], 4);
  }
  for (const int lane : EachLane(x.active)) {
    complete_bytes(x.spaces, x.warp.registers[pair.index + 1][lane], width,
                   {x.warp.now + x.delay, x.index});
  }
}

}  // namespace

bool try_to_open_cluster_barrier(AddressSpaces& spaces) {
  bool has_any_arrived = false;
  for (const Block& block : spaces.blocks) {
    for (const Warp& warp : block.warps) {
      if (warp.paths.lanes_left() & ~warp.arrived_in_cluster) return false;
      has_any_arrived = has_any_arrived || warp.arrived_in_cluster;
    }
  }
  if (!has_any_arrived) return false;
  spaces.cluster_barrier_opens = spaces.latest_arrival_in_cluster + Delay{kClusterBarrierLatency};
  ++spaces.phases_ended;
  for (Block& block : spaces.blocks) {
    for (Warp& warp : block.warps) warp.arrived_in_cluster = 0;
    block.wake_warps();
  }
  return true;
}

const std::vector<Opcode>& cluster_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "UCGABAR_ARV", .output_registers = 0, .run = arrive_in_cluster},
      {.name = "UCGABAR_WAIT", .output_registers = 0, .run = wait_in_cluster, .is_queued = true},
      {.name = "STAS", .output_registers = 0, .run = send_to_block<false>},
      {.name = "REDAS", .output_registers = 0, .run = send_to_block<true>},
  };
  return opcodes;
}

}  // namespace course::sim::sass
