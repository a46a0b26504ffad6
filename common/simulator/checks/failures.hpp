#pragma once

// This file reports what ends a launch, and the smaller faults that the interpreter itself notices.

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

void report_failure(const Failure& failure, const Phrases& phrases);

// It keeps no state, so blocks on several cores may share it.
class MisuseCheck : public Observer {
 public:
  explicit MisuseCheck(const Phrases& phrases) : phrases_(phrases) {}

  void on_misuse(const WarpAt& who, const Misuse& misuse) override;

 private:
  const Phrases& phrases_;
};

}  // namespace course::sim
