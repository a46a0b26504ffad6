// This file replays the copies of Hopper's Tensor Memory Accelerator (TMA). The replay moves the
// bytes at once, and only notes when they would have arrived. All operands are in uniform
// registers.

#include <span>

#include "common/simulator/memory/tensor_box.hpp"
#include "common/simulator/sass/addresses.hpp"
#include "common/simulator/sass/mbarriers.hpp"

namespace course::sim::sass {
namespace {

constexpr std::uint32_t kBulkUnit = 16;  // A bulk copy gives its size in units of this many bytes.

std::span<const std::uint32_t> registers_from(const Execution& x, std::size_t input) {
  return std::span(x.warp.uniform).subspan(x.instruction.in.at(input).uniform);
}

void use_shared_memory(const Execution& x, double bytes) {
  for (const Unit unit : {kShared, kQueuedShared})
    x.spaces.add_work(x, unit, kTmaWavefronts * bytes / kLineBytes);
}

// TMA works through its copies in order, at the rate of the SM's link to L2.
Arrival queue_copy(Execution& x, std::uint32_t bytes, double cycles_for_line, Delay latency) {
  use_shared_memory(x, bytes);
  Delay& free = x.spaces.block_of(x.warp).tma_free;
  free = std::max(free, x.warp.now) + Delay{cycles_for_line * bytes / kLineBytes};
  return {free + latency + Delay{kTmaLatency}, x.index};
}

void count_bulk_copy(const Execution& x) {
  if (x.spaces.counter) x.spaces.counter->count_bulk_request();
}

Arrival queue_load(Execution& x, std::uint32_t bytes, Delay latency) {
  return queue_copy(x, bytes, 1 / kL2Reads, latency);
}

// As a rule, a thread waits only until the store has read its shared memory.
void queue_store(Execution& x, std::uint32_t bytes) {
  x.warp.copies.postpone_to(queue_copy(x, bytes, 1 / kL2Writes, {}));
}

// The first operand has a load's target and its mbarrier. A multicast has a mask of blocks in the
// upper half of its third operand, and goes to the same offsets in each of those blocks.
void deliver(Execution& x, std::uint32_t bytes, const Arrival& arrival, auto write_to) {
  const std::span<const std::uint32_t> target = registers_from(x, 0);
  if (!x.has("MULTICAST")) {
    write_to(target[0]);
    return complete_bytes(x.spaces, target[1], bytes, arrival);
  }
  const Mask ranks = x.bits(2)[0] >> 16;
  for (const int rank : EachLane(ranks)) {
    write_to(rank << kRankShift | (target[0] & kOffsetInBlock));
    complete_bytes(x.spaces, rank << kRankShift | (target[1] & kOffsetInBlock), bytes, arrival);
  }
  use_shared_memory(x, (std::popcount(ranks) - 1.0) * bytes);
}

// The modifiers name the target's memory and then the source's: S for shared, and G for global.
template <bool kIsReduction>
void copy_in_bulk(Execution& x) {
  AddressSpaces& spaces = x.spaces;
  const std::uint32_t bytes = (x.bits(2)[0] & 0xFFFF) * kBulkUnit;
  const bool to_global = x.instruction.in_order.at(0) == Modifier("G");
  const bool from_global = x.instruction.in_order.at(1) == Modifier("G");
  spaces.has_left_out_results |= kIsReduction;

  if (from_global || to_global) count_bulk_copy(x);
  BulkAccess source;
  if (from_global) {
    source = spaces.locate_in_bulk(x, addresses_in(x, 1, Space::kGlobal)[0], bytes, Action::kRead);
  } else {
    source = {spaces.shared_bytes(registers_from(x, 1)[0], bytes), {kClusterLatency}};
  }
  const auto copy_to = [&](std::byte* target) {
    if (!kIsReduction) std::memmove(target, source.place, bytes);
  };
  if (to_global) {
    const Address target = addresses_in(x, 0, Space::kGlobal)[0];
    copy_to(spaces.locate_in_bulk(x, target, bytes, Action::kWrite).place);
    return queue_store(x, bytes);
  }
  deliver(x, bytes, queue_load(x, bytes, source.latency),
          [&](std::uint32_t target) { copy_to(spaces.shared_bytes_for_data(target, bytes)); });
}

// The coordinates follow the addresses in shared memory. The second operand points to the map.
TensorBox box_of(Execution& x, std::size_t first_coordinate, bool is_store) {
  const std::optional<TensorMap> map = read_tensor_map(
      x.spaces.descriptor_at(x, addresses_in(x, 1, Space::kGlobal)[0], kTensorMapBytes));
  if (!map) throw CannotReplay("a tensor copy is given something that is no tensor map");
  const auto words = registers_from(x, 0).subspan(first_coordinate, map->rank);
  const std::vector<std::int32_t> coordinates(words.begin(), words.end());

  // The offsets share the lower half of the third operand.
  std::vector<std::int32_t> im2col_offsets;
  for (int i = 0; x.has("IM2COL") && !is_store && i < map->rank - 2; ++i) {
    const int bits = 16 / (map->rank - 2);
    im2col_offsets.push_back(static_cast<std::int32_t>(x.bits(2)[0] >> i * bits) % (1 << bits));
  }
  TensorBox box(*map, coordinates, im2col_offsets);
  if (const std::optional<std::string> fault = box.fault(is_store)) throw CannotReplay(*fault);
  return box;
}

Delay locate_rows(Execution& x, const TensorBox& box, Action action) {
  count_bulk_copy(x);
  Delay latency;
  for (const BoxRun& run : action == Action::kRead ? box.runs() : box.stored_runs())
    latency = std::max(latency, x.spaces.locate_in_bulk(x, run.global, run.bytes, action).latency);
  return latency;
}

void load_tensor(Execution& x) {
  const TensorBox box = box_of(x, 2, false);
  const Arrival arrival =
      queue_load(x, box.transaction_bytes(), locate_rows(x, box, Action::kRead));
  deliver(x, box.transaction_bytes(), arrival, [&](std::uint32_t target) {
    box.load(x.spaces.shared_bytes_for_data(target, box.tile_bytes()), target & kOffsetInBlock);
  });
}

template <bool kIsReduction>
void store_tensor(Execution& x) {
  const TensorBox box = box_of(x, 1, true);
  const std::uint32_t source = registers_from(x, 0)[0];
  const std::byte* tile = x.spaces.shared_bytes(source, box.tile_bytes());
  locate_rows(x, box, Action::kWrite);
  if (!kIsReduction) box.store(tile, source & kOffsetInBlock);
  x.spaces.has_left_out_results |= kIsReduction;
  queue_store(x, box.transaction_bytes());
}

}  // namespace

const std::vector<Opcode>& bulk_copy_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "UBLKCP", .output_registers = 0, .run = copy_in_bulk<false>, .is_queued = true},
      {.name = "UBLKRED", .output_registers = 0, .run = copy_in_bulk<true>, .is_queued = true},
      {.name = "UTMALDG", .output_registers = 0, .run = load_tensor, .is_queued = true},
      {.name = "UTMASTG", .output_registers = 0, .run = store_tensor<false>, .is_queued = true},
      {.name = "UTMAREDG", .output_registers = 0, .run = store_tensor<true>, .is_queued = true},
      // These instructions prefetch data or a tensor map, and change no result.
      {.name = "UBLKPF", .output_registers = 0},
      {.name = "UTMAPF", .output_registers = 0},
      {.name = "UTMACCTL", .output_registers = 0},
  };
  return opcodes;
}

}  // namespace course::sim::sass
