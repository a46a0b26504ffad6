// This file has mov, and the instructions that turn one kind of address into another.

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

// This decodes mov.b64 %rd1, {%r1, %r2} and mov.b32 {low, high}, %r1.
template <class Whole>
void decode_packing(Decoder& decoder) {
  const bool packs = decoder.length_of(1) > 1;
  const int parts = decoder.length_of(packs), bits = 8 * sizeof(Whole) / parts;
  const std::uint32_t mask = ~0U >> (32 - bits);
  decoder.set_taint_rule(TaintRule::kPacks);
  if (packs) {
    decoder.output<Whole>();
    decoder.input<std::uint32_t>(parts);
    return decoder.run_vectorised([=](Warp& warp, const Instruction& move) {
      Lanes<Bits<Whole>> whole{};
      for (int part = 0; part < parts; ++part) {
        const Values<std::uint32_t> values = warp.read<std::uint32_t>(move.in(part));
        for (int l = 0; l < kLanes; ++l) whole[l] |= Bits<Whole>{values[l] & mask} << part * bits;
      }
      warp.write_bits(move.out(0), whole, warp.active);
    });
  }
  decoder.output<std::uint32_t>(parts);
  decoder.input<Whole>();
  decoder.run_vectorised([=](Warp& warp, const Instruction& move) {
    const Values<Whole> whole = warp.read<Whole>(move.in(0));
    for (int part = 0; part < parts; ++part)
      warp.write(move.out(part),
                 [&](int l) { return std::uint32_t(whole[l] >> part * bits) & mask; });
  });
}

template <class T>
void decode_clock(Decoder& decoder, int shift) {
  decoder.output<T>();
  decoder.skip_term();
  decoder.run([=](Warp& warp, const Instruction& move) {
    const auto time = static_cast<T>(warp.block.read_clock() >> shift);
    warp.write(move.out(0), [&](int) { return time; });
  });
}

void decode_copy(Decoder& decoder) {
  Translator& translator = decoder.translator();
  const Operand to = translator.output(decoder.next_term(), decoder.type());
  decoder.skip_term();
  const Operand from = translator.input(decoder.next_term(), decoder.type());
  decoder.skip_term();
  translator.add_move(to, from);
}

// This decodes mov.v2 and mov.v4. A result may be an input too, so all inputs are copied first.
void decode_vector_copy(Decoder& decoder) {
  Translator& translator = decoder.translator();
  std::vector<std::pair<Operand, Operand>> results_and_copies;
  for (int i = 0; i < decoder.length_of(0); ++i, decoder.skip_term()) {
    const Operand result = translator.output(decoder.next_term(), decoder.type());
    results_and_copies.emplace_back(result, translator.new_register(result.width));
  }
  for (const auto& [result, copy] : results_and_copies) {
    translator.add_move(copy, translator.input(decoder.next_term(), decoder.type()));
    decoder.skip_term();
  }
  for (const auto& [result, copy] : results_and_copies) translator.add_move(result, copy);
}

void decode_mov(Decoder& decoder) {
  const int bits = bits_of(decoder.type());
  if (bits == 0 || bits > 64 || decoder.written_count() != 2) decoder.refuse();
  const std::string_view source = decoder.statement().operands[1].name;
  if (decoder.take_one_of({"v2", "v4"}) >= 0) {
    decode_vector_copy(decoder);
  } else if (decoder.length_of(0) > 1 || decoder.length_of(1) > 1) {
    bits == 64   ? decode_packing<std::uint64_t>(decoder)
    : bits == 32 ? decode_packing<std::uint32_t>(decoder)
                 : decode_packing<std::uint16_t>(decoder);
  } else if (source.starts_with("%clock") || source.starts_with("%globaltimer")) {
    bits == 64 ? decode_clock<std::uint64_t>(decoder, 0)
               : decode_clock<std::uint32_t>(decoder, source.ends_with("_hi") ? 32 : 0);
  } else if (source == "%is_explicit_cluster") {
    decoder.output<bool>();
    decoder.skip_term();
    decoder.run([](Warp& warp, const Instruction& move) {
      warp.write_uniform(move.out(0), warp.block.settings.shape.has_explicit_cluster, warp.active);
    });
  } else {
    decode_copy(decoder);
  }
}

bool take_shared(Decoder& decoder) {
  return decoder.take_one_of({"shared", "shared::cta", "shared::cluster"}) >= 0;
}

// Only in shared memory does an address differ from the generic one.
void decode_cvta(Decoder& decoder) {
  const bool is_to_space = decoder.take("to");
  if (!take_shared(decoder)) {
    decoder.take_one_of({"global", "local", "const", "param", "param::entry"});
    return decode_copy(decoder);
  }
  if (is_to_space)
    return decoder.vectorised([](Address generic) { return generic - kSharedWindow; });
  decoder.vectorised([](Address shared) { return std::uint32_t(shared) + kSharedWindow; });
}

void decode_isspacep(Decoder& decoder) {
  if (take_shared(decoder))
    return decoder.lanewise([](Address address) { return window_of(address) == kSharedWindow; });
  if (decoder.take("local"))
    return decoder.lanewise([](Address address) { return window_of(address) == kLocalWindow; });
  const bool asks_for_global = decoder.take_one_of({"global", "const", "param"}) == 0;
  decoder.lanewise([=](Address address) {
    const Region* region = GlobalMemory::instance().find(address);
    const bool is_constant = region && region->kind == MemoryKind::kConstant;
    return window_of(address) == 0 && is_constant != asks_for_global;
  });
}

template <class To, class From>
void add_conversion(Translator& translator, const Operand& to, const Operand& from,
                    TaintRule rule) {
  translator.add({&to, 1}, {&from, 1}, rule, [](Warp& warp, const Instruction& move) {
    const Operand& source = move.operands[1];
    if (warp.is_uniform<From>(source))
      return warp.write_uniform(move.out(0), static_cast<To>(warp.read_uniform<From>(source)),
                                warp.active);
    const Values<From> values = warp.read<From>(source);
    warp.write_lanewise(move.out(0), [&](int lane) { return static_cast<To>(values[lane]); });
  });
}

}  // namespace

void Translator::add_move(const Operand& to, const Operand& from, bool is_signed, TaintRule rule) {
  using Width = Operand::Width;
  if (to.width == Width::kPredicate) {
    add({&to, 1}, {&from, 1}, rule, [](Warp& warp, const Instruction& move) {
      warp.write_predicate(move.out(0), warp.read<bool>(move.in(0)).mask);
    });
  } else if (to.width == Width::k32) {
    from.width == Width::k32 ? add_conversion<std::uint32_t, std::uint32_t>(*this, to, from, rule)
                             : add_conversion<std::uint32_t, std::uint64_t>(*this, to, from, rule);
  } else if (from.width == Width::k64) {
    add_conversion<std::uint64_t, std::uint64_t>(*this, to, from, rule);
  } else {
    is_signed ? add_conversion<std::int64_t, std::int32_t>(*this, to, from, rule)
              : add_conversion<std::uint64_t, std::uint32_t>(*this, to, from, rule);
  }
}

bool decode_move(Decoder& decoder) {
  if (decoder.is("mov")) {
    decode_mov(decoder);
  } else if (decoder.is("cvta")) {
    decode_cvta(decoder);
  } else if (decoder.is("isspacep")) {
    decode_isspacep(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace course::sim::ptx
