#pragma once

// This file lays out the constants that machine code reads as c[bank][offset]. They include the
// kernel's arguments and the sizes of the grid and the block.

#include <deque>
#include <functional>
#include <span>

#include "common/simulator/compiler/listing.hpp"
#include "common/simulator/memory/arrays.hpp"
#include "common/simulator/memory/launch_shape.hpp"

namespace course::sim::sass {

// A KernelLaunch is all that the replay has to know about a launch.
struct KernelLaunch {
  const Gpu& gpu;
  const Listing& listing;
  const CompiledKernel& kernel;
  LaunchShape shape;
  std::vector<std::span<const std::byte>> arguments;
  const Arrays& arrays;
  // This gives null if there is no such variable.
  std::function<const Region*(const std::string& symbol)> variable;
  // This gives the address that the PTX interpreter uses for a function.
  std::function<Address(const std::string& symbol)> function;
};

// A generic address with one of these upper halves is in shared memory, or in local memory.
inline constexpr std::uint32_t kSharedTag = 0x100, kLocalTag = 0x200;

class ConstantBanks {
 public:
  ConstantBanks(const KernelLaunch& launch, std::size_t stack_bytes);

  std::uint64_t read(int bank, std::uint64_t offset) const;

  // This is true if the bytes are the compiler's own, such as a string or the table that sinf
  // reads.
  bool is_compilers_data(Address address, int width) const;

  // Cooperative groups keep a counter at this address, at which the whole grid meets.
  bool is_grid_barrier(Address address) const { return address == grid_workspace_ + 4; }

  std::string system_call_at(Address address) const;  // An example is "vprintf".

 private:
  void add_arguments();
  void add_cluster_shape();
  void add_groups_memory();
  std::uint64_t code_address_of(std::uint32_t pointer) const;
  void lay_out_variables();

  const KernelLaunch& launch_;
  Address grid_workspace_ = 0;
  std::vector<std::string> system_calls_;  // The address of each call is its index here, plus 1.
  std::array<std::vector<std::uint8_t>, 5> banks_;  // The compiler uses banks 0 to 4.
  std::deque<std::vector<std::uint8_t>> compilers_data_;
};

}  // namespace course::sim::sass
