#include "common/simulator/runtime/errors.hpp"

#include <array>
#include <utility>

namespace course::sim {
namespace {

cudaError_t last_error = cudaSuccess;
cudaError_t kernel_error = cudaSuccess, known_error = cudaSuccess;

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* description;
};

#define COURSE_ERROR(error, value, description) ErrorText{error, #error, description},

const ErrorText& text_of(cudaError_t error) {
  static constexpr std::array kTexts = {COURSE_SIM_ERRORS(COURSE_ERROR)};
  for (const ErrorText& text : kTexts) {
    if (text.error == error) return text;
  }
  return kTexts.back();
}

}  // namespace

cudaError_t fail(cudaError_t error) { return last_error = error; }

void fail_later(cudaError_t error) { kernel_error = error; }
cudaError_t wait_for_device() { return known_error = kernel_error; }
cudaError_t known_fault() { return known_error; }
bool is_broken() { return kernel_error != cudaSuccess; }
void mend_device() { kernel_error = known_error = last_error = cudaSuccess; }

}  // namespace course::sim

using namespace course::sim;

cudaError_t cudaPeekAtLastError() { return known_error ? known_error : last_error; }
cudaError_t cudaGetLastError() {
  return known_error ? known_error : std::exchange(last_error, cudaSuccess);
}
const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
