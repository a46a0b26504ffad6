#pragma once

#include <deque>
#include <sim/launch.hpp>
#include <string>
#include <vector>

#include "common/simulator/runtime/graph.hpp"

namespace course::sim {

// A KernelCall that outlives its launch. As in CUDA, the arguments are copied bit for bit.
class KeptCall : public KernelCall {
 public:
  explicit KeptCall(const KernelCall& call);
  KeptCall(const KeptCall&) = delete;
  KeptCall& operator=(const KeptCall&) = delete;

  void* own_closure() { return copies_.front().data(); }

 private:
  struct alignas(128) Chunk {};
  const void* copy(const void* bytes, std::size_t count);

  std::deque<std::vector<Chunk>> copies_;
  std::vector<Argument> arguments_;
};

// The launch of a kernel that is given as a `void*`. It is empty, after a finding, if the kernel is
// not known.
Task untyped_launch(const cudaKernelNodeParams& launch, Code code);

}  // namespace course::sim
