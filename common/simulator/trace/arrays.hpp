#pragma once

// Tells which array an address belongs to, during one launch.

#include <deque>
#include <optional>
#include <sim/launch.hpp>
#include <string>
#include <vector>

#include "common/simulator/memory/shared_memory.hpp"
#include "common/simulator/trace/footprint.hpp"
#include "common/simulator/trace/hazards.hpp"

namespace course::sim {

// A region that the launch has touched.
struct Array {
  // Traces hold addresses of their own, the same in every run: the array's number, then the offset.
  static constexpr int kOffsetBits = 36;

  Array(const Region& region, std::string name, std::uint64_t traced_start)
      : region(region), name(std::move(name)), traced_start(traced_start) {}

  Region region;
  std::string name;
  std::uint64_t traced_start;
  std::optional<Shadow<Cell>> cells;
  std::array<Footprint, 3> used = {{{Action::kRead}, {Action::kWrite}, {Action::kAtomic}}};
  std::size_t bytes_written = 0;
  bool has_type = true;  // Not if its pointer came inside a struct. Then an element is a byte.

  Target target(Address address, int width) const {
    return {region, name, static_cast<std::ptrdiff_t>(address - region.start), width};
  }
};

class Arrays {
 public:
  Arrays(const LaunchSite& site, const KernelCall& call);

  // The array that the address is in or was meant for. Null if there is none.
  Array* find(Address address) {
    const std::size_t window = shared_memory_.window_of(address);
    if (window < shared_.size() && shared_[window]) return shared_[window];
    for (Array* array : global_) {
      if (array->region.contains(address)) return array;
    }
    return is_program(address) ? nullptr : find_new(address);
  }

  // Literals, the kernel's own arguments and the like: fine to read, and not counted.
  bool is_program(Address address) const {
    for (const Range& range : program_) {
      if (range.contains(address)) return true;
    }
    return false;
  }

  // What the launch's arguments tell of an address that is in no array.
  Stray trace_back(Address address) const;

  std::deque<Array>& all() { return arrays_; }
  const std::deque<Array>& all() const { return arrays_; }
  std::size_t static_shared_bytes() const { return static_shared_bytes_; }

 private:
  struct Pointer {
    Address address;
    std::size_t element_bytes;
    std::string name;
  };

  Array* find_new(Address address);
  Array* add(const Region& region, std::string name);
  Array* add_allocation(Region region);
  Array* add_shared(std::size_t window);

  const SharedMemory& shared_memory_ = SharedMemory::instance();
  std::vector<Pointer> pointers_;  // The launch's arguments.
  std::vector<std::string> null_arguments_;
  std::vector<Range> program_;
  std::deque<Array> arrays_;
  std::vector<Array*> shared_;  // By window.
  std::vector<Array*> global_;
  std::size_t static_shared_bytes_ = 0;
};

Range built_in_variables();  // threadIdx and the like.

// "a, f(b, c), d" gives "a", "f(b, c)" and "d".
std::vector<std::string> split_arguments(std::string_view text);

}  // namespace course::sim
