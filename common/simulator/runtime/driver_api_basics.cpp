// This file defines the driver's calls for devices, contexts and memory. A program that links the
// driver for its tensor maps often uses these too. Most do the same as one call of the runtime,
// which has the same numbers for its errors and attributes.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdio>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"

namespace {

CUresult as_result(cudaError_t error) { return static_cast<CUresult>(error); }
void* as_pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

template <class T>
CUresult give_driver_result(T* result, T value) {
  if (!result) return CUDA_ERROR_INVALID_VALUE;
  *result = value;
  return CUDA_SUCCESS;
}

CUresult check_driver_device(CUdevice device) {
  return device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

// There is one context, which the driver's calls share with the runtime's. It is always current.
CUcontext only_context() {
  static char context;
  return reinterpret_cast<CUcontext>(&context);
}

CUresult check_context(CUcontext context) {
  return context == only_context() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

}  // namespace

CUresult cuDeviceGetCount(int* count) { return give_driver_result(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  if (const CUresult error = check_driver_device(ordinal)) return error;
  return give_driver_result(device, ordinal);
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return as_result(cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device));
}
CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  cudaDeviceProp properties{};
  if (!name || room <= 0) return CUDA_ERROR_INVALID_VALUE;
  const cudaError_t error = cudaGetDeviceProperties(&properties, device);
  std::snprintf(name, room, "%s", properties.name);
  return as_result(error);
}
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  cudaDeviceProp properties{};
  if (const cudaError_t error = cudaGetDeviceProperties(&properties, device))
    return as_result(error);
  return give_driver_result(bytes, properties.totalGlobalMem);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (const CUresult error = check_driver_device(device)) return error;
  return give_driver_result(context, only_context());
}
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return check_driver_device(device); }

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* /*parameters*/, unsigned /*flags*/,
                     CUdevice device) {
#else
CUresult cuCtxCreate(CUcontext* context, unsigned /*flags*/, CUdevice device) {
#endif
  return cuDevicePrimaryCtxRetain(context, device);
}
CUresult cuCtxDestroy(CUcontext context) {
  if (const CUresult error = check_context(context)) return error;
  return as_result(cudaDeviceReset());
}
CUresult cuCtxGetCurrent(CUcontext* context) { return give_driver_result(context, only_context()); }
CUresult cuCtxSetCurrent(CUcontext context) {
  return context ? check_context(context) : CUDA_SUCCESS;
}
CUresult cuCtxGetDevice(CUdevice* device) { return give_driver_result(device, 0); }
CUresult cuCtxSynchronize() { return as_result(cudaDeviceSynchronize()); }

CUresult cuMemGetInfo(std::size_t* available, std::size_t* total) {
  return as_result(cudaMemGetInfo(available, total));
}
CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  void* pointer = nullptr;
  if (!address || bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (const cudaError_t error = cudaMalloc(&pointer, bytes)) return as_result(error);
  return give_driver_result(address, reinterpret_cast<CUdeviceptr>(pointer));
}
CUresult cuMemFree(CUdeviceptr address) { return as_result(cudaFree(as_pointer(address))); }
CUresult cuMemGetAddressRange(CUdeviceptr* start, std::size_t* bytes, CUdeviceptr address) {
  const course::sim::ApiLock lock;
  const course::sim::Region* region = course::sim::GlobalMemory::instance().find(address);
  if (!region || region->freed_at || !region->contains(address)) return CUDA_ERROR_NOT_FOUND;
  if (start) *start = region->start;
  if (bytes) *bytes = region->bytes;
  return CUDA_SUCCESS;
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
  return as_result(cudaMemcpy(as_pointer(to), from, bytes, cudaMemcpyHostToDevice));
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
  return as_result(cudaMemcpy(to, as_pointer(from), bytes, cudaMemcpyDeviceToHost));
}
CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  return as_result(cudaMemcpy(as_pointer(to), as_pointer(from), bytes, cudaMemcpyDeviceToDevice));
}
CUresult cuMemsetD8(CUdeviceptr to, unsigned char byte, std::size_t bytes) {
  return as_result(cudaMemset(as_pointer(to), byte, bytes));
}
