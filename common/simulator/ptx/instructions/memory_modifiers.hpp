#pragma once

// This file has the modifiers that loads, stores, atomics and copies have in common.

#include "common/simulator/ptx/decoder.hpp"

namespace course::sim::ptx {

struct MemoryModifiers {
  enum class Space : std::uint8_t { kGeneric, kShared, kLocal, kParameter };

  Space space = Space::kGeneric;  // Global and constant addresses are generic ones here.
  Ordering ordering = Ordering::kWeak;
  bool releases = false, is_device_wide = true;
  int vector_length = 1;

  bool is_shared() const { return space == Space::kShared; }
  // An atomic is relaxed even if no modifier says so.
  Ordering ordering_of_atomic() const {
    return is_device_wide ? Ordering::kRelaxed : Ordering::kRelaxedInBlock;
  }
};

// This also takes the hints for the caches, which change nothing.
MemoryModifiers take_memory_modifiers(Decoder& decoder);

// This is for an arrival or a wait at a barrier. Call it before the modifiers are taken.
MemoryOrder barrier_order_of(Decoder& decoder);

void skip_cache_policy(Decoder& decoder);  // The last operand, if the instruction has one.

// A release is a fence and then a relaxed access. This adds the fence.
void add_fence(Translator& translator, bool is_device_wide);

}  // namespace course::sim::ptx
