#pragma once

// The calls of the runtime that the simulator can spell in terms of those in runtime_api.hpp.

#include <stddef.h>

#include <cstddef>
#include <type_traits>

#include "keywords.hpp"
#include "runtime_api.hpp"

// After that one.
#include "api/cuda12.hpp"

template <class T>
COURSE_SIM_INLINE cudaError_t cudaMalloc(T** pointer, std::size_t bytes) {
  return cudaMalloc((void**)pointer, bytes);  // A C cast, since T may be const.
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMallocAsync(T** pointer, std::size_t bytes, cudaStream_t stream) {
  return cudaMallocAsync((void**)pointer, bytes, stream);
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMallocAsync(T** pointer, std::size_t bytes,
                                              cudaMemPool_t /*pool*/, cudaStream_t stream) {
  return cudaMallocAsync(pointer, bytes, stream);
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMallocFromPoolAsync(T** pointer, std::size_t bytes,
                                                      cudaMemPool_t /*pool*/, cudaStream_t stream) {
  return cudaMallocAsync(pointer, bytes, stream);
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMallocPitch(T** pointer, std::size_t* pitch, std::size_t width,
                                              std::size_t rows) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(pointer, *pitch * rows);
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMallocManaged(T** pointer, std::size_t bytes,
                                                unsigned flags = 1) {
  return cudaMallocManaged((void**)pointer, bytes, flags);
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaHostAlloc(T** pointer, std::size_t bytes, unsigned flags) {
  return cudaHostAlloc((void**)pointer, bytes, flags);
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMallocHost(T** pointer, std::size_t bytes, unsigned flags = 0) {
  return cudaHostAlloc(pointer, bytes, flags);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned /*flags*/) {
  *device = static_cast<T*>(host);
  return cudaSuccess;
}

inline cudaPos make_cudaPos(std::size_t x, std::size_t y, std::size_t z) { return {x, y, z}; }
inline cudaExtent make_cudaExtent(std::size_t width, std::size_t height, std::size_t depth) {
  return {width, height, depth};
}
inline cudaPitchedPtr make_cudaPitchedPtr(void* pointer, std::size_t pitch, std::size_t width,
                                          std::size_t height) {
  return {pointer, pitch, width, height};
}
COURSE_SIM_INLINE cudaError_t cudaMalloc3D(cudaPitchedPtr* box, cudaExtent size) {
  *box = {nullptr, 0, size.width, size.height};
  return cudaMallocPitch(&box->ptr, &box->pitch, size.width, size.height * size.depth);
}

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute attribute,
                                 int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}
template <class... Parameters>
COURSE_SIM_HINT(cudaFuncSetCacheConfig(void (*)(Parameters...), cudaFuncCache))

// Registers are not modelled, so only threads and dynamic shared memory limit occupancy.
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/,
                                                          int threads, std::size_t shared_bytes) {
  const cudaDeviceProp device;
  const auto by_shared = static_cast<int>(device.sharedMemPerMultiprocessor / (shared_bytes + 1));
  const int by_threads = device.maxThreadsPerMultiProcessor / (threads < 64 ? 64 : threads);
  *blocks = by_shared < by_threads ? by_shared : by_threads;
  return cudaSuccess;
}
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel kernel,
                                               std::size_t shared_bytes = 0, int limit = 0) {
  const cudaDeviceProp device;
  *threads = limit > 0 && limit < device.maxThreadsPerBlock ? limit : device.maxThreadsPerBlock;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, *threads, shared_bytes);
  *blocks *= device.multiProcessorCount;
  return cudaSuccess;
}

namespace course::sim {

// Warns of a value that will not come out as it looks. It gives the byte that CUDA would take.
int byte_to_set(double value, bool is_real, std::size_t element_bytes);

template <class T, class Value>
COURSE_SIM_INLINE int byte_to_set(Value value) {
  if constexpr (std::is_arithmetic_v<T>)
    return byte_to_set(value, std::is_floating_point_v<Value>, sizeof(T));
  return byte_to_set(value, std::is_floating_point_v<Value>, 1);
}

// Says that the host has asked for a __device__ variable in the proper way. Null if it is none.
char* address_of_symbol(const volatile void* symbol, bool to_keep = false);

}  // namespace course::sim

template <class T, class Value, class = std::enable_if_t<std::is_arithmetic_v<Value>>>
COURSE_SIM_INLINE cudaError_t cudaMemset(T* pointer, Value value, std::size_t bytes) {
  return cudaMemset(static_cast<void*>(pointer), course::sim::byte_to_set<T>(value), bytes);
}
template <class T, class Value, class = std::enable_if_t<std::is_arithmetic_v<Value>>>
COURSE_SIM_INLINE cudaError_t cudaMemsetAsync(T* pointer, Value value, std::size_t bytes,
                                              cudaStream_t stream = nullptr) {
  return cudaMemsetAsync(static_cast<void*>(pointer), course::sim::byte_to_set<T>(value), bytes,
                         stream);
}

template <class T>
COURSE_SIM_INLINE cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
  *address = course::sim::address_of_symbol(&symbol, true);
  return *address ? cudaSuccess : cudaErrorInvalidSymbol;
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from,
                                                 std::size_t bytes, std::size_t offset = 0,
                                                 cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  char* const to = course::sim::address_of_symbol(&symbol);
  return to ? cudaMemcpy(to + offset, from, bytes, kind) : cudaErrorInvalidSymbol;
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, std::size_t bytes,
                                                   std::size_t offset = 0,
                                                   cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  const char* const from = course::sim::address_of_symbol(&symbol);
  return from ? cudaMemcpy(to, from + offset, bytes, kind) : cudaErrorInvalidSymbol;
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from,
                                                      std::size_t bytes, std::size_t offset = 0,
                                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                      cudaStream_t stream = nullptr) {
  char* const to = course::sim::address_of_symbol(&symbol);
  return to ? cudaMemcpyAsync(to + offset, from, bytes, kind, stream) : cudaErrorInvalidSymbol;
}
template <class T>
COURSE_SIM_INLINE cudaError_t cudaMemcpyFromSymbolAsync(
    void* to, const T& symbol, std::size_t bytes, std::size_t offset = 0,
    cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = nullptr) {
  const char* const from = course::sim::address_of_symbol(&symbol);
  return from ? cudaMemcpyAsync(to, from + offset, bytes, kind, stream) : cudaErrorInvalidSymbol;
}
template <class T>
cudaError_t cudaGetSymbolSize(std::size_t* bytes, const T& symbol) {
  *bytes = sizeof symbol;
  return cudaSuccess;
}
