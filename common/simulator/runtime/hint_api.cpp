// This file defines the calls that change only a GPU's speed, or what a profiler shows. Here they
// check what a GPU would check, and remember what the program can ask for again. The calls for
// managed memory also change the program's estimate.

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/host_hooks.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"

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
    return known_sticky_error();
  report_mistake(Fault::kDubious, host_caller(), "a hint for managed memory is given other memory",
                 "these bytes do not all come from one cudaMallocManaged, so the call fails",
                 "prefetch and advise only managed memory, and count its size in bytes.");
  return fail(cudaErrorInvalidValue);
}

cudaError_t advise(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
                   Processor side) {
  const ApiLock lock;
  if (const cudaError_t error = check_managed(pointer, bytes)) return error;
  Schedule* schedule = current_schedule();
  if (!schedule || bytes == 0) return cudaSuccess;
  const Range range{reinterpret_cast<Address>(pointer), bytes};
  ManagedPages& pages = schedule->pages_of(*GlobalMemory::instance().find(range.start));
  if (advice == cudaMemAdviseSetReadMostly || advice == cudaMemAdviseUnsetReadMostly) {
    pages.set_hint(range, ManagedPages::kReadMostly, advice == cudaMemAdviseSetReadMostly);
  } else if (advice == cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseUnsetAccessedBy) {
    if (side == Processor::kGpu)
      pages.set_hint(range, ManagedPages::kMappedForGpu, advice == cudaMemAdviseSetAccessedBy);
  } else {
    pages.set_hint(range, ManagedPages::kPrefersHost,
                   advice == cudaMemAdviseSetPreferredLocation && side == Processor::kHost);
  }
  return cudaSuccess;
}

cudaError_t prefetch(const void* pointer, std::size_t bytes, Processor to, cudaStream_t stream) {
  const ApiLock lock;
  if (const cudaError_t error = check_managed(pointer, bytes)) return error;
  const Code code = host_caller();
  if (const cudaError_t error = check_stream(stream, code)) return error;
  if (Schedule* schedule = current_schedule(); schedule && bytes > 0) {
    const Range range{reinterpret_cast<Address>(pointer), bytes};
    schedule->prefetch(call_in(stream, code), *GlobalMemory::instance().find(range.start), range,
                       to);
    forget_allowed_ranges();
  }
  return cudaSuccess;
}

#if CUDART_VERSION >= 13000
Processor processor_at(cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice ? Processor::kGpu : Processor::kHost;
}
#else
Processor processor_at(int device) {
  return device == cudaCpuDeviceId ? Processor::kHost : Processor::kGpu;
}
#endif

}  // namespace

#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return advise(pointer, bytes, advice, processor_at(location));
}
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, cudaMemLocation location,
                                 unsigned /*flags*/, cudaStream_t stream) {
  return prefetch(pointer, bytes, processor_at(location), stream);
}
#else
cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
                          int device) {
  return advise(pointer, bytes, advice, processor_at(device));
}
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, int device,
                                 cudaStream_t stream) {
  return prefetch(pointer, bytes, processor_at(device), stream);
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
  return write_result(flags, device_flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  const ApiLock lock;
  cache_preference = preference;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  const ApiLock lock;
  return write_result(preference, cache_preference);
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
  return write_result(width, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  if (!value) return fail(cudaErrorInvalidValue);
  StreamOrder::instance().stream(stream).attributes[attribute] = *value;
  return cudaSuccess;
}
cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  return write_result(value, StreamOrder::instance().stream(stream).attributes[attribute]);
}
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, std::size_t /*bytes*/) { return cudaSuccess; }
cudaError_t cudaDeviceGraphMemTrim(int /*device*/) { return cudaSuccess; }
cudaError_t cudaGraphUpload(cudaGraphExec_t runnable, cudaStream_t /*stream*/) {
  return runnable ? cudaSuccess : fail(cudaErrorInvalidValue);
}

extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }
