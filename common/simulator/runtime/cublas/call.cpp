// This file runs a cuBLAS call as work of a stream. It checks that each matrix lies in device
// memory, computes the result on the CPU, and reports the memory that was used.

#include "common/simulator/runtime/cublas/call.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"

namespace course::sim {
namespace {

// Under --estimate, a product with more multiply-adds than this is not computed.
constexpr double kMostMultiplyAddsInEstimate = 1e9;

class BlasRun {
 public:
  // `alpha` and `beta` have been read already, unless they are on the device.
  BlasRun(const BlasCall& call, bool on_device, double alpha, double beta)
      : call_(call), on_device_(on_device), alpha_(alpha), beta_(beta) {}

  cudaError_t operator()(cudaStream_t stream) {
    if (has_sticky_error()) return known_sticky_error();
    reads_ = {Action::kRead};
    writes_ = {Action::kWrite};
    if (!read_factor(call_.alpha, alpha_) || !read_factor(call_.beta, beta_)) return fault();
    const bool is_number = call_.kind >= BlasCall::kDot, is_for_host = is_number && !on_device_;
    const bool reads_b = call_.kind == BlasCall::kSum ? beta_ != 0 : alpha_ != 0;
    std::vector<std::array<Matrix, 3>> batch;
    for (int i = 0; i < call_.count; ++i) {
      auto& [a, b, c] = batch.emplace_back(std::array<Matrix, 3>{call_.a, call_.b, call_.c});
      if ((alpha_ != 0 && !reach(call_.a, i, "matrix A", reads_, a)) ||
          (reads_b && !reach(call_.b, i, "matrix B", reads_, b)) ||
          (!is_for_host && !reach(call_.c, i, "result", writes_, c)))
        return fault();
    }
    if (!is_left_out()) {
      for (const auto& [a, b, c] : batch) compute(a, b, c);
    }
    reads_.tidy();
    writes_.tidy();
    if (Schedule* schedule = current_schedule())
      schedule->leave_out("cuBLAS's calls have no estimate");
    StreamOrder::instance().submit(stream, {call_.name, call_.code, {reads_, writes_}, true});
    return is_for_host ? cudaStreamSynchronize(stream) : cudaSuccess;
  }

 private:
  static cudaError_t fault() {  // On a GPU, a kernel of cuBLAS would fail, so the error is sticky.
    set_sticky_error(cudaErrorIllegalAddress);
    return cudaSuccess;
  }

  bool can_reach(const void* start, std::size_t bytes, std::string_view role) const {
    return check_transfer(start, bytes, Side::kDevice, role, call_.code, call_.name.c_str());
  }

  bool read_factor(const void* place, double& factor) const {
    if (!on_device_ || !place) return true;
    if (!can_reach(place, bytes_in(call_.scalar_type), "factor")) return false;
    factor = read_number(place, call_.scalar_type);
    return true;
  }

  // This function points `x` at one matrix of the batch, checks that matrix, and adds it to `use`.
  bool reach(const Operand& operand, int number, std::string_view role, Footprint& use,
             Matrix& x) const {
    const std::size_t element = bytes_in(x.type), run = x.run_length() * element;
    if (run == 0 || x.runs() == 0) return true;
    const auto* list = static_cast<const void* const*>(operand.data);
    if (operand.is_list && !can_reach(list, (number + 1) * sizeof *list, "list of matrices"))
      return false;
    x.data =
        operand.is_list ? list[number] : operand.place(0, 0) + number * operand.stride * element;
    if (!can_reach(x.data, (x.runs() - 1) * x.pitch * element + run, role)) return false;
    const auto start = reinterpret_cast<Address>(x.data);
    const Region& region = *GlobalMemory::instance().find(start);
    for (std::ptrdiff_t i = 0; i < x.runs(); ++i) {
      const Range range{start + i * x.pitch * element, run};
      use.add(range);
      if (region.set && use.action == Action::kWrite)
        region.set->fill(range.start - region.start, run);
    }
    return true;
  }

  bool is_left_out() const {
    Recording* recording = Recording::current();
    if (!recording || recording->options.mode != Recording::kEstimate) return false;
    recording->report.is_partial |= call_.kind == BlasCall::kProduct &&
                                    1.0 * call_.count * call_.c.rows * call_.c.cols * call_.a.cols >
                                        kMostMultiplyAddsInEstimate;
    return recording->report.is_partial;
  }

  void compute(const Matrix& a, const Matrix& b, const Matrix& c) const {
    if (call_.kind == BlasCall::kProduct) return multiply_matrices(alpha_, a, b, beta_, c);
    if (call_.kind == BlasCall::kSum) return add_matrices(alpha_, a, beta_, b, c);
    if (call_.kind == BlasCall::kScale) return add_matrices(alpha_, a, 0, b, c);
    double sum = 0;
    for (std::ptrdiff_t i = 0; i < a.cols; ++i)
      sum += call_.kind == BlasCall::kMagnitudes ? std::abs(a(0, i)) : a(0, i) * b(0, i);
    write_number(c.place(0, 0), c.type, call_.kind == BlasCall::kNorm ? std::sqrt(sum) : sum);
  }

  BlasCall call_;
  bool on_device_;
  double alpha_, beta_;
  Footprint reads_{Action::kRead}, writes_{Action::kWrite};
};

}  // namespace

cublasStatus_t submit(const BlasCall& call) {
  const ApiLock lock;
  if (!call.handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (const cublasStatus_t status = check_arguments(call)) return status;
  if (static bool is_first = true; std::exchange(is_first, false)) {
    std::fflush(stdout);
    std::fputs(
        "note: cuBLAS is computed on the CPU here. Its results count, but its times mean "
        "nothing.\n",
        stderr);
  }
  const bool on_device = call.handle->has_scalars_on_device;
  const auto factor = [&](const void* place) {
    return place && !on_device ? read_number(place, call.scalar_type) : 1;
  };
  const cudaError_t error =
      enqueue(call.handle->stream, call.code,
              Task(BlasRun(call, on_device, factor(call.alpha), factor(call.beta))));
  return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

}  // namespace course::sim
