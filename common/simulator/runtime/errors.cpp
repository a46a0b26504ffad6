#include "common/simulator/runtime/errors.hpp"

#include <atomic>
#include <utility>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/runtime/entry.hpp"

namespace course::sim {
namespace {

constinit thread_local cudaError_t last_error = cudaSuccess;
constinit std::atomic<cudaError_t> kernel_error = cudaSuccess, known_error = cudaSuccess;

}  // namespace

cudaError_t fail(cudaError_t error) { return last_error = error; }

void fail_later(cudaError_t error) { kernel_error = error; }
cudaError_t wait_for_device() { return known_error = kernel_error.load(); }
cudaError_t known_fault() { return known_error; }
bool is_broken() { return kernel_error != cudaSuccess; }
void mend_device() { kernel_error = known_error = last_error = cudaSuccess; }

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

cudaError_t cudaPeekAtLastError() { return known_fault() ? known_fault() : last_error; }
cudaError_t cudaGetLastError() {
  return known_fault() ? known_fault() : std::exchange(last_error, cudaSuccess);
}
