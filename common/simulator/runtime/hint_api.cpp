// Calls that change only a GPU's speed, or what a profiler shows. Here they do nothing more than
// check what a GPU would check, and remember what the program can ask for again.

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/timeline.hpp"

using namespace course::sim;

namespace {

unsigned device_flags = cudaDeviceScheduleAuto;
cudaFuncCache cache_preference = cudaFuncCachePreferNone;

cudaError_t check_managed(const void* pointer, std::size_t bytes) {
  const ApiLock lock;
  const auto start = reinterpret_cast<Address>(pointer);
  const Region* region = GlobalMemory::instance().find(start);
  if (region && region->kind == MemoryKind::kManaged && !region->freed_at &&
      region->contains(start) && bytes <= region->end() - start)
    return known_fault();
  refuse(Fault::kDubious, host_caller(), "a hint for managed memory is given other memory",
         "these bytes do not all come from one cudaMallocManaged, so the call fails",
         "prefetch and advise only managed memory, and count its size in bytes.");
  return fail(cudaErrorInvalidValue);
}

}  // namespace

#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*location*/) {
  return check_managed(pointer, bytes);
}
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes,
                                 cudaMemLocation /*location*/, unsigned /*flags*/,
                                 cudaStream_t /*stream*/) {
  return check_managed(pointer, bytes);
}
#else
cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise /*advice*/,
                          int /*device*/) {
  return check_managed(pointer, bytes);
}
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, int /*device*/,
                                 cudaStream_t /*stream*/) {
  return check_managed(pointer, bytes);
}
#endif
cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* pointer, std::size_t bytes,
                                     unsigned /*flags*/) {
  return check_managed(pointer, bytes);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  const ApiLock lock;
  device_flags = flags;
  return cudaSuccess;
}
cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  const ApiLock lock;
  return answer(flags, device_flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  const ApiLock lock;
  cache_preference = preference;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  const ApiLock lock;
  return answer(preference, cache_preference);
}
cudaError_t cudaFuncSetCacheConfig(const void* /*kernel*/, cudaFuncCache /*preference*/) {
  return cudaSuccess;
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*width*/) { return cudaSuccess; }
cudaError_t cudaFuncSetSharedMemConfig(const void* /*kernel*/, cudaSharedMemConfig /*width*/) {
  return cudaSuccess;
}
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* width) {
  return answer(width, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  if (!value) return fail(cudaErrorInvalidValue);
  Timeline::instance().stream(stream).attributes[attribute] = *value;
  return cudaSuccess;
}
cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  return answer(value, Timeline::instance().stream(stream).attributes[attribute]);
}
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, std::size_t /*bytes*/) { return cudaSuccess; }
cudaError_t cudaDeviceGraphMemTrim(int /*device*/) { return cudaSuccess; }
cudaError_t cudaGraphUpload(cudaGraphExec_t runnable, cudaStream_t /*stream*/) {
  return runnable ? cudaSuccess : fail(cudaErrorInvalidValue);
}

extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }
