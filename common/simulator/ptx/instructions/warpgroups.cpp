// This file has what a *warpgroup*, four neighbouring warps, does together: wgmma and setmaxnreg.
//
// A wgmma gives its result at once, because nvcc moves its accumulators about before they are
// waited for. The checks still know that it may run until then: see wgmma_guards.hpp and
// async_hazards.hpp.

#include "common/simulator/ptx/async_state.hpp"
#include "common/simulator/ptx/cluster.hpp"
#include "common/simulator/ptx/instructions/wgmma_product.hpp"

#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

constexpr unsigned kWarpsInGroup = 4;

AsyncState::OfWarp& async_state_of(const Warp& warp) {
  return warp.block.async->warps[warp.number];
}

std::span<const AsyncState::OfWarp> warpgroup_of(const Warp& warp) {
  const unsigned first = warp.number / kWarpsInGroup * kWarpsInGroup;
  if ((first + kWarpsInGroup) * kLanes > threads_in(warp.block.settings.shape)) {
    warp.fail(Failure::Kind::kCrash, "uses wgmma in a warpgroup that has fewer than 128 threads",
              "a warpgroup is four warps, of which the first has a number that is a multiple of 4. "
              "All of them must run each wgmma.");
  }
  return std::span(warp.block.async->warps).subspan(first, kWarpsInGroup);
}

// This ends the launch if a chunk lies outside every variable.
AsyncOperation locate_operands(const Warp& warp, std::span<const std::uint32_t> chunks) {
  constexpr int kChunkBytes = 16;
  Block& block = warp.block;
  AsyncOperation operation{AsyncOperation::Kind::kWgmma};
  const Region* region = nullptr;
  for (const std::uint32_t chunk : chunks) {
    const Address address = kSharedWindow + chunk;
    if (!region || address < region->start || address + kChunkBytes > region->end()) {
      if (auto invalid = block.memory.check({Action::kRead, kChunkBytes}, address, 0)) {
        invalid->hint =
            "wgmma finds its operands by their descriptors. Check the start address, the "
            "leading and stride byte offsets, which all count 16 bytes, and the swizzle mode.";
        block.tell(&Observer::on_invalid_access, warp.here(kLaneBit[0]), *invalid);
        warp.fail(Failure::Kind::kInvalidAccess);
      }
      region = &*std::ranges::find_if(block.program.variables.shared,
                                      [&](const Region& one) { return one.contains(address); });
    }
    if (block.is_checked())
      operation.ranges.push_back({{region, address - region->start, kChunkBytes}, Action::kRead});
  }
  return operation;
}

void check_descriptor(const Warp& warp, const Operand& descriptor) {
  if (warp.is_uniform<std::uint64_t>(descriptor)) return;
  const Values<std::uint64_t> values = warp.read<std::uint64_t>(descriptor);
  if (const Mask others = lanes_where([&](int lane) { return values[lane] != values[0]; }))
    warp.announce({.kind = Misuse::Kind::kLanesDisagree, .cause = "a descriptor"}, others);
}

void decode_wgmma_product(Decoder& decoder) {
  decoder.set_taint_rule(TaintRule::kOwn);
  decoder.run([product = WgmmaProduct(decoder)](Warp& warp, const Instruction& wgmma) {
    warpgroup_of(warp);
    if (!async_state_of(warp).has_wgmma_fence)
      warp.announce({Misuse::Kind::kNoWgmmaFence}, warp.active);
    const auto issued = product.issue(warp, wgmma);

    if (!product.a_registers()) check_descriptor(warp, wgmma.in(0));
    check_descriptor(warp, wgmma.in(std::max(1, product.a_registers())));
    const std::vector<std::uint32_t> chunks = product.chunks(warp, issued);
    AsyncOperation operation = locate_operands(warp, chunks);
    if (warp.block.is_checked()) {
      operation.swizzled_tiles = product.swizzled_tiles(warp, issued, operation.ranges);
      product.follow_unset_values(warp, wgmma, issued, operation.ranges);
    }
    warp.block.tell(&Observer::on_warp_barrier, warp.here(warp.active));
    warp.block.tell(&Observer::on_async_start, warp.here(kLaneBit[0]), operation);
    product.multiply(warp, wgmma, issued, warp.block.memory.shared());
    warp.count(CountedWork::kTensorMultiplyAdds, product.multiply_adds());
    warp.block.instructions += 2 * chunks.size();  // To a budget, it is about that much work.
  });
}

