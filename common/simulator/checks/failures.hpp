#pragma once

// What ends a launch, and the smaller accidents that the interpreter itself notices.

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

void report_failure(const Failure& failure, const Phrases& say);

// It keeps no state, so blocks on several cores may share it.
class MishapCheck : public Observer {
 public:
  explicit MishapCheck(const Phrases& phrases) : say_(phrases) {}

  void on_mishap(const WarpAt& who, const Mishap& mishap) override;

 private:
  const Phrases& say_;
};

}  // namespace course::sim
