// This file has comparisons, and the instructions that choose between two values.

#include "common/simulator/ptx/instructions/float_modifiers.hpp"
#include "common/simulator/ptx/instructions/integer_types.hpp"

namespace course::sim::ptx {
namespace {

// A relation holds if a is less than b, equal to it or greater, or in several of those cases. If
// either is a NaN, it is none of the three, so the "unordered" relations are opposites of others.
struct Relation {
  std::string_view name;
  bool if_less, if_equal, if_greater, is_inverted;

  template <class Row>
  Mask holds(const Row& a, const Row& b) const {
    Mask mask = 0;
    if (if_less) mask |= lanes_where([&](int lane) { return a[lane] < b[lane]; });
    if (if_equal) mask |= lanes_where([&](int lane) { return a[lane] == b[lane]; });
    if (if_greater) mask |= lanes_where([&](int lane) { return a[lane] > b[lane]; });
    return is_inverted ? ~mask : mask;
  }

  template <class T>
  Mask holds_in_all_lanes(T a, T b) const {
    const bool holds = (if_less && a < b) || (if_equal && a == b) || (if_greater && a > b);
    return holds != is_inverted ? kAllLanes : 0;
  }
};

constexpr auto kRelations = std::to_array<Relation>({
    {"eq", false, true, false, false},
    {"neu", false, true, false, true},
    {"ne", true, false, true, false},
    {"equ", true, false, true, true},
    {"lt", true, false, false, false},
    {"geu", true, false, false, true},
    {"le", true, true, false, false},
    {"gtu", true, true, false, true},
    {"gt", false, false, true, false},
    {"leu", false, false, true, true},
    {"ge", false, true, true, false},
    {"ltu", false, true, true, true},
    {"num", true, true, true, false},
    {"nan", true, true, true, true},
    {"lo", true, false, false, false},
    {"hs", true, false, false, true},
    {"hi", false, false, true, false},
    {"ls", false, false, true, true},
});

Relation take_relation(Decoder& decoder) {
  for (const Relation& relation : kRelations) {
    if (!decoder.take(relation.name)) continue;
    const auto [name, less, equal, greater, is_inverted] = relation;
    // Integers are always ordered, so one test of the third case can replace the other two.
    if (is_integer(decoder.type()) && less + equal + greater == 2)
      return {name, !less, !equal, !greater, !is_inverted};
    return relation;
  }
  decoder.refuse();
}

// setp writes predicates, and set writes numbers. Both can combine the result with a predicate.
class Comparison {
 public:
  explicit Comparison(Decoder& decoder)
      : relation_(take_relation(decoder)),
        type_(decoder.type()),
        flush_(decoder, type_),
        logic_(static_cast<Logic>(decoder.take_one_of({"and", "or", "xor"}))) {
    if (decoder.is("setp")) {
      decoder.output<bool>(decoder.length_of(0));
    } else {
      take_output(decoder, decoder.types().front());
      truth_ = bits_for_true(decoder.types().front()) & (is_half_pair(type_) ? 0xffff : ~0u);
    }
    take_input(decoder, type_, 2);
    if (logic_ != Logic::kNone) decoder.input<bool>();
  }

  template <class T>
  void compare(Warp& warp, const Instruction& instruction) const {
    if (std::is_integral_v<T> && warp.is_uniform<T>(instruction.in(0)) &&
        warp.is_uniform<T>(instruction.in(1))) {
      const Mask result = relation_.holds_in_all_lanes(warp.read_uniform<T>(instruction.in(0)),
                                                       warp.read_uniform<T>(instruction.in(1)));
      return finish(warp, instruction, result, ~result);
    }
    const Values<T> a = warp.read<T>(instruction.in(0)), b = warp.read<T>(instruction.in(1));
    Mask result;
    if (std::is_same_v<T, float> && flush_.is_on()) {
      result = relation_.holds(for_lanes([&](int lane) { return flush_(float(a[lane])); }),
                               for_lanes([&](int lane) { return flush_(float(b[lane])); }));
    } else {
      result = relation_.holds(a, b);
    }
    finish(warp, instruction, result, ~result);
  }

  void compare_halves(Warp& warp, const Instruction& instruction) const {
    const auto compare_half = [&](int half) {
      return relation_.holds(widen_halves(warp, instruction.in(0), type_, half, flush_),
                             widen_halves(warp, instruction.in(1), type_, half, flush_));
    };
    const Mask low = compare_half(0);
    finish(warp, instruction, low, is_half_pair(type_) ? compare_half(1) : ~low);
  }

 private:
  enum class Logic : std::int8_t { kNone = -1, kAnd, kOr, kXor };

  static std::uint32_t bits_for_true(Type type) {
    if (is_integer(type)) return is_signed(type) ? ~0u : IntegerField(type).mask();
    if (type == Type::kF32) return to_bits(1.0f);
    return is_bfloat(type) ? float_to_bfloat(1) : float_to_half(1);
  }

