// This file finds mistakes in the arguments of a cuBLAS call.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/cublas/call.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/host_checks.hpp"

namespace course::sim {
namespace {

// The result is null for a type that the simulator lacks.
const char* cpp_name_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_64F:
      return "double";
    case CUDA_R_32F:
      return "float";
    case CUDA_R_16F:
      return "__half";
    case CUDA_R_16BF:
      return "__nv_bfloat16";
    case CUDA_R_32I:
      return "int";
    case CUDA_R_8I:
      return "int8_t";
    default:
      return nullptr;
  }
}

cublasStatus_t check_shapes(const BlasCall& call) {
  for (const Operand* x : {&call.a, &call.b, &call.c}) {
    if (std::min<std::ptrdiff_t>({x->rows, x->cols, call.count}) >= 0 &&
        x->pitch >= std::max<std::ptrdiff_t>(1, x->run_length()))
      continue;
    report_mistake(
        Fault::kBadCall, call.code, fmt::format("{} is given an impossible matrix", call.name),
        fmt::format("{} is stored as {} rows by {} columns, with a leading dimension of {}",
                    x == &call.a   ? 'A'
                    : x == &call.b ? 'B'
                                   : 'C',
                    x->run_length(), x->runs(), x->pitch),
        "cuBLAS is column-major, so that is at least the number of rows. The simulator also "
        "needs a vector's step to be positive.");
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  return CUBLAS_STATUS_SUCCESS;
}

// This function follows the table in the section on cublasGemmEx of NVIDIA's manual.
bool can_multiply(cudaDataType arithmetic, cudaDataType inputs, cudaDataType output) {
  const bool is_narrow_float = inputs == CUDA_R_16F || inputs == CUDA_R_16BF;
  if (arithmetic == CUDA_R_32I) return inputs == CUDA_R_8I && output == CUDA_R_32I;
  if (arithmetic != CUDA_R_32F) return inputs == arithmetic && output == arithmetic;
  if (output != CUDA_R_32F) return is_narrow_float && output == inputs;
  return is_narrow_float || inputs == CUDA_R_32F || inputs == CUDA_R_8I;
}

cublasStatus_t check_types(const BlasCall& call) {
  if (!cpp_name_of(call.a.type) || !cpp_name_of(call.b.type) || !cpp_name_of(call.c.type)) {
    refuse_unsupported("`" + call.name + "` on this type of element", call.code);
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  if (call.a.type == call.b.type && can_multiply(call.scalar_type, call.a.type, call.c.type))
    return CUBLAS_STATUS_SUCCESS;
  report_mistake(
      Fault::kBadCall, call.code, call.name + " is given types that cuBLAS does not combine",
      fmt::format("A is {}, B is {}, C is {}, and the arithmetic is in {}",
                  cpp_name_of(call.a.type), cpp_name_of(call.b.type), cpp_name_of(call.c.type),
                  cpp_name_of(call.scalar_type)),
      "A and B must have the same type. CUBLAS_COMPUTE_32F then allows C to be of that type or "
      "float. CUBLAS_COMPUTE_16F needs __half for all three.");
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

bool check_side_of_scalar(const BlasCall& call, const void* scalar, std::string_view name) {
  if (!scalar) return true;
  const Region* region = GlobalMemory::instance().find(reinterpret_cast<Address>(scalar));
  const bool wants_device = call.handle->has_scalars_on_device;
  if (wants_device ? region != nullptr : !region || region->is_for_host_too()) return true;
  return report_mistake(
      Fault::kBadCall, call.code, call.name + " is given a scalar on the wrong side",
      fmt::format("{} points to {} memory, but the handle is in CUBLAS_POINTER_MODE_{}", name,
                  wants_device ? "host" : "device", wants_device ? "DEVICE" : "HOST"),
      wants_device ? "keep the scalars in device memory, or leave the pointer mode as it was."
                   : "pass the address of a host variable, or call cublasSetPointerMode with "
                     "CUBLAS_POINTER_MODE_DEVICE.");
}

// Nothing says what a void* points to. But alpha may make no sense as the type that cuBLAS reads,
// and be an everyday number as another type. Then it most likely has that other type.
void check_type_of_alpha(const BlasCall& call) {
  const double alpha = read_number(call.alpha, call.scalar_type);
  if (1e-20 < std::abs(alpha) && std::abs(alpha) < 1e9) return;
  for (const cudaDataType other : {CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_32I}) {
    const double meant = read_number(call.alpha, other);
    if (!(1.0 / 16 <= std::abs(meant) && std::abs(meant) <= 1024)) continue;
    const bool is_certain = std::abs(read_number(call.beta, call.scalar_type)) < 1e-20;
    report_mistake(
        is_certain ? Fault::kBadCall : Fault::kDubious, call.code,
        call.name + " is given a scalar of the wrong type",
        fmt::format("alpha is read as a {}, which gives {:g}. As a {} it would be {:g}",
                    cpp_name_of(call.scalar_type), alpha, cpp_name_of(other), meant),
        "alpha and beta must have the type of the arithmetic: __half for CUBLAS_COMPUTE_16F, and "
        "float for CUBLAS_COMPUTE_32F.");
    return;
  }
}

}  // namespace

cublasStatus_t check_arguments(const BlasCall& call) {
  if (const cublasStatus_t status = check_shapes(call)) return status;
  if (const cublasStatus_t status = check_types(call)) return status;
  const void* result = call.kind >= BlasCall::kDot ? call.c.data : nullptr;
  if (!check_side_of_scalar(call, call.alpha, "alpha") ||
      !check_side_of_scalar(call, call.beta, "beta") ||
      !check_side_of_scalar(call, result, "the result"))
    return CUBLAS_STATUS_EXECUTION_FAILED;
  if (call.has_untyped_scalars) {
    if (!call.alpha || !call.beta) return CUBLAS_STATUS_INVALID_VALUE;
    if (!call.handle->has_scalars_on_device) check_type_of_alpha(call);
  }
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace course::sim
