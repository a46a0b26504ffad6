#pragma once

// These functions turn the error codes of CUDA's runtime into C++ exceptions.

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace course {

// kSimulated is true in the build whose kernels run on the simulator, and false in the gpu build.
#ifdef COURSE_SIMULATED
inline constexpr bool kSimulated = true;
#else
inline constexpr bool kSimulated = false;
#endif

class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t error, const std::string& doing)
      : std::runtime_error(doing + " failed: " + cudaGetErrorString(error)), code(error) {}

  cudaError_t code;
};

// check(cudaMemcpy(...), "copying A") throws unless the call succeeded.
inline void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // The exception carries the error now; a later check must not find it again.
  throw CudaError(result, doing);
}

// A kernel launch returns no error code, so this function asks for one. It finds a launch that
// could not start. If a kernel fails while it runs, the next call that waits for the device reports
// that.
inline void check_launch(const char* doing) { check(cudaGetLastError(), doing); }

}  // namespace course
