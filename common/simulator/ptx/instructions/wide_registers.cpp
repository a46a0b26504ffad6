// The instructions on registers of 128 bits: mov, ld, st, and Hopper's atom.cas and atom.exch. The
// simulator keeps such a register as two of 64 bits.

#include <cstring>

#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

using WideValue = std::array<std::uint64_t, 2>;

// The next operand is one wide register, or a list of its two halves.
std::array<Operand, 2> take_halves(Decoder& decoder, bool is_list) {
  Translator& translator = decoder.translator();
  const auto next = [&] {
    const Operand operand = translator.input(decoder.next_term(), Type::kB64);
    decoder.skip_term();
    return operand;
  };
  const Operand low = next();
  return {low, is_list ? next() : translator.high_half(low)};
}

void take_wide_output(Decoder& decoder, bool is_list = false) {
  if (is_list) return decoder.output<std::uint64_t>(2);
  const Operand low = decoder.translator().output(decoder.next_term(), Type::kB64);
  decoder.skip_term();
  decoder.add_output(low);
  decoder.add_output(decoder.translator().high_half(low));
}

void take_wide_input(Decoder& decoder, bool is_list = false) {
  for (const Operand& half : take_halves(decoder, is_list)) decoder.add_input(half);
}

WideValue wide_input(const Warp& warp, const Instruction& instruction, int first, int lane) {
  return {warp.read<std::uint64_t>(instruction.in(first))[lane],
          warp.read<std::uint64_t>(instruction.in(first + 1))[lane]};
}

void write_wide_output(Warp& warp, const Instruction& instruction, int lane, WideValue value) {
  for (int half = 0; half < instruction.output_count; ++half)
    warp.write_lane(instruction.out(half), lane, value[half]);
}

void decode_wide_move(Decoder& decoder) {
  if (decoder.length_of(0) > 2 || decoder.length_of(1) > 2) decoder.refuse();
  take_wide_output(decoder, decoder.length_of(0) == 2);
  take_wide_input(decoder, decoder.length_of(1) == 2);
  decoder.set_taint_rule(TaintRule::kPacks);
  decoder.run([](Warp& warp, const Instruction& move) {
    for (const int lane : EachLane(warp.active))
      write_wide_output(warp, move, lane, wide_input(warp, move, 0, lane));
  });
}

void decode_wide_access(Decoder& decoder) {
  const MemoryModifiers modifiers = take_memory_modifiers(decoder);
  const bool is_atomic = decoder.is("atom"), compares = is_atomic && decoder.take("cas");
  if ((is_atomic && !compares && !decoder.take("exch")) ||
      modifiers.space == MemoryModifiers::Space::kParameter)
    decoder.refuse();
  const AccessKind kind{is_atomic          ? Action::kAtomic
                        : decoder.is("st") ? Action::kWrite
                                           : Action::kRead,
                        sizeof(WideValue),
                        is_atomic ? modifiers.ordering_of_atomic() : modifiers.ordering,
                        compares ? Update::kChooses : Update::kReplaces};
  if (modifiers.releases) add_fence(decoder.translator(), modifiers.is_device_wide);
  if (kind.ordering != Ordering::kWeak) decoder.translator().program.depends_on_order = true;

  if (kind.action != Action::kWrite) take_wide_output(decoder);
  decoder.address(modifiers.is_shared());
  if (compares) take_wide_input(decoder);
  if (kind.action != Action::kRead) take_wide_input(decoder);
  skip_cache_policy(decoder);

  decoder.set_taint_rule(TaintRule::kUses);
  decoder.run([kind, compares](Warp& warp, const Instruction& access) {
    const Lanes<std::byte*> places = warp.locate(kind, warp.addresses(access.in(0)), warp.active);
    for (const int lane : EachLane(warp.active)) {
      WideValue old;
      std::memcpy(old.data(), places[lane], sizeof old);
      const bool stores =
          compares ? old == wide_input(warp, access, 1, lane) : kind.action != Action::kRead;
      const WideValue value = stores ? wide_input(warp, access, access.input_count - 2, lane) : old;
      if (stores) std::memcpy(places[lane], value.data(), sizeof value);
      if (value == old && kind.ordering != Ordering::kWeak) warp.has_polled = true;
      write_wide_output(warp, access, lane, old);
    }
  });
}

}  // namespace

bool decode_wide_register(Decoder& decoder) {
  if (decoder.type() != Type::kB128) return false;
  if (decoder.is("mov")) {
    decode_wide_move(decoder);
  } else if (decoder.is("ld") || decoder.is("st") || decoder.is("atom")) {
    decode_wide_access(decoder);
  } else {
    decoder.refuse();
  }
  return true;
}

}  // namespace course::sim::ptx
