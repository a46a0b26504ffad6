#pragma once

// What a program does while it is recorded, for code outside the simulator that has rules of its
// own, as the grader has.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/simulator/checks/finding.hpp"

namespace course::sim {

// The parts of one allocation that are read, or written. The listener may look at their bytes.
struct ArrayUse {
  const void* allocation;
  bool is_for_host_too;  // Whether it is managed or pinned.
  bool is_written;
  std::vector<std::span<const std::byte>> parts;
};

// The host's ordinary memory is left out, so a copy into it has only the array that it reads.
struct MemoryUse {
  enum class By : std::uint8_t { kKernel, kCopy, kHost };  // A fill counts as a copy.

  By by;
  std::string name;                            // "kernel `add`", "the copy" or "the host"
  std::vector<ArrayUse> arrays;                // For a kernel, those that its traced blocks used.
  std::function<Note(std::string text)> note;  // At the host's line. Finding that line is slow.
};

// What one launch has written to the bytes that a listener watches.
struct WatchedWrites {
  static constexpr std::size_t kMostWriters = 2;

  std::uint64_t count = 0;
  std::vector<Note> latest = {};  // These differ in their thread or line. The last one came last.
  std::string block = {};         // This is the last one's, such as "(1,0)".
};

class Listener {
 public:
  virtual ~Listener() = default;

  // After each launch and copy, and before the host's first accesses to managed or pinned memory
  // since then.
  virtual void on_memory_use(const MemoryUse& /*use*/) {}

  // Now and then during a launch: the share of its blocks that have finished, from 0 to 1.
  virtual void on_progress(double /*share*/) {}

  // After a launch has given its results. The instructions are those of whole warps.
  virtual void on_run(std::uint64_t /*instructions*/, std::uint64_t /*tensor_multiply_adds*/) {}

  // While it names some bytes of global memory, each launch is run once more to see who writes
  // them.
  virtual std::span<const std::byte> watched_bytes() const { return {}; }
  virtual void on_watched_writes(const WatchedWrites& /*writes*/) {}
};

struct Allocation {
  const void* start;
  std::size_t bytes;
  std::function<Note(std::string text)> note;  // At the line that made it.
};

// Those that host code or a kernel has made, and has not freed.
std::vector<Allocation> live_allocations();

}  // namespace course::sim
