// PTX treats a call's arguments and results as bytes of memory. We keep them in registers, so most
// of their loads and stores are moves, and the rest take a part of a register, or two.

#include "common/simulator/ptx/instructions/call_parameters.hpp"

#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {
namespace {

using Width = Operand::Width;

// Some bits of one of the parameter's registers.
struct Field {
  Operand word;
  int shift, bits;

  bool is_whole() const { return bits == (word.width == Width::k64 ? 64 : 32); }
  ByteField in_bytes() const { return {shift / 8, bits / 8}; }
};

Field field_at(const Decoder& decoder, const CallParameter& parameter, std::size_t offset,
               int bits) {
  const std::size_t word_bytes = parameter.front().width == Width::k64 ? 8 : 4;
  if (offset / word_bytes >= parameter.size()) decoder.refuse();
  return {parameter[offset / word_bytes], static_cast<int>(offset % word_bytes * 8), bits};
}

void write_all_lanes(Warp& warp, const Operand& to, const Lanes<std::uint64_t>& values) {
  if (to.width == Width::k64) return warp.write_bits(to, values, warp.active);
  warp.write(to, [&](int lane) { return static_cast<std::uint32_t>(values[lane]); });
}

void add_extraction(Translator& translator, const Operand& to, const Field& from,
                    bool extends_sign) {
  if (from.is_whole()) return translator.add_move(to, from.word, extends_sign);
  translator.add({&to, 1}, {&from.word, 1}, TaintRule::kOwn, [=](Warp& warp, const Instruction& i) {
    if (warp.has_taints) extract_taint(warp, i.out(0), i.in(0), from.in_bytes());
    write_all_lanes(warp, i.out(0), for_lanes([&](int lane) -> std::uint64_t {
                      const std::uint64_t top = read_lane_bits(warp, i.in(0), lane)
                                                << (64 - from.bits - from.shift);
                      return extends_sign ? std::int64_t(top) >> (64 - from.bits)
                                          : top >> (64 - from.bits);
                    }));
  });
}

// `skipped` of the value's low bits are left out.
void add_insertion(Translator& translator, const Field& to, const Operand& value, int skipped) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - to.bits) << to.shift;
  if (to.is_whole() && skipped == 0 && value.width == to.word.width) {
    // This is no plain copy, so that an unset variable counts as read at the call.
    return translator.add_move(to.word, value, false, TaintRule::kPacks);
  }
  const std::array inputs = {value, to.is_whole() ? value : to.word};
  translator.add({&to.word, 1}, inputs, TaintRule::kOwn, [=](Warp& warp, const Instruction& i) {
    if (warp.has_taints) insert_taint(warp, i.out(0), to.in_bytes(), i.in(0), skipped / 8);
    write_all_lanes(warp, i.out(0), for_lanes([&](int lane) {
                      const std::uint64_t field =
                          read_lane_bits(warp, i.in(0), lane) >> skipped << to.shift;
                      return (read_lane_bits(warp, i.in(1), lane) & ~mask) | (field & mask);
                    }));
  });
}

}  // namespace

void decode_call_parameter(Decoder& decoder, const CallParameter& parameter, std::int64_t offset,
                           int length) {
  Translator& translator = decoder.translator();
  const Type type = decoder.type();
  const int bits = bits_of(type);
  const bool loads = decoder.is("ld");
  const bool takes_two = bits == 64 && !parameter.empty() && parameter.front().width == Width::k32;
  if (parameter.empty() || bits > 64) decoder.refuse();
  if (!loads) decoder.skip_term();

  for (int part = 0; part < length; ++part, offset += bits / 8) {
    const Term& term = decoder.next_term();
    const Operand value = loads ? translator.output(term, type) : translator.input(term, type);
    decoder.skip_term();
    const Field field = field_at(decoder, parameter, offset, takes_two ? 32 : bits);
    if (!takes_two) {
      loads ? add_extraction(translator, value, field, is_signed(type))
            : add_insertion(translator, field, value, 0);
      continue;
    }
    const Field high = field_at(decoder, parameter, offset + 4, 32);
    if (!loads) {
      add_insertion(translator, field, value, 0);
      add_insertion(translator, high, value, 32);
      continue;
    }
    const std::array words = {field.word, high.word};
    translator.add({&value, 1}, words, TaintRule::kPacks, [](Warp& warp, const Instruction& i) {
      warp.write(i.out(0), [&](int lane) {
        return std::uint64_t{warp.read<std::uint32_t>(i.in(1))[lane]} << 32 |
               warp.read<std::uint32_t>(i.in(0))[lane];
      });
    });
  }
  if (loads) decoder.skip_term();
}

}  // namespace course::sim::ptx
