#pragma once

// An allocation has no name or type of its own. During a launch it borrows those of the argument
// that points to it.

#include <optional>
#include <string>
#include <vector>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

struct PointerArgument {
  Address address;
  std::string name;            // This is what the launch calls it.
  std::string parameter_name;  // This is what the kernel calls it.
  Layout layout;
  std::size_t offset = 0;  // This is its place among the kernel's parameters.
  bool is_restrict = false;
};

// This is what a launch's arguments tell of an address that is in no array.
struct WildPointer {
  Address address;
  std::vector<std::string> null_arguments;
  std::string argument = {};  // It most likely came from this one, if from any.
  // This is the index into that argument, if an int overflowed.
  std::optional<std::int64_t> wrapped_index = {};
};

class Arrays {
 public:
  explicit Arrays(std::vector<PointerArgument> pointers) : pointers_(std::move(pointers)) {}

  const std::vector<PointerArgument>& pointers() const { return pointers_; }
  // This gives a copy that has a name and, if known, a layout.
  Region named(const Region& region) const;
  const Layout& layout_of(const Region& region) const;
  const PointerArgument* argument_for(const Region& region) const;  // It is null if there is none.
  WildPointer trace_back(Address address) const;

 private:
  std::vector<PointerArgument> pointers_;
};

}  // namespace course::sim
