#include "common/simulator/ptx/instructions/memory_modifiers.hpp"

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {

MemoryModifiers take_memory_modifiers(Decoder& decoder) {
  using Space = MemoryModifiers::Space;
  MemoryModifiers modifiers;
  if (!decoder.take_starting_with("shared").empty()) {
    modifiers.space = Space::kShared;
  } else if (!decoder.take_starting_with("param").empty()) {
    modifiers.space = Space::kParameter;
  } else if (decoder.take("local")) {
    modifiers.space = Space::kLocal;
  }
  decoder.take_one_of({"global", "const"});

  modifiers.releases = decoder.take_one_of({"release", "acq_rel"}) >= 0;
  if (modifiers.releases || decoder.take_one_of({"relaxed", "acquire"}) >= 0)
    modifiers.ordering = Ordering::kRelaxed;
  // Older code polls a flag with .cv, which never uses a cached value.
  if (decoder.take_one_of({"volatile", "cv"}) >= 0) modifiers.ordering = Ordering::kVolatile;
  decoder.translator().program.has_system_scope |= decoder.has("sys");
  modifiers.is_device_wide = decoder.take_one_of({"cta", "cluster", "gpu", "sys"}) != 0;

  if (modifiers.ordering == Ordering::kRelaxed) modifiers.ordering = modifiers.ordering_of_atomic();

  constexpr std::array kLengths = {1, 2, 4, 8};
  modifiers.vector_length = kLengths.at(1 + decoder.take_one_of({"v2", "v4", "v8"}));

  while (decoder.take_one_of({"weak", "mmio", "nc", "ca", "cg", "cs", "lu", "wb", "wt"}) >= 0 ||
         !decoder.take_starting_with("L1::").empty() ||
         !decoder.take_starting_with("L2::").empty()) {
  }
  return modifiers;
}

MemoryOrder barrier_order_of(Decoder& decoder) {
  if (!decoder.has("relaxed")) return MemoryOrder::kAcquireRelease;
  decoder.translator().program.has_relaxed_barriers = true;
  return MemoryOrder::kRelaxed;
}

void skip_cache_policy(Decoder& decoder) {
  if (decoder.statement().name.find("cache_hint") != std::string_view::npos) decoder.skip_term();
}

void add_fence(Translator& translator, bool is_device_wide) {
  translator.program.has_fences = true;
  translator.add({}, {}, TaintRule::kOwn, [=](Warp& warp, const Instruction&) {
    if (warp.block.is_checked())
      warp.block.tell(&Observer::on_fence, warp.here(warp.active), is_device_wide);
  });
}

}  // namespace course::sim::ptx
