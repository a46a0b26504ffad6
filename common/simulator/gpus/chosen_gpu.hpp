#pragma once

// This file remembers which GPU the user chose with `--gpu`. A program may ask about the device
// before it launches anything, for example to choose a kernel or the size of a workspace. So the
// choice must also hold while there is no Recording.

#include "common/simulator/gpus/gpus.hpp"

namespace course::sim {

// While a ChosenGpu exists, the simulator acts as that GPU, unless a Recording names another GPU.
class ChosenGpu {
 public:
  explicit ChosenGpu(const Gpu& gpu) : before_(chosen_) { chosen_ = &gpu; }
  ~ChosenGpu() { chosen_ = before_; }
  ChosenGpu(const ChosenGpu&) = delete;
  ChosenGpu& operator=(const ChosenGpu&) = delete;

  static const Gpu& current() { return chosen_ ? *chosen_ : gpu_named(); }

 private:
  static inline const Gpu* chosen_ = nullptr;
  const Gpu* before_;
};

}  // namespace course::sim
