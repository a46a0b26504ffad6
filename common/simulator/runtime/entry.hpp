#pragma once

// This file has what every entry point of the CUDA runtime needs. An entry point looks like this:
//
//   cudaError_t cudaFreeArray(cudaArray_t array) {
//     const ApiLock lock;
//     if (!is_known(array)) return fail(cudaErrorInvalidValue);
//     ...
//     return known_sticky_error();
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

// This is true while the thread runs the simulator's code, and not the user's. The hooks of
// host_hooks.hpp then do nothing. The simulator can reach those hooks, because the linker keeps
// only one copy of each template, and that may be the user's copy.
inline constinit thread_local bool is_in_runtime = false;

// Several host threads may call CUDA, and an ApiLock makes them take turns. The lock is recursive,
// because one entry point may call another.
class ApiLock {
 public:
  ApiLock() : lock_(mutex_) { check_deferred_accesses(); }
  explicit ApiLock(std::try_to_lock_t no_wait) : lock_(mutex_, no_wait) {
    check_deferred_accesses();
  }
  ~ApiLock() { is_in_runtime = was_in_runtime_; }
  ApiLock(const ApiLock&) = delete;
  ApiLock& operator=(const ApiLock&) = delete;

  bool owns_lock() const { return lock_.owns_lock(); }

 private:
  // Other threads may have used memory while the lock was taken. Their accesses are checked first.
  void check_deferred_accesses() const {
    if (owns_lock() && !was_in_runtime_) check_deferred_host_accesses();
  }

  static inline std::recursive_mutex mutex_;
  bool was_in_runtime_ = std::exchange(is_in_runtime, true);
  std::unique_lock<std::recursive_mutex> lock_;
};

// This function ends a call that only returns a value through a pointer.
template <class T, class Value>
cudaError_t write_result(T* place, const Value& value) {
  if (!place) return fail(cudaErrorInvalidValue);
  *place = value;
  return cudaSuccess;
}

}  // namespace course::sim
