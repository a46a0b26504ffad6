#pragma once

// An Access is one warp's access to one region of memory.

#include "common/simulator/memory/lanes.hpp"
#include "common/simulator/memory/region.hpp"
#include "common/simulator/memory/warp_at.hpp"

namespace course::sim {

// kCopy is an asynchronous copy into the memory.
enum class Action : std::uint8_t { kRead, kWrite, kAtomic, kCopy };

// This is what an access promises to other threads. The names are those of PTX's memory model.
enum class Ordering : std::uint8_t {
  kWeak,
  kVolatile,
  kRelaxed,
  kRelaxedInBlock,  // It has the scope .cta, as atomicAdd_block has, so other blocks get no
                    // promise.
};

// This is what an atomic does with the value that it finds.
enum class Update : std::uint8_t {
  kCombines,  // atomicAdd is of this kind.
  kChooses,   // atomicMax and atomicCAS are of this kind. A thread may well read the value first.
  kReplaces,  // atomicExch is of this kind.
};

// The instructions that move a tensor core's fragments have their own rules for alignment.
enum class FragmentMove : std::uint8_t { kNone, kByRows, kWmma };  // ldmatrix moves by rows.

struct AccessKind {
  Action action = Action::kRead;
  int width = 4;  // Each lane moves this many bytes. The address must be a multiple of it.
  Ordering ordering = Ordering::kWeak;
  Update update = Update::kCombines;
  FragmentMove fragment_move = FragmentMove::kNone;
};

// This is what the lanes of a plain store are about to store.
class StoredValues {
 public:
  using Value = std::array<std::byte, 16>;

  virtual Value of_lane(int lane) const = 0;

 protected:
  ~StoredValues() = default;
};

// This says how a warp's addresses lie, seen from the first lane's. Adding one number to all of
// them leaves this as it is, so a loop need work it out only once.
struct AddressPattern {
  enum class Kind : std::uint8_t { kScattered, kBroadcast, kContiguous };
  static constexpr int kLanesInQuarter = kLanes / 4;

  // A warp that spans several rows of its block is scattered, but often its quarters are not.
  Kind of_quarter(int quarter) const { return static_cast<Kind>(quarters >> (2 * quarter) & 3); }

  Mask lanes = 0;  // It was worked out for these lanes and this width. It is 0 if it has not been.
  std::int32_t lowest = 0, highest = 0;
  std::uint8_t width = 0;
  // These are the low bits of all distances together, which tell their alignment.
  std::uint8_t low_bits = 0;
  Kind whole = Kind::kBroadcast;
  std::uint8_t quarters = 0;
};

// This is an access that lies within its region. Lanes that take no part have the first lane's
// distance.
struct Access : AccessKind {
  using Pattern = AddressPattern::Kind;

  const Region* region;
  Mask lanes;
  Pattern pattern;
  bool is_aligned;
  std::size_t first_offset;  // The first active lane's bytes are this far from the region's start.
  std::byte* first_byte;     // This is where the simulator keeps that byte.
  std::size_t lane_stride;   // In local memory, each lane has its own copy, so far from the last.
  alignas(32) Lanes<std::int32_t> distances;  // They are measured from that first lane's address.

  const StoredValues* values;  // It is null if they are not known.
  // For distributed shared memory, this is the rank of the block that has it. Otherwise it is
  // kOwnBlock.
  int owner;

  std::size_t offset(int lane) const { return first_offset + distances[lane]; }
  RegionPart part_of(int lane) const {
    return {region, offset(lane), static_cast<std::size_t>(width), owner};
  }
  std::byte* bytes(int lane) const { return first_byte + distances[lane] + lane * lane_stride; }
};

// This is one lane's access that must not happen.
struct InvalidAccess : AccessKind {
  enum class Cause : std::uint8_t { kInNoRegion, kOutOfBounds, kMisaligned, kFreed, kReadOnly };

  Cause cause;
  int lane;
  Address address;
  const Region* region;   // The access was meant for this. It is null if it is in none.
  std::ptrdiff_t offset;  // It is measured from that region's start.
  // An instruction whose addresses are not plain indices gives its own.
  const char* hint = nullptr;
};

}  // namespace course::sim
