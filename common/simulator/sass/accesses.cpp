// The instructions that use memory.

#include <algorithm>

#include "common/simulator/sass/address_spaces.hpp"

namespace course::sim::sass {
namespace {

int width_of(const Execution& x) {
  if (x.has("128")) return 16;
  if (x.has("64") || x.has("S64") || x.has("F64")) return 8;
  return x.has("U8") || x.has("S8") ? 1 : x.has("U16") || x.has("S16") ? 2 : 4;
}

Lanes<std::uint64_t> addresses_in(const Execution& x, std::size_t input, Space space) {
  const Operand& from = x.instruction.in.at(input);
  const std::uint64_t upper = space == Space::kGlobal || space == Space::kGeneric ? ~0ULL << 32 : 0;
  const auto pair = [](std::uint64_t low, std::uint64_t high, std::uint64_t keep) {
    return low | (high << 32 & keep);
  };
  std::uint64_t base = from.value;
  if (from.uniform != Operand::kNone)
    base += pair(x.warp.uniform[from.uniform], x.warp.uniform[from.uniform + 1], upper);
  if (from.index == Operand::kNone) return for_lanes([=](int) { return base; });
  const Lanes<std::uint32_t>& low = x.warp.registers[from.index];
  const Lanes<std::uint32_t>& high = x.warp.registers[from.index + 1];
  const int shift = std::countr_zero(static_cast<unsigned>(from.scale));
  const std::uint64_t kept = from.wide ? upper : 0;
  return for_lanes([&](int lane) { return base + (pair(low[lane], high[lane], kept) << shift); });
}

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

// Whether each lane's place is so many bytes after the one before.
bool has_stride(const Places& places, Address stride) {
  Address differences = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    differences |= (reinterpret_cast<Address>(places[lane]) - lane * stride) ^
                   reinterpret_cast<Address>(places[0]);
  }
  return differences == 0;
}

// Fills one register, or several, from each lane's bytes. The two commonest patterns need no
// gather.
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
  const int width = width_of(x);
  write_bytes(x, x.spaces.locate(x, kSpace, addresses_in(x, 0, kSpace), width, Action::kRead),
              width);
}

template <Space kSpace>
void store(Execution& x) {
  const int width = width_of(x);
  const int first = x.instruction.in.at(1).index;
  x.stores_data = width < 4;  // The rest of the word may be data.
  for (int part = 0; part < width / 4 && first != Operand::kNone; ++part)
    x.stores_data = x.stores_data || x.warp.from_data[first + part];
  const auto places = x.spaces.locate(x, kSpace, addresses_in(x, 0, kSpace), width, Action::kWrite);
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
    values = for_lanes([&](int l) {
      return x.spaces.constants.read(from.bank, static_cast<std::uint32_t>(offsets[l]));
    });
    x.spaces.add_work(x, kL1, 2 * distinct);
    x.delay.cycles += 2 * distinct;
  }
  write_bytes(x, for_lanes([&](int l) { return reinterpret_cast<std::uint8_t*>(&values[l]); }),
              width_of(x));
}

// With ZFILL, the low bits of the source's address say how many bytes at the end are zeros.
void copy_asynchronously(Execution& x) {
  const int width = width_of(x);
  const auto to = x.spaces.locate(x, Space::kShared, addresses_in(x, 0, Space::kShared), width,
                                  Action::kWrite, false);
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

// Eight lanes give the rows of each matrix. Only tensor cores use the result.
void load_matrices(Execution& x) {
  const Mask all = x.active;
  x.active &= x.has("4") ? ~0U : x.has("2") ? 0xFFFF : 0xFF;
  if (x.active)
    x.spaces.locate(x, Space::kShared, addresses_in(x, 0, Space::kShared), 16, Action::kRead);
  x.active = all;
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

// Shared memory has no atomics for floats. The compiler loops around CAST, which says whether it
// swapped, and lets only one lane try in each bank.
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
    const T next = updated(x, old[lane], values[lane], others[lane]);
    std::memcpy(places[lane], &next, sizeof(T));
  }
  if (!x.has("CAST")) return x.write(old);
  x.spaces.add_work(x, kShared, kSwapCycles - 1);
  const Mask swapped = trying & lanes_where([&](int lane) { return old[lane] == values[lane]; });
  x.write(for_lanes([&](int lane) { return int{has_lane(swapped, lane)}; }));
  x.write_predicate(0, swapped);
}

template <Space kSpace>
void atomic(Execution& x) {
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
      {.name = "ST", .registers = 0, .run = store<Space::kGeneric>},
      {.name = "STG", .registers = 0, .run = store<Space::kGlobal>},
      {.name = "STS", .registers = 0, .run = store<Space::kShared>},
      {.name = "STL", .registers = 0, .run = store<Space::kLocal>},
      {.name = "ATOM", .predicates = 1, .run = atomic<Space::kGeneric>},
      {.name = "ATOMG", .predicates = 1, .run = atomic<Space::kGlobal>},
      {.name = "ATOMS", .predicates = 1, .run = atomic<Space::kShared>},
      {.name = "RED", .registers = 0, .run = atomic<Space::kGlobal>},
      {.name = "REDG", .registers = 0, .run = atomic<Space::kGlobal>},
      {.name = "LDC", .run = load_constant},
      {.name = "LDSM", .run = load_matrices},
      {.name = "LDGSTS", .registers = 0, .run = copy_asynchronously},
      {.name = "LDGDEPBAR",
       .registers = 0,
       .run = [](Execution& x) { x.warp.commit_groups.push_back(x.warp.copies); }},
      {.name = "DEPBAR", .registers = 0, .run = await_copies},
      {.name = "MEMBAR",
       .registers = 0,
       .run =
           [](Execution& x) {
             x.warp.awaited = {x.warp.now + Delay{kL2Latency}, x.index};
           }},
      {.name = "ERRBAR", .registers = 0},
      {.name = "CGAERRBAR", .registers = 0},
      {.name = "CCTL", .registers = 0},
  };
  return opcodes;
}

}  // namespace course::sim::sass
