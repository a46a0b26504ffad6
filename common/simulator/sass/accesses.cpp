// This file replays the instructions that use memory: loads, stores, atomics and fences.

#include <algorithm>

#include "common/simulator/sass/addresses.hpp"
#include "common/simulator/sass/mbarriers.hpp"

namespace course::sim::sass {
namespace {

template <class T>
T read_at(const std::uint8_t* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void gather(Execution& x, const Places& places, int part = 0) {
  x.write(for_lanes([&](int lane) { return +read_at<T>(places[lane] + 4 * part); }), part);
}

// This is true if each lane's address is `stride` bytes after that of the lane before.
bool has_stride(const Places& places, Address stride) {
  Address differences = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    differences |= (reinterpret_cast<Address>(places[lane]) - lane * stride) ^
                   reinterpret_cast<Address>(places[0]);
  }
  return differences == 0;
}

// This function fills one register, or several, from each lane's bytes. The two commonest patterns
// need no gather.
void write_bytes(Execution& x, const Places& places, int width) {
  using Word = std::uint32_t;
  if (width == 1)
    return x.has("S8") ? gather<std::int8_t>(x, places) : gather<std::uint8_t>(x, places);
  if (width == 2)
    return x.has("S16") ? gather<std::int16_t>(x, places) : gather<std::uint16_t>(x, places);
  if (width == 4 && has_stride(places, 4))
    return x.write(for_lanes([&](int lane) { return read_at<Word>(places[0] + 4 * lane); }));
  const bool is_broadcast = has_stride(places, 0);
  for (int part = 0; part < width / 4; ++part) {
    if (is_broadcast) {
      x.write(for_lanes([word = read_at<Word>(places[0] + 4 * part)](int) { return word; }), part);
    } else {
      gather<Word>(x, places, part);
    }
  }
}

template <Space kSpace>
void load(Execution& x) {
  const int width = width_of(x.instruction);
  const Places places =
      x.spaces.locate(x, kSpace, addresses_in(x, 0, kSpace), width, Action::kRead);
  if (x.is_result_dead) return x.skip_result(std::max(1, width / 4));
  write_bytes(x, places, width);
}

template <Space kSpace>
void store(Execution& x) {
  const int width = width_of(x.instruction);
  const int first = x.instruction.in.at(1).index;
  x.stores_data = width < 4;  // The rest of the word may be data.
  for (int part = 0; part < width / 4 && first != Operand::kNone; ++part)
    x.stores_data = x.stores_data || x.warp.from_data[first + part];
  const auto places = x.spaces.locate(x, kSpace, addresses_in(x, 0, kSpace), width, Action::kWrite);
  if (x.is_result_dead) return;
  for (int part = 0; 4 * part < width; ++part) {
    const Lanes<std::uint32_t> values = x.bits(1, part);
    for (const int lane : EachLane(x.active)) {
      if (width >= 4) {
        std::memcpy(places[lane] + 4 * part, &values[lane], 4);  // A fixed size needs no call.
      } else {
        std::memcpy(places[lane], &values[lane], width);
      }
    }
  }
}

// QSPC asks whether a generic address is in shared, in local or in global memory.
void query_space(Execution& x) {
  const Space asked = x.has("S") ? Space::kShared : x.has("L") ? Space::kLocal : Space::kGlobal;
  const Lanes<Address> addresses = addresses_in(x, 0, Space::kGeneric);
  x.write_predicate(0, lanes_where([&](int lane) { return space_of(addresses[lane]) == asked; }));
}

// The constant cache serves one address at a time.
void load_constant(Execution& x) {
  const Operand& from = x.instruction.in.at(0);
  Lanes<std::uint64_t> values = for_lanes([&](int) { return from.value; });
  if (from.kind == Operand::kAddress) {
    const Lanes<std::uint64_t> offsets = addresses_in(x, 0, Space::kShared);
    int distinct = 0;
    for (Mask left = x.active; left; ++distinct) {
      const std::uint64_t offset = offsets[std::countr_zero(left)];
      left &= ~lanes_where([&](int lane) { return offsets[lane] == offset; });
    }
    for (const int lane : EachLane(x.active))
      values[lane] = x.spaces.constants.read(from.bank, static_cast<std::uint32_t>(offsets[lane]));
    x.spaces.add_work(x, kConstantCache, 2 * distinct);
    x.spaces.add_work(x, kConstantTurns, 2 * (distinct - 1));
    x.delay.cycles += 2 * distinct;
  }
  write_bytes(x, for_lanes([&](int l) { return reinterpret_cast<std::uint8_t*>(&values[l]); }),
              width_of(x.instruction));
}

// In ldmatrix and stmatrix, eight lanes give the rows of each matrix. Only tensor cores use the
// values, so the replay leaves them out.
void locate_matrices(Execution& x, Action action) {
  const Mask all = x.active;
  x.active &= x.has("4") ? ~0U : x.has("2") ? 0xFFFF : 0xFF;
  constexpr int kRowBytes = 16;  // A row has 8 numbers of 16 bits.
  if (x.active)
    x.spaces.locate(x, Space::kShared, addresses_in(x, 0, Space::kShared), kRowBytes, action);
  x.active = all;
}

void load_matrices(Execution& x) { locate_matrices(x, Action::kRead); }

// A fence within the block has nothing to wait for beyond the SM.
void fence(Execution& x) {
  x.warp.awaited = {x.warp.now + Delay{x.has("CTA") ? kSharedLatency : kL2Latency}, x.index};
}

void store_matrices(Execution& x) {
  locate_matrices(x, Action::kWrite);
  x.spaces.has_left_out_results = true;
}

template <class T>
T updated(const Execution& x, T old, T value, T other) {
  if (x.has("CAS") || x.has("CAST")) return old == value ? other : old;
  if (x.has("EXCH")) return value;
  if (x.has("MIN")) return std::min(old, value);
  if (x.has("MAX")) return std::max(old, value);
  if constexpr (std::is_integral_v<T>) {
    if (x.has("POPC")) return old + 1;
    if (x.has("INC")) return old >= value ? 0 : old + 1;
    if (x.has("DEC")) return old == 0 || old > value ? value : old - 1;
    if (x.has("AND")) return old & value;
    if (x.has("OR")) return old | value;
    if (x.has("XOR")) return old ^ value;
  }
  return old + value;
}

// Shared memory has no atomics for floats, so the compiler makes a loop around CAST. That
// instruction says whether it swapped, and lets only one lane try in each bank.
template <class T>
void update(Execution& x, Space space) {
  const Lanes<std::uint64_t> addresses = addresses_in(x, 0, space);
  const Mask all = x.active;
  Mask banks = 0;
  for (int lane = 0; lane < kLanes && x.has("CAST"); ++lane) {
    const Mask bank = has_lane(all, lane) ? 1U << addresses[lane] / kBankBytes % kBanks : 0;
    if (std::exchange(banks, banks | bank) & bank) x.active &= ~(1U << lane);
  }
  const auto places = x.spaces.locate(x, space, addresses, sizeof(T), Action::kAtomic);
  const Mask trying = std::exchange(x.active, all);
  if (x.has("F16x2") || x.has("BF16x2")) return;

  const std::size_t inputs = x.instruction.in.size();
  const Lanes<T> values = inputs > 1 ? x.in<T>(1) : Lanes<T>{},
                 others = inputs > 2 ? x.in<T>(2) : values;
  Lanes<T> old{};
  for (const int lane : EachLane(trying)) {
    std::memcpy(&old[lane], places[lane], sizeof(T));
    T next = updated(x, old[lane], values[lane], others[lane]);
    if constexpr (std::is_integral_v<T>) {
      // Blocks run one at a time, so no block can wait for the others at the grid's barrier.
      // Flipping the top bit lets the block pass.
      if (x.spaces.constants.is_grid_barrier(addresses[lane])) {
        next = static_cast<T>(old[lane] ^ 1U << 31);
        x.spaces.has_left_out_results = true;
      }
    }
    std::memcpy(places[lane], &next, sizeof(T));
  }
  if (!x.has("CAST")) return x.write(old);
  x.spaces.add_work(x, kShared, kSwapCycles - 1);
  const Mask swapped = trying & lanes_where([&](int lane) { return old[lane] == values[lane]; });
  x.write(for_lanes([&](int lane) { return static_cast<T>(has_lane(swapped, lane)); }));
  x.write_predicate(0, swapped);
}

template <Space kSpace>
void atomic(Execution& x) {
  if (x.has("ARRIVE")) return arrive_on_ampere_mbarrier(x);
  // A generic atomic may have a predicate that says whether it was done. Such an atomic does not
  // exist in shared memory, and the compiler has a loop ready for that case.
  const std::vector<Operand>& is_done = x.instruction.predicate_outputs;
  if (kSpace == Space::kGeneric && !is_done.empty() && is_done[0].index != Operand::kTrue) {
    const bool is_shared = space_of(addresses_in(x, 0, kSpace)[x.first_lane()]) == Space::kShared;
    x.write_predicate(0, is_shared ? 0 : kAllLanes);
    if (is_shared) return x.skip_result(1);
  }
  if (x.has("F32x2") || x.has("F32x4")) {
    x.spaces.locate(x, kSpace, addresses_in(x, 0, kSpace), width_of(x.instruction),
                    Action::kAtomic);
    x.spaces.has_left_out_results = true;
    return;
  }
  if (x.has("F32")) return update<float>(x, kSpace);
  if (x.has("F64")) return update<double>(x, kSpace);
  if (x.has("S32")) return update<std::int32_t>(x, kSpace);
  if (x.has("S64")) return update<std::int64_t>(x, kSpace);
  x.has("64") ? update<std::uint64_t>(x, kSpace) : update<std::uint32_t>(x, kSpace);
}

}  // namespace

const std::vector<Opcode>& memory_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "LD", .run = load<Space::kGeneric>},
      {.name = "LDG", .run = vectorised<load<Space::kGlobal>>()},
      {.name = "LDS", .run = vectorised<load<Space::kShared>>()},
      {.name = "LDL", .run = load<Space::kLocal>},
      {.name = "ST", .output_registers = 0, .run = store<Space::kGeneric>},
      {.name = "STG", .output_registers = 0, .run = store<Space::kGlobal>},
      {.name = "STS", .output_registers = 0, .run = store<Space::kShared>},
      {.name = "STL", .output_registers = 0, .run = store<Space::kLocal>},
      {.name = "ATOM", .output_predicates = 1, .run = atomic<Space::kGeneric>},
      {.name = "ATOMG", .output_predicates = 1, .run = atomic<Space::kGlobal>},
      {.name = "ATOMS", .output_predicates = 1, .run = atomic<Space::kShared>},
      {.name = "RED", .output_registers = 0, .run = atomic<Space::kGlobal>},
      {.name = "REDG", .output_registers = 0, .run = atomic<Space::kGlobal>},
      {.name = "QSPC", .output_predicates = 1, .run = query_space},
      {.name = "LDC", .run = load_constant},
      {.name = "LDSM", .run = load_matrices},
      {.name = "STSM", .output_registers = 0, .run = store_matrices},
      {.name = "MEMBAR", .output_registers = 0, .run = fence},
      {.name = "ERRBAR", .output_registers = 0},
      {.name = "CGAERRBAR", .output_registers = 0},
      {.name = "FENCE", .output_registers = 0},
      {.name = "CCTL", .output_registers = 0},
  };
  return opcodes;
}

}  // namespace course::sim::sass