// A group is like a barrier of its four warps. Few groups are ever pending, so they share some.
BarrierId barrier_of_group(const Warp& warp, std::uint32_t group) {
  constexpr std::uint32_t kBarriers = 8;
  return {warp.block.id.slot, BarrierId::Kind::kWarpgroup,
          warp.number / kWarpsInGroup * kBarriers + group % kBarriers};
}

void commit_wgmma_group(Warp& warp) {
  const std::uint32_t group = ++async_state_of(warp).committed_wgmma_groups;
  warp.block.cluster.note_progress();
  warp.block.tell(&Observer::on_commit, warp.here(warp.active), Queue::kWgmmas);
  warp.block.tell(&Observer::on_arrive, warp.here(warp.active), barrier_of_group(warp, group),
                  MemoryOrder::kAcquireRelease);
}

// Kernels let one thread release a stage for its whole warpgroup. So a wait ends only when all four
// warps have read their operands.
void wait_for_wgmma_groups(Warp& warp, unsigned left_pending) {
  AsyncState::OfWarp& state = async_state_of(warp);
  const WarpAt who = warp.here(warp.active);
  if (state.committed_wgmma_groups > state.finished_wgmma_groups + left_pending) {
    const std::uint32_t group = state.committed_wgmma_groups - left_pending;
    warp.must_retry = std::ranges::any_of(warpgroup_of(warp), [&](const AsyncState::OfWarp& other) {
      return other.committed_wgmma_groups < group;
    });
    if (warp.must_retry) return warp.block.async->waits.push_back({Wait::Kind::kWarpgroup, who});
    state.finished_wgmma_groups = group;
    warp.block.tell(&Observer::on_phase_complete, barrier_of_group(warp, group));
    warp.block.tell(&Observer::on_pass, who, barrier_of_group(warp, group),
                    MemoryOrder::kAcquireRelease);
  }
  warp.block.tell(&Observer::on_group_wait, who, GroupWait{Queue::kWgmmas, left_pending});
}

void decode_wgmma(Decoder& decoder) {
  decoder.translator().program.has_async_operations = true;
  if (decoder.take("fence")) {
    decoder.run(
        [](Warp& warp, const Instruction&) { async_state_of(warp).has_wgmma_fence = true; });
  } else if (decoder.take("commit_group")) {
    decoder.run([](Warp& warp, const Instruction&) { commit_wgmma_group(warp); });
  } else if (decoder.take("wait_group")) {
    decoder.run([left_pending = decoder.immediate()](Warp& warp, const Instruction&) {
      wait_for_wgmma_groups(warp, left_pending);
    });
  } else {
    decode_wgmma_product(decoder);
  }
}

// A warp that wants more registers waits until others of its block have given up that many.
void set_most_registers(Warp& warp, int wanted) {
  const int at_start = warp.block.settings.registers;
  if (at_start == 0) return;
  AsyncState& state = *warp.block.async;
  int& registers = async_state_of(warp).registers;
  const int held = registers > 0 ? registers : at_start;
  warp.must_retry = wanted > held + state.free_registers;
  if (warp.must_retry) {
    return state.waits.push_back(
        {Wait::Kind::kRegisters, warp.here(warp.active), held + state.free_registers, wanted});
  }
  state.free_registers += held - wanted;
  registers = wanted;
  warp.block.cluster.note_progress();
}

void decode_setmaxnreg(Decoder& decoder) {
  decoder.translator().program.has_setmaxnreg = true;
  decoder.take_one_of({"inc", "dec"});
  decoder.run([wanted = static_cast<int>(decoder.immediate())](Warp& warp, const Instruction&) {
    set_most_registers(warp, wanted);
  });
}

}  // namespace

bool decode_warpgroup(Decoder& decoder) {
  if (!decoder.is("wgmma") && !decoder.is("setmaxnreg")) return false;
  decoder.is("wgmma") ? decode_wgmma(decoder) : decode_setmaxnreg(decoder);
  decoder.take("sync");
  decoder.take("aligned");
  decoder.set_flow(Flow::kWholeWarp);
  return true;
}

}  // namespace course::sim::ptx
