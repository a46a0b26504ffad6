// This file has ld and st.

#include <cstring>

#include "common/simulator/memory/stored_padding.hpp"
#include "common/simulator/ptx/accesses.hpp"
#include "common/simulator/ptx/instructions/call_parameters.hpp"
#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/taint_flow.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

using Pattern = Access::Pattern;

template <class Element>
Bits<Element> load_bits(const std::byte* from) {
  Element value;
  std::memcpy(&value, from, sizeof value);
  return to_bits(value);
}

// Eight lanes fill one of the processor's vectors. They are put together in a register and stored
// at once, because a wide load of what several narrow stores have written has to wait for them.
template <class Element>
void gather_quarters(Warp& warp, const Operand& to, const Access& access, const std::byte* first,
                     const AddressPattern& pattern) {
  using Quarter [[gnu::vector_size(32)]] = std::uint32_t;
  alignas(Quarter) Lanes<std::uint32_t> values;
#pragma GCC unroll 4
  for (int quarter = 0; quarter < 4; ++quarter) {
    const int start = quarter * AddressPattern::kLanesInQuarter;
    const auto at = [&](int lane) {
      return load_bits<Element>(first + access.distances[start + lane]);
    };
    const Pattern kind = pattern.of_quarter(quarter);
    Quarter loaded;
    if (kind == Pattern::kBroadcast) {
      loaded = Quarter{} + at(0);
    } else if (kind == Pattern::kContiguous && access.width == 4 && sizeof(Element) == 4) {
      std::memcpy(&loaded, first + access.distances[start], sizeof loaded);
    } else {
      loaded = Quarter{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
    }
    std::memcpy(&values[start], &loaded, sizeof loaded);
  }
  warp.write_bits(to, values, access.lanes);
}

// This loads one element for each lane. Most accesses have a pattern that needs no gathering.
template <class Element>
void gather(Warp& warp, const Operand& to, const Access& access, const std::byte* first,
            const AddressPattern& pattern) {
  const std::size_t stride = access.lane_stride;
  if (access.pattern == Pattern::kBroadcast && stride == 0)
    return warp.write_uniform(to, load_bits<Element>(first), access.lanes);
  if constexpr (sizeof(Element) >= 4) {
    if (stride == 0 && access.pattern == Pattern::kContiguous && access.width == sizeof(Element))
      return warp.write_from_memory<Element>(to, first, access.lanes);
  }
  if constexpr (sizeof(Element) <= 4) {
    if (stride == 0) return gather_quarters<Element>(warp, to, access, first, pattern);
  }
  const auto load = [&](int lane) {
    return load_bits<Element>(first + access.distances[lane] + lane * stride);
  };
  warp.write_bits(to, for_lanes(load), access.lanes);
}

template <class Element>
void scatter(const Access& access, int part, Values<Element> values) {
  const auto store = [&](std::byte* to, int lane) {
    const Element value = values[lane];
    std::memcpy(to + part * sizeof(Element), &value, sizeof value);
  };
  if (access.pattern == Pattern::kContiguous && access.lane_stride == 0 &&
      access.width == sizeof(Element)) {
    std::byte* const first = access.first_byte;
    for (int lane = 0; lane < kLanes; ++lane) store(first + lane * sizeof(Element), lane);
  } else if (access.lanes == kAllLanes) {
    std::byte* const first = access.first_byte;
    const std::size_t stride = access.lane_stride;
    for (int lane = 0; lane < kLanes; ++lane)
      store(first + access.distances[lane] + lane * stride, lane);
  } else {
    for (const int lane : EachLane(access.lanes)) store(access.bytes(lane), lane);
  }
}

[[gnu::noinline]] void give_zeros(Warp& warp, const Instruction& load, Mask lanes) {
  for (const Operand& to : load.outputs()) {
    to.width == Operand::Width::k64 ? warp.write_bits(to, Lanes<std::uint64_t>{}, lanes)
                                    : warp.write_bits(to, Lanes<std::uint32_t>{}, lanes);
  }
}

template <class Element, class Word>
struct Load {
  AccessKind kind;

  void operator()(Warp& warp, const Instruction& load) const {
    const Operand& address = load.in(0);
    Access access = access_of(kind);
    const Mask invalid_lanes = for_each_access(
        warp, access, addresses_in<Word>(warp, address), warp.active, [&](const Access& found) {
          // The first output may take the place of the address, and of its pattern.
          const AddressPattern pattern = warp.pattern_of(address);
          for (int part = 0; part < load.output_count; ++part)
            gather<Element>(warp, load.out(part), found, found.first_byte + part * sizeof(Element),
                            pattern);
          if (warp.block.follows_taints() &&
              (warp.has_taints || !warp.block.stored_taints.empty() ||
               !warp.block.memory.is_surely_set(found, warp.number) || StoredPadding::is_in_use()))
            load_taints(warp, found, load.outputs(), sizeof(Element));
        });
    if (invalid_lanes) give_zeros(warp, load, invalid_lanes);
    if (kind.ordering != Ordering::kWeak) warp.has_polled = true;
  }
};

// An observer asks for these only when two threads store to one place.
class ValuesInRegisters final : public StoredValues {
 public:
  ValuesInRegisters(const Warp& warp, std::span<const Operand> registers, std::size_t bytes_each)
      : warp_(warp), registers_(registers), bytes_each_(bytes_each) {}

  Value of_lane(int lane) const override {
    Value value{};
    for (std::size_t part = 0; const Operand& from : registers_) {
      const std::uint64_t bits = read_lane_bits(warp_, from, lane);
      std::memcpy(value.data() + part++ * bytes_each_, &bits, bytes_each_);
    }
    return value;
  }

 private:
  const Warp& warp_;
  std::span<const Operand> registers_;
  std::size_t bytes_each_;
};

template <class Element, class Word>
struct Store {
  AccessKind kind;

  void operator()(Warp& warp, const Instruction& store) const {
    const Operand& address = store.in(0);
    const std::span<const Operand> registers = store.inputs().subspan(1);
    Access access = access_of(kind);
    const ValuesInRegisters values(warp, registers, sizeof(Element));
    access.values = &values;
    for_each_access(warp, access, addresses_in<Word>(warp, address), warp.active,
                    [&](const Access& found) {
                      for (int part = 0; const Operand& from : registers)
                        scatter(found, part++, warp.read<Element>(from));
                      if (warp.has_taints || !warp.block.stored_taints.empty())
                        store_taints(warp, found, registers, sizeof(Element));
                    });
  }
};

template <class Element>
void decode_load(Decoder& decoder, const MemoryModifiers& modifiers) {
  const AccessKind kind{Action::kRead, int{sizeof(Element)} * modifiers.vector_length,
                        modifiers.ordering};
  decoder.output<Element>(modifiers.vector_length);
  decoder.address(modifiers.is_shared());
  modifiers.is_shared() ? decoder.run_vectorised(Load<Element, std::uint32_t>{kind})
                        : decoder.run_vectorised(Load<Element, std::uint64_t>{kind});
}

template <class Element>
void decode_store(Decoder& decoder, const MemoryModifiers& modifiers) {
  const AccessKind kind{Action::kWrite, int{sizeof(Element)} * modifiers.vector_length,
                        modifiers.ordering};
  if (modifiers.releases) add_fence(decoder.translator(), modifiers.is_device_wide);
  decoder.address(modifiers.is_shared());
  for (int part = 0; part < modifiers.vector_length; ++part) {
    decoder.add_input(decoder.translator().input(decoder.next_term(), decoder.type()));
    decoder.skip_term();
  }
  modifiers.is_shared() ? decoder.run_vectorised(Store<Element, std::uint32_t>{kind})
                        : decoder.run_vectorised(Store<Element, std::uint64_t>{kind});
}

// To follow a pointer is slow. Other blocks do as the first ones do, and what one block does to
// another's elements is a race anyway.
[[gnu::noinline]] void follow_pointer(Warp& warp, const Operand& to, std::size_t offset) {
  constexpr std::uint64_t kBlocksFollowed = 2;
  if (warp.block.id.number < kBlocksFollowed &&
      std::ranges::count(warp.block.settings.followed_pointers, offset) > 0)
    set_taint(warp, to, {warp.active, std::make_shared<const Taint>(KernelPointer{offset})});
}

// All lanes get the same, and no check is needed.
template <class Element>
void decode_kernel_parameter(Decoder& decoder, int length, std::size_t offset) {
  const std::byte* first = decoder.translator().program.parameters() + offset;
  decoder.output<Element>(length);
  decoder.skip_term();
  decoder.run_vectorised([first, offset](Warp& warp, const Instruction& load) {
    for (int part = 0; part < load.output_count; ++part) {
      warp.write_uniform(load.out(part), load_bits<Element>(first + part * sizeof(Element)),
                         warp.active);
    }
    if (!warp.block.settings.followed_pointers.empty()) follow_pointer(warp, load.out(0), offset);
  });
}

template <class Element>
void decode_any_load(Decoder& decoder, const MemoryModifiers& modifiers, const Term& address) {
  const auto offset = decoder.translator().kernel_parameter(address.name);
  if (offset)
    return decode_kernel_parameter<Element>(decoder, modifiers.vector_length,
                                            *offset + address.value);
  decoder.set_taint_rule(TaintRule::kOwn);
  decode_load<Element>(decoder, modifiers);
}

void decode_ld(Decoder& decoder, const MemoryModifiers& modifiers, const Term& address) {
  const bool extends_sign = is_signed(decoder.type());
  switch (bits_of(decoder.type())) {
    case 8:
      return extends_sign ? decode_any_load<std::int8_t>(decoder, modifiers, address)
                          : decode_any_load<std::uint8_t>(decoder, modifiers, address);
    case 16:
      return extends_sign ? decode_any_load<std::int16_t>(decoder, modifiers, address)
                          : decode_any_load<std::uint16_t>(decoder, modifiers, address);
    case 32:
      decoder.extend_with_sign(extends_sign);
      return decode_any_load<std::uint32_t>(decoder, modifiers, address);
    case 64:
      return decode_any_load<std::uint64_t>(decoder, modifiers, address);
    default:
      decoder.refuse();
  }
}

void decode_st(Decoder& decoder, const MemoryModifiers& modifiers) {
  decoder.set_taint_rule(TaintRule::kOwn);
  switch (bits_of(decoder.type())) {
    case 8:
      return decode_store<std::uint8_t>(decoder, modifiers);
    case 16:
      return decode_store<std::uint16_t>(decoder, modifiers);
    case 32:
      return decode_store<std::uint32_t>(decoder, modifiers);
    case 64:
      return decode_store<std::uint64_t>(decoder, modifiers);
    default:
      decoder.refuse();
  }
}

}  // namespace

