// Allocating and freeing.

#include <fmt/format.h>

#include <cstdlib>
#include <sim/runtime_api.hpp>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/timeline.hpp"
#include "common/support/host.hpp"
#include "common/support/text.hpp"

using namespace course::sim;

struct CUmemPoolHandle_st {
  std::array<int, 4> reuses = {0, 1, 1, 1};  // By attribute.
  std::uint64_t release_threshold = 0;
};

namespace {

CUmemPoolHandle_st default_pool;

cudaError_t allocate(void** pointer, std::size_t bytes, MemoryKind kind, Code code,
                     bool is_async = false) {
  if (known_fault()) return known_fault();
  if (!pointer) return fail(cudaErrorInvalidValue);
  *pointer = nullptr;
  if (const cudaError_t error = is_async ? cudaSuccess : check_allocation(code)) return error;
  if (bytes == 0) return cudaSuccess;
  GlobalMemory& memory = GlobalMemory::instance();
  *pointer = reinterpret_cast<void*>(memory.allocate(bytes, kind, code));
  if (*pointer) return cudaSuccess;
  if (Recording::current()) {
    refuse(Fault::kDubious, code, "the simulated device is out of memory",
           fmt::format("this asks for {}, with {} in use", course::as_bytes(bytes),
                       course::as_bytes(memory.capacity() - memory.available())),
           fmt::format("it has at most {}, since {}. Use a smaller size.",
                       course::as_bytes(memory.capacity()), course::describe_host_memory()));
  }
  return fail(cudaErrorMemoryAllocation);
}

cudaError_t release(void* pointer, bool as_pinned, bool waits, Code code) {
  if (!pointer) return known_fault();
  if (!check_free(pointer, as_pinned, code)) return fail(cudaErrorInvalidValue);
  if (const cudaError_t error = waits ? check_allocation(code) : cudaSuccess) return error;
  GlobalMemory::instance().release(reinterpret_cast<Address>(pointer), code);
  harmless_to_host = {};
  if (!waits) return known_fault();
  Timeline::instance().host_waits_for_all();
  return wait_for_device();
}

}  // namespace

// sim/prelude.hpp sends a traced file's calls of free() here.
extern "C" void course_sim_free(void* pointer) {
  if (!GlobalMemory::in_arena(reinterpret_cast<Address>(pointer))) return std::free(pointer);
  refuse_wrong_free("free is given memory that CUDA allocated", COURSE_CALLER);
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return allocate(pointer, bytes, MemoryKind::kDevice, COURSE_CALLER);
}
cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return allocate(pointer, bytes, MemoryKind::kManaged, COURSE_CALLER);
}
cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return allocate(pointer, bytes, MemoryKind::kPinned, COURSE_CALLER);
}
cudaError_t cudaFree(void* pointer) { return release(pointer, false, true, COURSE_CALLER); }
cudaError_t cudaFreeHost(void* pointer) { return release(pointer, true, true, COURSE_CALLER); }

// What a graph allocates and frees keeps its address from run to run, so it is simply kept.
cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t /*stream*/) {
  return allocate(pointer, bytes, MemoryKind::kDevice, COURSE_CALLER, true);
}
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return is_capturing(stream) ? cudaSuccess : release(pointer, false, false, COURSE_CALLER);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  *pool = &default_pool;
  return cudaSetDevice(device);
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  *pool = new CUmemPoolHandle_st;
  return cudaSuccess;
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  if (pool == &default_pool) return fail(cudaErrorInvalidValue);
  delete pool;
  return cudaSuccess;
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  if (attribute == cudaMemPoolAttrReleaseThreshold) {
    pool->release_threshold = *static_cast<std::uint64_t*>(value);
  } else {
    pool->reuses.at(attribute) = *static_cast<int*>(value);
  }
  return cudaSuccess;
}
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  if (attribute == cudaMemPoolAttrReleaseThreshold) {
    *static_cast<std::uint64_t*>(value) = pool->release_threshold;
  } else {
    *static_cast<int*>(value) = pool->reuses.at(attribute);
  }
  return cudaSuccess;
}

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
  const Range range{reinterpret_cast<Address>(pointer), bytes};
  GlobalMemory& memory = GlobalMemory::instance();
  if (!pointer || bytes == 0 || GlobalMemory::in_arena(range.start))
    return fail(cudaErrorInvalidValue);
  if (memory.find(range.start) || memory.find(range.end() - 1))
    return fail(cudaErrorHostMemoryAlreadyRegistered);
  memory.declare({range, MemoryKind::kPinned, {}, nullptr, COURSE_CALLER});
  return known_fault();
}

cudaError_t cudaHostUnregister(void* pointer) {
  const auto start = reinterpret_cast<Address>(pointer);
  const Region* region = GlobalMemory::instance().find(start);
  if (!region || region->start != start || region->name || GlobalMemory::in_arena(start))
    return fail(cudaErrorHostMemoryNotRegistered);
  GlobalMemory::instance().withdraw(start);
  return cudaDeviceSynchronize();
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = GlobalMemory::instance().available();
  *total = GlobalMemory::instance().capacity();
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const auto address = reinterpret_cast<Address>(pointer);
  const Region* region = GlobalMemory::instance().find(address);
  void* const same = const_cast<void*>(pointer);
  if (!region || region->freed_at || !region->contains(address)) {
    *attributes = {cudaMemoryTypeUnregistered, -2, nullptr, same};
  } else if (region->is_for_host_too()) {
    *attributes = {
        region->kind == MemoryKind::kManaged ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, same,
        same};
  } else {
    *attributes = {cudaMemoryTypeDevice, 0, same, nullptr};
  }
  return cudaSuccess;
}
