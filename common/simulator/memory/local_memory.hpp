#pragma once

#include <vector>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// Where one thread's watched variables live: apart from its stack and from one another, so that an
// overrun harms nothing and tells which array it was meant for.
class LocalMemory {
 public:
  struct Variable : Range {
    const char* name;
    const Layout* layout;
    Address on_stack;
    Code declared_at;
    std::uint32_t born;  // The time of its declaration.
    bool is_set;         // From the start. If not, a flag for each byte follows its red zone.

    void note_write(std::size_t offset, int width) const;
    bool is_unset(std::size_t offset, int width) const;
    bool is_partly_written() const;
  };

  static bool in_arena(Address address) { return arena_.contains(address); }

  void start(unsigned thread);
  // Gives its new address, or the old one if there is no room.
  Address declare(const char* name, Address on_stack, const Layout& layout, bool is_set, Code code,
                  std::uint32_t now);

  // The variable that the address is in or near. Null for another thread's.
  const Variable* find(Address address) const {
    for (const Variable& variable : variables_) {
      if (address + kRedZone - variable.start < variable.bytes + 2 * kRedZone) return &variable;
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t kRedZone = 512, kMostVariables = 64;

  static inline constinit Range arena_;
  std::vector<Variable> variables_;
  Range free_;
};

}  // namespace course::sim
