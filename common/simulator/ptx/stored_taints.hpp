#pragma once

#include <map>
#include <memory>

#include "common/simulator/memory/taint.hpp"

namespace course::sim::ptx {

// These are the taints of values that lie in a block's shared and local memory. A place is where
// the simulator keeps the bytes. Unset values are not here, since memory knows which bytes are set.
class StoredTaints {
 public:
  bool empty() const { return taints_.empty(); }
  void clear() { taints_.clear(); }

  // A null taint cleans the place. Each half of a __half2 may be loaded alone, so has its own
  // entry.
  void set(const std::byte* place, int bytes, const std::shared_ptr<const Taint>& taint) {
    const auto next = taints_.erase(taints_.lower_bound(place), taints_.lower_bound(place + bytes));
    for (int byte = 0; taint && byte < bytes; byte += 2)
      taints_.emplace_hint(next, place + byte, taint);
  }

  std::shared_ptr<const Taint> at(const std::byte* place, int bytes) const {
    const auto found = taints_.lower_bound(place);
    return found != taints_.end() && found->first < place + bytes ? found->second : nullptr;
  }

 private:
  std::map<const std::byte*, std::shared_ptr<const Taint>> taints_;
};

}  // namespace course::sim::ptx
