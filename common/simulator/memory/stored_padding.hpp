#pragma once

// A kernel may store the sums of a tile's padding in a workspace, from which another block or the
// next kernel loads them and then drops them. So an unset value from a tile is followed through
// global memory too. It counts as a result if no kernel has loaded it when the host waits.

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "common/simulator/memory/taint.hpp"

namespace course::sim {

class StoredPadding {
 public:
  static StoredPadding& instance() {
    static auto& padding = *new StoredPadding;  // Static objects may still use CUDA.
    return padding;
  }

  // Only the phase that looks for bugs follows such values. In any other this gives null.
  static StoredPadding* followed() { return followed_; }
  static bool is_in_use() { return followed_ && !followed_->values_.empty(); }
  void start_following() { followed_ = this; }
  void stop_following(bool was_traced_whole, bool blocks_exchange_data);
  void end_launch();

  // The phase that runs every block shows which arrays the blocks that were not traced may use.
  void start_noting_arrays();
  void note_use_of(const Range& array);  // Several cores may call this at once.

  void store(const Range& range, const UnsetOrigin& origin);
  void overwrite(const Range& range);
  UnsetOrigin load(const Range& range);  // It gives null if those bytes hold no such value.

  // This forgets all values, and gives the code that first read each one that is a result.
  std::set<Code> take_results();

 private:
  struct Value {
    std::size_t bytes;
    UnsetOrigin origin;
    bool is_loaded = false, is_from_earlier_launch = false;
  };
  using Values = std::map<Address, Value>;

  Values::iterator first_in(const Range& range);

  static inline constinit StoredPadding* followed_ = nullptr;
  Values values_;
  bool was_traced_whole_ = false;
  // This has the end of each array by its start. It has no value unless arrays are being noted.
  std::optional<std::map<Address, Address>> arrays_used_;
  std::mutex mutex_;
};

}  // namespace course::sim
