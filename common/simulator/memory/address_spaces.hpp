#pragma once

// An address in global or constant memory is where the simulator really keeps the byte. Shared and
// local memory have windows that no real address lies in, and there each address also says which
// variable it was meant for. So an index that overruns one array is never taken for its neighbour.

#include <deque>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

inline constexpr int kWindowShift = 60;
inline constexpr Address kSharedWindow = Address{1} << kWindowShift;
inline constexpr Address kLocalWindow = Address{2} << kWindowShift;
inline constexpr Address kFunctionWindow = Address{3} << kWindowShift;

constexpr Address window_of(Address address) { return address >> kWindowShift << kWindowShift; }

// A shared address has 32 bits: 12 for the variable's number, 2 of room to miss it by, and 18 for
// the offset that it would have on a GPU. That offset decides its bank.
//
// `mapa` makes an address in any block of the cluster. It takes the top 5 bits for the block's
// rank.
//
// A kernel with wgmma builds descriptors from the bits of its addresses. So those are *bare*: they
// have no variable's number, and gaps between the variables catch an overrun instead.
namespace shared_address {

inline constexpr int kVariableShift = 20;
inline constexpr std::size_t kMostBytes = std::size_t{1} << 18;

constexpr Address make(std::size_t variable, std::size_t offset) {
  return kSharedWindow + ((variable + 1) << kVariableShift) + offset;
}
constexpr std::size_t variable(Address address) {
  return ((address - kSharedWindow + (1 << (kVariableShift - 1))) >> kVariableShift) - 1;
}
constexpr std::size_t offset(Address address) { return address % kMostBytes; }

inline constexpr int kRankShift = 27;
inline constexpr std::size_t kMostVariablesInCluster = (1 << (kRankShift - kVariableShift)) - 2;

constexpr int rank(Address address) {  // It is -1 if it names none.
  return static_cast<int>(static_cast<std::uint32_t>(address) >> kRankShift) - 1;
}
constexpr Address without_rank(Address address) {
  return address - (Address(rank(address) + 1) << kRankShift);
}
constexpr Address with_rank(Address address, unsigned rank) {
  constexpr unsigned kHighest = 30;  // No cluster has that many blocks.
  return without_rank(address) + (Address{(rank < kHighest ? rank : kHighest) + 1} << kRankShift);
}

}  // namespace shared_address

// A local address has 16 bits for the variable's number, 20 for where that starts in the thread's
// stack, and 24 for the byte's own place in the stack, counted from the middle of their range.
namespace local_address {

inline constexpr int kVariableShift = 44, kStartShift = 24;
inline constexpr std::size_t kMostBytes = std::size_t{1} << 20, kMostVariables = 1 << 16;
inline constexpr Address kMiddle = Address{1} << (kStartShift - 1);

// This gives what to add to one variable's address to get another's.
constexpr Address distance(std::size_t variables_later, std::size_t bytes_later) {
  return (variables_later << kVariableShift) + (bytes_later << kStartShift) + bytes_later;
}
constexpr Address make(std::size_t variable, std::size_t start) {
  return kLocalWindow + kMiddle + distance(variable, start);
}
constexpr std::size_t variable(Address address) {
  return (address - kLocalWindow) >> kVariableShift;
}
constexpr std::size_t start(Address address) { return (address >> kStartShift) % kMostBytes; }
constexpr std::ptrdiff_t offset(Address address) {  // It is measured from the variable's start.
  return static_cast<std::ptrdiff_t>(address - make(variable(address), start(address)));
}

}  // namespace local_address

// A kernel's variables in those two spaces, by their numbers.
struct BlockVariables {
  std::deque<Region> shared, local;
  std::size_t stack_bytes = 0;  // Each thread needs this much.
  bool has_bare_addresses = false;
};

}  // namespace course::sim
