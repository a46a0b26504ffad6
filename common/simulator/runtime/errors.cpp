// This file stores the last error of each host thread, and the device's sticky error.

#include "common/simulator/runtime/errors.hpp"

#include <atomic>
#include <utility>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/runtime/entry.hpp"

namespace course::sim {
namespace {

constinit thread_local cudaError_t last_error = cudaSuccess;
// The first is the sticky error. The second takes its value when the host waits for the device.
constinit std::atomic<cudaError_t> kernel_error = cudaSuccess, known_error = cudaSuccess;

}  // namespace

cudaError_t fail(cudaError_t error) { return last_error = error; }

void set_sticky_error(cudaError_t error) { kernel_error = error; }
cudaError_t wait_for_device() { return known_error = kernel_error.load(); }
cudaError_t known_sticky_error() { return known_error; }
bool has_sticky_error() { return kernel_error != cudaSuccess; }
void clear_sticky_error() { kernel_error = known_error = last_error = cudaSuccess; }

cudaError_t refuse_unsupported(const std::string& feature, Code code) {
  flag({Fault::kUnsupported, code}, [&] {
    return Finding{Fault::kUnsupported,
                   "the simulator cannot run " + feature,
                   {note_at(code, "the call fails here, though it may work on a GPU")},
                   "run this program on a GPU."};
  });
  return fail(cudaErrorNotSupported);
}

}  // namespace course::sim

using namespace course::sim;

// A sticky error that the host knows of hides any ordinary error, and is never cleared here.
cudaError_t cudaPeekAtLastError() {
  return known_sticky_error() ? known_sticky_error() : last_error;
}
cudaError_t cudaGetLastError() {
  return known_sticky_error() ? known_sticky_error() : std::exchange(last_error, cudaSuccess);
}
