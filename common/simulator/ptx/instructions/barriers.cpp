// A block's barriers, and fences. The block itself makes the warps wait.

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

// bar.sync 0;  bar.arrive 1, 64;  bar.red.popc.u32 %r1, 0, %p1
void decode_block_barrier(Decoder& decoder) {
  decoder.take("cta");
  decoder.take("aligned");
  const int operation = decoder.take_one_of({"sync", "arrive", "red"});
  if (operation < 0) decoder.refuse();
  auto kind = static_cast<BarrierKind>(operation);
  const bool reduces = operation == 2;
  if (reduces) {
    kind = decoder.take("popc")                      ? BarrierKind::kCount
           : decoder.take_one_of({"and", "or"}) == 0 ? BarrierKind::kAll
                                                     : BarrierKind::kAny;
    kind == BarrierKind::kCount ? decoder.output<std::uint32_t>() : decoder.output<bool>();
  }
  decoder.input<std::uint32_t>();
  if (decoder.operands_left() > int{reduces}) {
    decoder.input<std::uint32_t>();
  } else {
    decoder.add_input(decoder.translator().constant(0, Operand::Width::k32));
  }
  if (reduces) decoder.input<bool>();
  decoder.set_flow(Flow::kBarrier);
  decoder.set_detail(std::make_shared<BarrierKind>(kind));
  decoder.translator().function.has_barrier = true;
}

void decode_warp_barrier(Decoder& decoder) {
  decoder.take("sync");
  decoder.input<Mask>();
  decoder.set_flow(Flow::kMeeting);
  decoder.run([](Warp& warp, const Instruction&) {
    if (warp.block.is_checked())
      warp.block.tell(&Observer::on_warp_barrier, warp.here(warp.active));
  });
}

// A proxy fence orders a thread's own accesses with the hardware's. Here they are in order anyway.
void decode_fence(Decoder& decoder) {
  if (!decoder.has("proxy") && !decoder.has("mbarrier_init"))
    add_fence(decoder.translator(), !decoder.has("cta"));
  decoder.skip_the_rest();
}

}  // namespace

bool decode_barrier(Decoder& decoder) {
  if (decoder.is("membar") || decoder.is("fence")) {
    decode_fence(decoder);
  } else if (decoder.is("bar") && decoder.take("warp")) {
    decode_warp_barrier(decoder);
  } else if (decoder.is("bar") || decoder.is("barrier")) {
    decode_block_barrier(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace course::sim::ptx