void add_store(Translator& translator, const Operand& address, const Operand& value) {
  const std::array inputs = {address, value};
  if (value.width == Operand::Width::k64) {
    translator.add({}, inputs, TaintRule::kOwn, Store<std::uint64_t, Address>{{Action::kWrite, 8}});
  } else {
    translator.add({}, inputs, TaintRule::kOwn, Store<std::uint32_t, Address>{{Action::kWrite, 4}});
  }
}

bool decode_load_or_store(Decoder& decoder) {
  const bool loads = decoder.is("ld") || decoder.is("ldu");
  if (!loads && !decoder.is("st")) return false;
  const MemoryModifiers modifiers = take_memory_modifiers(decoder);
  if (decoder.written_count() < 2 || decoder.statement().operands[loads].parts.size() != 1 ||
      bits_of(decoder.type()) * modifiers.vector_length > 128)
    decoder.refuse();
  const Term& address = decoder.statement().operands[loads].parts[0];
  const CallParameter* parameter = modifiers.space == MemoryModifiers::Space::kParameter
                                       ? decoder.translator().call_parameter(address.name)
                                       : nullptr;
  if (parameter) {
    decode_call_parameter(decoder, *parameter, address.value, modifiers.vector_length);
  } else if (loads) {
    decode_ld(decoder, modifiers, address);
  } else {
    decode_st(decoder, modifiers);
  }
  if (modifiers.ordering != Ordering::kWeak && modifiers.space == MemoryModifiers::Space::kGeneric)
    decoder.translator().program.depends_on_order = true;
  skip_cache_policy(decoder);
  return true;
}

}  // namespace course::sim::ptx
