// This file has the barriers of blocks and clusters, and fences. The block itself makes the warps
// wait.

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/instructions/memory_modifiers.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

// Examples are `bar.sync 0`, `bar.arrive 1, 64` and `bar.red.popc.u32 %r1, 0, %p1`.
void decode_block_barrier(Decoder& decoder) {
  decoder.take("cta");
  using Kind = BarrierUse::Kind;
  const bool is_aligned = decoder.take("aligned") || decoder.is("bar");
  const int operation = decoder.take_one_of({"sync", "arrive", "red"});
  if (operation < 0) decoder.refuse();
  auto kind = static_cast<Kind>(operation);
  const bool reduces = operation == 2;
  if (reduces) {
    kind = decoder.take("popc")                      ? Kind::kCount
           : decoder.take_one_of({"and", "or"}) == 0 ? Kind::kAll
                                                     : Kind::kAny;
    kind == Kind::kCount ? decoder.output<std::uint32_t>() : decoder.output<bool>();
  }
  decoder.input<std::uint32_t>();
  if (decoder.operands_left() > int{reduces}) {
    decoder.input<std::uint32_t>();
    decoder.translator().program.has_named_barriers = true;
  } else {
    decoder.add_input(decoder.translator().constant(0, Operand::Width::k32));
  }
  if (reduces) decoder.input<bool>();
  decoder.set_flow(Flow::kBarrier);
  decoder.set_detail(std::make_shared<BarrierUse>(BarrierUse{kind, is_aligned}));
  decoder.translator().function.has_barrier = true;
}

// This decodes barrier.cluster.arrive and barrier.cluster.wait.
void decode_cluster_barrier(Decoder& decoder) {
  const int operation = decoder.take_one_of({"arrive", "wait"});
  if (operation < 0) decoder.refuse();
  const MemoryOrder order = barrier_order_of(decoder);
  decoder.take_one_of({"release", "relaxed", "acquire"});
  const BarrierUse use{
      operation == 0 ? BarrierUse::Kind::kClusterArrive : BarrierUse::Kind::kClusterWait,
      decoder.take("aligned"), order};
  decoder.set_flow(Flow::kBarrier);
  decoder.set_detail(std::make_shared<BarrierUse>(use));
}

void decode_warp_barrier(Decoder& decoder) {
  decoder.take("sync");
  decoder.input<Mask>();
  decoder.set_flow(Flow::kWarpSync);
  decoder.run([](Warp& warp, const Instruction& barrier) {
    if (!warp.block.is_checked()) return;
    // Several groups of lanes may run it at once, each with its own mask.
    const Values<Mask> masks = warp.read<Mask>(barrier.in(0));
    for (Mask left = warp.active; left;) {
      const Mask group = masks[first_lane(left)] | kLaneBit[first_lane(left)];
      warp.block.tell(&Observer::on_warp_barrier, warp.here(group));
      left &= ~group;
    }
  });
}

// TMA and wgmma reach memory by a path of their own, the *async proxy*. This fence lets them see
// what threads have stored. Here they would see it anyway, so only the checks need to know.
void decode_async_proxy_fence(Decoder& decoder) {
  const bool is_only_global = decoder.has("global");
  const bool is_only_shared = !decoder.take_starting_with("shared").empty();
  decoder.run([=](Warp& warp, const Instruction&) {
    warp.block.tell(&Observer::on_proxy_fence, warp.here(warp.active), !is_only_global,
                    !is_only_shared);
  });
}

// The other proxies have no caches here.
void decode_fence(Decoder& decoder) {
  if (decoder.has("async") || decoder.has("async::generic")) {
    decode_async_proxy_fence(decoder);
  } else if (decoder.has("mbarrier_init")) {
    decoder.run([](Warp& warp, const Instruction&) {
      warp.block.tell(&Observer::on_mbarrier_init_fence, warp.here(warp.active));
    });
  } else if (!decoder.has("proxy")) {
    decoder.translator().program.has_system_scope |= decoder.has("sys");
    add_fence(decoder.translator(), !decoder.has("cta"));
  }
  decoder.skip_the_rest();
}

}  // namespace

bool decode_barrier(Decoder& decoder) {
  if (decoder.is("membar") || decoder.is("fence")) {
    decode_fence(decoder);
  } else if (decoder.is("bar") && decoder.take("warp")) {
    decode_warp_barrier(decoder);
  } else if (decoder.is("barrier") && decoder.take("cluster")) {
    decode_cluster_barrier(decoder);
  } else if (decoder.is("bar") || decoder.is("barrier")) {
    decode_block_barrier(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace course::sim::ptx
