#include "common/simulator/ptx/instructions/atomics.hpp"

#include <atomic>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/instructions/float_modifiers.hpp"
#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/instructions/narrow_floats.hpp"
#include "common/simulator/ptx/non_finite.hpp"
#include "common/simulator/ptx/taint_flow.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

template <class T>
T combine_integers(AtomicOperation operation, T old, T value, T other) {
  using Unsigned = std::make_unsigned_t<T>;
  switch (operation) {
    case AtomicOperation::kAdd:
      return static_cast<T>(Unsigned(old) + Unsigned(value));
    case AtomicOperation::kMin:
      return std::min(old, value);
    case AtomicOperation::kMax:
      return std::max(old, value);
    case AtomicOperation::kAnd:
      return old & value;
    case AtomicOperation::kOr:
      return old | value;
    case AtomicOperation::kXor:
      return old ^ value;
    case AtomicOperation::kInc:
      return old >= value ? 0 : old + 1;
    case AtomicOperation::kDec:
      return old == 0 || old > value ? value : old - 1;
    case AtomicOperation::kExch:
      return value;
    default:
      return old == value ? other : old;
  }
}

std::uint64_t combine_halves(AtomicOperation operation, const FloatFormat& format,
                             std::uint64_t old, std::uint64_t value) {
  const double a = value_of_float(format, old & 0xFFFF), b = value_of_float(format, value & 0xFFFF);
  const double result = operation == AtomicOperation::kAdd   ? a + b
                        : operation == AtomicOperation::kMin ? smaller_number(a, b)
                                                             : larger_number(a, b);
  return std::isnan(result) ? kHalfNan : round_to_format(format, result, Rounding::kNearestEven);
}

struct Atomic {
  AtomicOperation operation;
  Type type;
  AccessKind kind;
  int length;

  // A host thread may update managed memory at the same time, so this is a real atomic.
  template <class T>
  void update(Warp& warp, const Instruction& atom) const {
    const Lanes<Address> addresses = warp.addresses(atom.in(0));
    const Lanes<std::byte*> places = warp.locate(kind, addresses, warp.active);
    for (const int lane : EachLane(warp.active)) {
      const bool is_shared = window_of(addresses[lane]) == kSharedWindow;
      if (addresses[lane] % kind.width != 0) continue;  // That has been reported.
      for (int part = 0; part < length; ++part) {
        const T value = warp.read<T>(atom.in(1 + part))[lane];
        const T other = warp.read<T>(atom.inputs().back())[lane];
        T& place = reinterpret_cast<T*>(places[lane])[part];
        T old = place;
        if (is_shared)
          place = static_cast<T>(combine_atomically(operation, type, old, value, other, true));
        while (!is_shared && !std::atomic_ref(place).compare_exchange_weak(
                                 old, static_cast<T>(combine_atomically(operation, type, old, value,
                                                                        other, false)))) {
        }
        if (operation == AtomicOperation::kAdd && !is_integer(type) &&
            warp.block.follows_taints()) {
          const auto* shared_place = is_shared ? reinterpret_cast<std::byte*>(&place) : nullptr;
          watch_atomic_sum(warp, lane, {type, old, place, atom.in(1 + part), shared_place});
        }
        if (atom.output_count > 0) warp.write_lane(atom.out(part), lane, old);
        // A thread that waits for a lock, or watches a counter, leaves the value as it was.
        if (place == old) warp.has_polled = true;
      }
    }
  }

  void operator()(Warp& warp, const Instruction& atom) const {
    if (warp.has_taints) {
      for (const Operand& value : atom.inputs().subspan(1)) announce_use(warp, value, Use::kAtomic);
    }
    const int bits = bits_of(type);
    bits == 64   ? update<std::uint64_t>(warp, atom)
    : bits == 32 ? update<std::uint32_t>(warp, atom)
                 : update<std::uint16_t>(warp, atom);
    if (warp.has_taints) {
      for (const Operand& to : atom.outputs()) set_taint(warp, to, {});
    }
  }
};

Update update_of(AtomicOperation operation) {
  if (operation == AtomicOperation::kExch) return Update::kReplaces;
  const bool chooses = operation == AtomicOperation::kCas || operation == AtomicOperation::kMin ||
                       operation == AtomicOperation::kMax;
  return chooses ? Update::kChooses : Update::kCombines;
}

}  // namespace

std::uint64_t combine_atomically(AtomicOperation operation, Type type, std::uint64_t old,
                                 std::uint64_t value, std::uint64_t other, bool is_shared) {
  const FloatFormat& format =
      type == Type::kF16 || type == Type::kF16x2 ? kHalfFormat : kBfloatFormat;
  switch (type) {
    case Type::kF32: {  // L2's adders flush subnormal numbers to zero.
      const auto flush = [&](float x) { return is_shared ? x : flush_subnormal(x); };
      return to_bits(
          with_canonical_nan(flush(flush(from_bits<float>(old)) + flush(from_bits<float>(value)))));
    }
    case Type::kF64: {  // They also hand a NaN on as it is.
      const double a = from_bits<double>(old), b = from_bits<double>(value);
      if (!is_shared && std::isunordered(a, b)) return std::isnan(b) ? value : old;
      return to_bits(with_gpu_nan(a + b, a, b));
    }
    case Type::kF16:
    case Type::kBf16:
      return combine_halves(operation, format, old, value);
    case Type::kF16x2:
    case Type::kBf16x2:
      return combine_halves(operation, format, old, value) |
             combine_halves(operation, format, old >> 16, value >> 16) << 16;
    case Type::kS32:
      return combine_integers<std::int32_t>(operation, old, value, other);
    case Type::kS64:
      return combine_integers<std::int64_t>(operation, old, value, other);
    case Type::kB16:
      return combine_integers<std::uint16_t>(operation, old, value, other);
    default:
      return combine_integers<std::uint64_t>(operation, old, value, other);
  }
}

AtomicOperation take_atomic_operation(Decoder& decoder) {
  const int which =
      decoder.take_one_of({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
  decoder.take("noftz");
  if (which < 0) decoder.refuse();
  return static_cast<AtomicOperation>(which);
}

bool decode_atomic(Decoder& decoder) {
  if (!decoder.is("atom") && !decoder.is("red")) return false;
  Translator& translator = decoder.translator();
  const MemoryModifiers modifiers = take_memory_modifiers(decoder);
  const AtomicOperation operation = take_atomic_operation(decoder);
  const Type type = decoder.type();
  if (bits_of(type) < 16 || bits_of(type) > 64) decoder.refuse();
  const int length = modifiers.vector_length;

  if (modifiers.releases) add_fence(translator, modifiers.is_device_wide);
  if (!modifiers.is_shared()) translator.program.depends_on_order = true;
  if (decoder.is("atom"))
    bits_of(type) == 64 ? decoder.output<std::uint64_t>(length)
                        : decoder.output<std::uint32_t>(length);
  decoder.address(modifiers.is_shared());
  for (int i = 0; i < length + (operation == AtomicOperation::kCas); ++i) {
    decoder.add_input(translator.input(decoder.next_term(), type));
    decoder.skip_term();
  }
  skip_cache_policy(decoder);
  decoder.set_taint_rule(TaintRule::kOwn);
  const AccessKind kind{Action::kAtomic, bits_of(type) / 8 * length, modifiers.ordering_of_atomic(),
                        update_of(operation)};
  decoder.run(Atomic{operation, type, kind, length});
  return true;
}

}  // namespace course::sim::ptx
