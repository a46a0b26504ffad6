#pragma once

// This file follows unset values through the instructions for tensor cores. An unset entry of A
// spoils one row of the product, and one of B spoils one column. That does no harm if those are
// padding, which is never stored.

#include "common/simulator/ptx/instructions/fragment.hpp"

namespace course::sim::ptx {

// This says which of some entries, lines or bytes are unset. It takes no memory while none is.
class UnsetPlaces {
 public:
  bool empty() const { return origins_.empty(); }

  void add(std::size_t place, const UnsetOrigin& origin) {
    if (place >= origins_.size()) origins_.resize(place + 1);
    if (!origins_[place]) origins_[place] = origin;
  }

  UnsetOrigin at(std::size_t place) const {
    return place < origins_.size() ? origins_[place] : nullptr;
  }

 private:
  std::vector<UnsetOrigin> origins_;
};

// These are the unset inputs of D = A * B + C.
struct UnsetFactors {
  UnsetPlaces rows_of_a, columns_of_b, entries_of_c;

  bool empty() const { return rows_of_a.empty() && columns_of_b.empty() && entries_of_c.empty(); }
  UnsetOrigin in_result(int index, int row, int column) const;
};

// This calls visit(index, origin) for each entry of the fragment that is in an unset register.
void for_each_unset_entry(const Warp& warp, const FragmentLayout& layout, const Operand* registers,
                          const std::function<void(int, const UnsetOrigin&)>& visit);

// This gives the registers their taints. A register is unset if origin_at(index) gives an origin
// for any of its entries.
void taint_fragment(Warp& warp, const FragmentLayout& layout, std::span<const Operand> registers,
                    const std::function<UnsetOrigin(int)>& origin_at);

void clear_taints(Warp& warp, std::span<const Operand> registers);

// This is like Warp::locate(), for an instruction that moves a matrix between memory and registers.
// Each lane's bytes have a place within that matrix. A load adds the unset ones to `unset`, and a
// store takes them from there.
Lanes<std::byte*> locate_matrix(Warp& warp, const AccessKind& kind, const Lanes<Address>& addresses,
                                Mask lanes, const Lanes<int>& places, UnsetPlaces& unset);

}  // namespace course::sim::ptx
