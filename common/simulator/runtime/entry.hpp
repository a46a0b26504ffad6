#pragma once

// How an entry point of the CUDA runtime starts and ends:
//
//   cudaError_t cudaFreeArray(cudaArray_t array) {
//     const ApiLock lock;
//     if (!is_known(array)) return fail(cudaErrorInvalidValue);
//     ...
//     return known_fault();
//   }
//
// <cuda_runtime_api.h> declares the entry points, and so gives their definitions C linkage.

#include <cuda_runtime_api.h>

#include <mutex>
#include <utility>

#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/host_code.hpp"
#include "common/simulator/runtime/host_hooks.hpp"

namespace course::sim {

// Whether this thread is running the simulator's code, and not the user's. The linker keeps one
// copy of each template, so the simulator may call a copy that has the user's hooks in it.
inline constinit thread_local bool is_in_runtime = false;

// Several host threads may call CUDA, and they take turns. The lock is recursive, because one entry
// point may call another.
class ApiLock {
 public:
  ApiLock() : lock_(mutex_) { catch_up(); }
  explicit ApiLock(std::try_to_lock_t no_wait) : lock_(mutex_, no_wait) { catch_up(); }
  ~ApiLock() { is_in_runtime = was_in_runtime_; }
  ApiLock(const ApiLock&) = delete;
  ApiLock& operator=(const ApiLock&) = delete;

  bool owns_lock() const { return lock_.owns_lock(); }

 private:
  void catch_up() const {
    if (owns_lock() && !was_in_runtime_) check_deferred_host_accesses();
  }

  static inline std::recursive_mutex mutex_;
  bool was_in_runtime_ = std::exchange(is_in_runtime, true);
  std::unique_lock<std::recursive_mutex> lock_;
};

// Ends a call that only gives an answer, through a pointer.
template <class T, class Value>
cudaError_t answer(T* place, const Value& value) {
  if (!place) return fail(cudaErrorInvalidValue);
  *place = value;
  return cudaSuccess;
}

}  // namespace course::sim
