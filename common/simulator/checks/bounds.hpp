#pragma once

#include <map>

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// This finds accesses that miss their array or their row, are misaligned, or come after a free.
// Blocks on several cores may share it for invalid accesses.
class BoundsCheck : public Observer {
 public:
  explicit BoundsCheck(const Phrases& phrases) : phrases_(phrases) {}

  void on_invalid_access(const WarpAt& who, const InvalidAccess& invalid) override;
  void on_row_overrun(const WarpAt& who, const RowOverrun& overrun) override;

 private:
  Finding explain(const ThreadAt& who, const InvalidAccess& invalid) const;
  Finding explain_out_of_bounds(const ThreadAt& who, const Target& what) const;
  Finding explain_wild_pointer(const ThreadAt& who, const WildPointer& pointer) const;

  const Phrases& phrases_;
  std::map<Code, bool> is_indexed_by_rows_;
};

}  // namespace course::sim
