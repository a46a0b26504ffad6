#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/simulator/memory/code.hpp"
#include "common/simulator/memory/mapping.hpp"
#include "common/simulator/memory/set_bytes.hpp"
#include "common/simulator/memory/warp_at.hpp"

namespace course::sim {

enum class MemoryKind : std::uint8_t {
  kDevice,    // Only kernels may touch it.
  kManaged,   // Kernels and the host may.
  kPinned,    // The same, but it is the host's.
  kConstant,  // Kernels may only read it, through a cache of its own, which is not counted.
  kShared,
  kLocal,    // It is one thread's own.
  kStandIn,  // This is what the host has in place of a __device__ or __constant__ variable.
};

// This is enough of a variable's type to check an index, and to print an element as `tile[1][0]`.
struct Layout {
  std::size_t element_bytes = 0;          // It is 0 if the type is not known.
  std::vector<std::size_t> strides = {};  // Each axis has one, in bytes. The outermost comes first.
  bool is_of_structs = false;
  bool has_gaps = false;  // Some bytes of an element belong to no member, or not to all of a union.
};

// A region is an allocation or a variable.
struct Region : Range {
  MemoryKind kind = MemoryKind::kDevice;
  Layout layout = {};
  std::string name = {};               // Variables have one. An allocation is named by each launch.
  Code made_at = 0, freed_at = 0;      // A variable is made where it is declared.
  std::shared_ptr<SetBytes> set = {};  // It is null if all bytes are set, or if nobody keeps track.
  bool is_dynamic = false;             // This tells whether it is the `extern __shared__` memory.
  bool is_reserved = false;  // This tells whether it is the shared memory of cooperative groups.
  std::size_t row_bytes = 0, pitch = 0;  // Only an array from cudaMallocPitch has these.

  bool is_variable() const { return !name.empty(); }
  bool is_for_host_too() const {
    return kind == MemoryKind::kManaged || kind == MemoryKind::kPinned;
  }
};

// These are neighbouring bytes of one region.
struct RegionPart {
  const Region* region;
  std::size_t offset, bytes;
  int owner = kOwnBlock;  // It means the same as in an Access.

  RegionPart part(std::size_t from, std::size_t length) const {
    return {region, offset + from, length, owner};
  }
  Range range() const { return {region->start + offset, bytes}; }
  bool is_shared() const { return region->kind == MemoryKind::kShared; }
};

}  // namespace course::sim
