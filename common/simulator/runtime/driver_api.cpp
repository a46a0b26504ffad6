// This file defines the few functions of the driver API that a program with tensor maps needs, and
// the ways to look them up by name. driver_api_basics.cpp has a few more, and the rest of the
// driver API is refused.

#include <cuda.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string_view>

#include "common/simulator/runtime/entry.hpp"

namespace course::sim {
namespace {

struct DriverErrorName {
  CUresult error;
  const char* name;
};

#define COURSE_NAMED(error) \
  DriverErrorName { error, #error }
constexpr DriverErrorName kDriverErrorNames[] = {
    COURSE_NAMED(CUDA_SUCCESS),
    COURSE_NAMED(CUDA_ERROR_INVALID_VALUE),
    COURSE_NAMED(CUDA_ERROR_OUT_OF_MEMORY),
    COURSE_NAMED(CUDA_ERROR_NOT_INITIALIZED),
    COURSE_NAMED(CUDA_ERROR_INVALID_DEVICE),
    COURSE_NAMED(CUDA_ERROR_INVALID_CONTEXT),
    COURSE_NAMED(CUDA_ERROR_NOT_FOUND),
    COURSE_NAMED(CUDA_ERROR_ILLEGAL_ADDRESS),
    COURSE_NAMED(CUDA_ERROR_ASSERT),
    COURSE_NAMED(CUDA_ERROR_ILLEGAL_INSTRUCTION),
    COURSE_NAMED(CUDA_ERROR_MISALIGNED_ADDRESS),
    COURSE_NAMED(CUDA_ERROR_LAUNCH_FAILED),
    COURSE_NAMED(CUDA_ERROR_NOT_SUPPORTED),
    COURSE_NAMED(CUDA_ERROR_UNKNOWN),
};
#undef COURSE_NAMED

const char* name_of_driver_error(CUresult error) {
  for (const DriverErrorName& known : kDriverErrorNames) {
    if (known.error == error) return known.name;
  }
  return nullptr;
}

struct DriverFunction {
  std::string_view name;
  int first_version;
  void* address;
};

// The runtime and the driver give the same numbers to the outcomes of a search.
template <class Outcome>
cudaError_t find_driver_function(const char* name, void** address, std::int64_t version,
                                 Outcome* outcome) {
  if (!name || !address || version > CUDART_VERSION) return cudaErrorInvalidValue;
  const auto give = [&](void* found, CUdriverProcAddressQueryResult result) {
    *address = found;
    if (outcome) *outcome = static_cast<Outcome>(result);
    return cudaSuccess;
  };
  const DriverFunction functions[] = {
      {"cuInit", 2000, reinterpret_cast<void*>(cuInit)},
      {"cuDriverGetVersion", 2020, reinterpret_cast<void*>(cuDriverGetVersion)},
      {"cuGetErrorName", 6000, reinterpret_cast<void*>(cuGetErrorName)},
      {"cuGetErrorString", 6000, reinterpret_cast<void*>(cuGetErrorString)},
      {"cuGetProcAddress", 12000, reinterpret_cast<void*>(cuGetProcAddress)},
      {"cuTensorMapEncodeTiled", 12000, reinterpret_cast<void*>(cuTensorMapEncodeTiled)},
      {"cuTensorMapEncodeIm2col", 12000, reinterpret_cast<void*>(cuTensorMapEncodeIm2col)},
      {"cuTensorMapReplaceAddress", 12000, reinterpret_cast<void*>(cuTensorMapReplaceAddress)},
  };
  for (const DriverFunction& function : functions) {
    if (function.name != name) continue;
    return version >= function.first_version
               ? give(function.address, CU_GET_PROC_ADDRESS_SUCCESS)
               : give(nullptr, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
  }
  give(nullptr, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  const bool is_named_as_drivers =
      std::string_view(name).starts_with("cu") && std::isupper(name[2]);
  if (!is_named_as_drivers) return cudaSuccess;
  return refuse_unsupported(fmt::format("the driver's interface (`{}`)", name), host_caller());
}

}  // namespace
}  // namespace course::sim

CUresult cuInit(unsigned flags) { return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

CUresult cuDriverGetVersion(int* version) {
  return version ? static_cast<CUresult>(cudaDriverGetVersion(version)) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  if (name) *name = course::sim::name_of_driver_error(error);
  return name && *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// The runtime has the same numbers and words for these errors.
CUresult cuGetErrorString(CUresult error, const char** text) {
  const CUresult result = cuGetErrorName(error, text);
  if (result == CUDA_SUCCESS) *text = cudaGetErrorString(static_cast<cudaError_t>(error));
  return result;
}

CUresult cuGetProcAddress(const char* name, void** address, int version, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* outcome) {
  const course::sim::ApiLock lock;
  return static_cast<CUresult>(course::sim::find_driver_function(name, address, version, outcome));
}

// Not every toolkit's header declares these two functions. Their flags choose between the two kinds
// of default stream, which none of the functions above uses.
extern "C" cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** address,
                                                        unsigned version,
                                                        unsigned long long /*flags*/,
                                                        cudaDriverEntryPointQueryResult* outcome) {
  const course::sim::ApiLock lock;
  const cudaError_t error = course::sim::find_driver_function(name, address, version, outcome);
  return error ? course::sim::fail(error) : cudaSuccess;
}

extern "C" cudaError_t cudaGetDriverEntryPoint(const char* name, void** address,
                                               unsigned long long flags,
                                               cudaDriverEntryPointQueryResult* outcome) {
  return cudaGetDriverEntryPointByVersion(name, address, CUDART_VERSION, flags, outcome);
}

// The two functions have these names under --default-stream per-thread.
extern "C" [[gnu::alias("cudaGetDriverEntryPointByVersion")]] cudaError_t
cudaGetDriverEntryPointByVersion_ptsz(const char*, void**, unsigned, unsigned long long,
                                      cudaDriverEntryPointQueryResult*);
extern "C" [[gnu::alias("cudaGetDriverEntryPoint")]] cudaError_t cudaGetDriverEntryPoint_ptsz(
    const char*, void**, unsigned long long, cudaDriverEntryPointQueryResult*);
