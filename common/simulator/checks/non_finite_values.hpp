#pragma once

#include "common/simulator/checks/phrases.hpp"

namespace course::sim {

// This warns of an infinity or a NaN that the kernel made from finite values, once it reaches
// global memory. One that the program wrote itself, as in a mask, is never tainted.
class NonFiniteCheck : public Observer {
 public:
  explicit NonFiniteCheck(const Phrases& phrases) : phrases_(phrases) {}

  void on_non_finite_store(const WarpAt& who, const NonFiniteValue& value) override;

 private:
  const Phrases& phrases_;
};

}  // namespace course::sim
