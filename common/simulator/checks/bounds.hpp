#pragma once

#include <map>

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// Accesses that miss their array or their row, are misaligned, or come after a free. Blocks on
// several cores may share it for stray accesses.
class BoundsCheck : public Observer {
 public:
  explicit BoundsCheck(const Phrases& phrases) : say_(phrases) {}

  void on_stray_access(const WarpAt& who, const StrayAccess& stray) override;
  void on_row_overrun(const WarpAt& who, const RowOverrun& overrun) override;

 private:
  Finding explain(const Culprit& who, const StrayAccess& stray) const;
  Finding explain_out_of_bounds(const Culprit& who, const Target& what) const;
  Finding explain_stray_pointer(const Culprit& who, const StrayPointer& stray) const;

  const Phrases& say_;
  std::map<Code, bool> is_indexed_by_rows_;
};

}  // namespace course::sim