  // The second result is the q of p|q, or the upper half of a pair.
  void finish(Warp& warp, const Instruction& instruction, Mask first, Mask second) const {
    if (logic_ == Logic::kNone && truth_ == 0 && instruction.output_count == 1) {
      warp.write_predicate(instruction.out(0), first);
    } else {
      finish_in_general(warp, instruction, first, second);
    }
  }

  // Few comparisons need this, so it is kept out of the handlers of the many.
  [[gnu::noinline]] void finish_in_general(Warp& warp, const Instruction& instruction, Mask first,
                                           Mask second) const {
    if (logic_ != Logic::kNone) {
      const Mask other = warp.read<bool>(instruction.in(2)).mask;
      for (Mask* result : {&first, &second}) {
        if (logic_ == Logic::kAnd) *result &= other;
        if (logic_ == Logic::kOr) *result |= other;
        if (logic_ == Logic::kXor) *result ^= other;
      }
    }
    if (truth_ == 0) {
      warp.write_predicate(instruction.out(0), first);
      if (instruction.output_count == 2) warp.write_predicate(instruction.out(1), second);
      return;
    }
    const Mask upper = is_half_pair(type_) ? second : 0;
    warp.write(instruction.out(0), [&](int lane) {
      return (has_lane(first, lane) ? truth_ : 0) | (has_lane(upper, lane) ? truth_ << 16 : 0);
    });
  }

  Relation relation_;
  Type type_;
  Flush flush_;
  Logic logic_;
  std::uint32_t truth_ = 0;  // This is what `set` writes for true. It is 0 for setp.
};

void decode_set(Decoder& decoder) {
  const Comparison comparison(decoder);
  const auto run_as = [&]<class T>(T) {
    decoder.run_vectorised([comparison](Warp& warp, const Instruction& instruction) {
      comparison.compare<T>(warp, instruction);
    });
  };
  if (decoder.type() == Type::kF32) return run_as(float{});
  if (decoder.type() == Type::kF64) return run_as(double{});
  if (is_integer(decoder.type())) return with_integer_type(decoder, decoder.type(), run_as);
  decoder.run([comparison](Warp& warp, const Instruction& instruction) {
    comparison.compare_halves(warp, instruction);
  });
}

// This writes the first input in those lanes, and the second in the others.
template <class T>
void select_inputs(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Values<T> a = warp.read<T>(instruction.in(0)), b = warp.read<T>(instruction.in(1));
  warp.write(instruction.out(0),
             [&](int lane) { return b[lane] ^ ((a[lane] ^ b[lane]) & -T{has_lane(lanes, lane)}); });
}

// selp chooses by a predicate, and slct by the sign of a number.
template <class T>
void decode_selection(Decoder& decoder) {
  take_output(decoder, decoder.types().front());
  take_input(decoder, decoder.types().front(), 2);
  if (decoder.is("selp")) {
    decoder.input<bool>();
    decoder.set_taint_rule(TaintRule::kSelects);
    return decoder.run_vectorised([](Warp& warp, const Instruction& instruction) {
      select_inputs<T>(warp, instruction, warp.read<bool>(instruction.in(2)).mask);
    });
  }
  take_input(decoder, decoder.type());
  decoder.run([is_float = decoder.type() == Type::kF32, flush = Flush(decoder, Type::kF32)](
                  Warp& warp, const Instruction& instruction) {
    const auto c = warp.read<std::int32_t>(instruction.in(2));
    select_inputs<T>(warp, instruction, lanes_where([&](int lane) {
                       return is_float ? flush(std::bit_cast<float>(c[lane])) >= 0 : c[lane] >= 0;
                     }));
  });
}

template <class T>
void decode_testp(Decoder& decoder) {
  const int test =
      decoder.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (test < 0) decoder.refuse();
  decoder.lanewise([test](T a) {
    const bool is_normal = std::isnormal(a) || a == 0;  // PTX counts zero as normal.
    return std::array{std::isfinite(a), std::isinf(a), !std::isnan(a),
                      std::isnan(a),    is_normal,     std::isfinite(a) && !is_normal}[test];
  });
}

}  // namespace

bool decode_comparison(Decoder& decoder) {
  if (decoder.types().empty()) return false;
  const bool is_wide = bits_of(decoder.types().front()) == 64;
  if (decoder.is("setp") || decoder.is("set")) {
    decode_set(decoder);
  } else if (decoder.is("selp") || decoder.is("slct")) {
    is_wide ? decode_selection<std::uint64_t>(decoder) : decode_selection<std::uint32_t>(decoder);
  } else if (decoder.is("testp")) {
    is_wide ? decode_testp<double>(decoder) : decode_testp<float>(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace course::sim::ptx
