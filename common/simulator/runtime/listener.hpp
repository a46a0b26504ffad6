#pragma once

// This file lets code outside the simulator follow what a recorded program does. The grader uses it
// to apply rules of its own.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/simulator/checks/finding.hpp"

namespace course::sim {

// An ArrayUse has the parts of one allocation that are read, or the parts that are written. The
// listener may look at their bytes.
struct ArrayUse {
  const void* allocation;
  bool is_for_host_too;  // This is true for managed and for pinned memory.
  bool is_written;
  std::vector<std::span<const std::byte>> parts;
};

// A MemoryUse describes one kernel, copy or host access. It leaves out the host's ordinary memory,
// so a copy into such memory lists only its source.
struct MemoryUse {
  enum class By : std::uint8_t { kKernel, kCopy, kHost };  // A fill counts as a copy.

  By by;
  std::string name;              // The name is "kernel `add`", "the copy" or "the host".
  std::vector<ArrayUse> arrays;  // For a kernel, only the checked blocks count.
  // This makes a note at the host's line. Finding that line is slow.
  std::function<Note(std::string text)> note;
};

// WatchedWrites tells who wrote to the listener's watched bytes during one launch.
struct WatchedWrites {
  static constexpr std::size_t kMostWriters = 2;  // `latest` has at most this many notes.

  std::uint64_t count = 0;
  // These writes differ in their thread or line. The newest is last.
  std::vector<Note> latest = {};
  std::string block = {};  // This names the block of the newest write, such as "(1,0)".
};

class Listener {
 public:
  virtual ~Listener() = default;

  // The runtime calls this after each launch and copy. It also calls it before the host's first
  // accesses to managed or pinned memory after that.
  virtual void on_memory_use(const MemoryUse& /*use*/) {}

  // The runtime calls this now and then during a launch, with the share of the blocks that have
  // finished, from 0 to 1.
  virtual void on_progress(double /*share*/) {}

  // The runtime calls this after a launch has given its results. It counts instructions of whole
  // warps.
  virtual void on_run(std::uint64_t /*instructions*/, std::uint64_t /*tensor_multiply_adds*/) {}

  // While this returns some bytes of global memory, each launch runs once more to see who writes
  // them.
  virtual std::span<const std::byte> watched_bytes() const { return {}; }
  virtual void on_watched_writes(const WatchedWrites& /*writes*/) {}
};

struct Allocation {
  const void* start;
  std::size_t bytes;
  std::function<Note(std::string text)> note;  // This makes a note at the allocating line.
};

// The result lists what host code or a kernel has allocated and has not freed.
std::vector<Allocation> live_allocations();

}  // namespace course::sim
