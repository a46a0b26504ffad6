// This file has alloca, stacksave and stackrestore. A function that uses them gets one more local
// array, which they hand out piece by piece.

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

void decode_alloca(Decoder& decoder, const AllocaArea& area) {
  constexpr std::int64_t kLeastAlignment = 8;
  decoder.output<Address>();
  decoder.add_output(area.used_bytes);
  decoder.input<std::uint64_t>();
  decoder.add_input(area.used_bytes);
  decoder.add_input(area.start);
  const std::size_t alignment = decoder.operands_left() > 0 ? decoder.immediate() : kLeastAlignment;
  decoder.run([alignment](Warp& warp, const Instruction& instruction) {
    for (const int lane : EachLane(warp.active)) {
      const auto input = [&](int i) { return warp.read<std::uint64_t>(instruction.in(i))[lane]; };
      const Address start = input(2), piece = round_up(start + input(1), alignment);
      const std::uint64_t bytes = input(0), used_bytes = piece - start + bytes;
      if (std::max(bytes, used_bytes) > AllocaArea::kBytes)
        warp.fail(Failure::Kind::kUnsupported, "`alloca` of more than 16 KiB in one function");
      warp.write_lane(instruction.out(0), lane, piece);
      warp.write_lane(instruction.out(1), lane, used_bytes);
    }
  });
}

}  // namespace

bool decode_stack(Decoder& decoder) {
  if (!decoder.is("alloca") && !decoder.is("stacksave") && !decoder.is("stackrestore"))
    return false;
  Translator& translator = decoder.translator();
  const std::optional<AllocaArea>& area = translator.alloca_area;
  if (!area || decoder.type() != Type::kU64) decoder.refuse();
  if (decoder.is("alloca")) {
    decode_alloca(decoder, *area);
    return true;
  }
  if (decoder.is("stacksave")) {
    translator.add_move(translator.output(decoder.next_term(), Type::kU64), area->used_bytes);
  } else {
    translator.add_move(area->used_bytes, translator.input(decoder.next_term(), Type::kU64));
  }
  decoder.skip_term();
  return true;
}

}  // namespace course::sim::ptx
