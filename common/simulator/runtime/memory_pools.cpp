// This file defines the stream-ordered allocator, cudaMallocAsync. A pool holds no memory here. It
// only keeps its settings, and counts the bytes in use.

#include "common/simulator/runtime/memory_pools.hpp"

#include <algorithm>
#include <map>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"

using namespace course::sim;

struct CUmemPoolHandle_st {
  MemoryKind kind = MemoryKind::kDevice;
  std::map<cudaMemPoolAttr, std::uint64_t> attributes = {
      {cudaMemPoolReuseFollowEventDependencies, 1},
      {cudaMemPoolReuseAllowOpportunistic, 1},
      {cudaMemPoolReuseAllowInternalDependencies, 1}};

  void change_use(std::int64_t bytes) {
    const std::uint64_t used = attributes[cudaMemPoolAttrUsedMemCurrent] += bytes;
    attributes[cudaMemPoolAttrReservedMemCurrent] = used;
    for (const cudaMemPoolAttr peak : {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh})
      attributes[peak] = std::max(attributes[peak], used);
  }
};

namespace {

struct Pools {
  CUmemPoolHandle_st standard;
  cudaMemPool_t current = &standard;
  std::map<Address, cudaMemPool_t> owners;
  std::set<Address> of_graphs;
};

Pools& pools() {
  // The pools are never destroyed, because static objects may still free memory.
  static auto& all = *new Pools;
  return all;
}

bool is_int_attribute(cudaMemPoolAttr attribute) {
  return attribute < cudaMemPoolAttrReleaseThreshold;
}

// A graph's allocation has the same address in every run, so a free only marks it as freed. It
// becomes ordinary memory when the last copy of the graph is destroyed.
class GraphAllocation {
 public:
  explicit GraphAllocation(void* pointer)
      : region_(*GlobalMemory::instance().find(reinterpret_cast<Address>(pointer))) {
    pools().of_graphs.insert(region_.start);
  }
  ~GraphAllocation() {
    const ApiLock lock;
    pools().of_graphs.erase(region_.start);
    if (const Code freed_at = std::exchange(region_.freed_at, 0))
      free_memory(region_.start, freed_at);
  }
  GraphAllocation(const GraphAllocation&) = delete;
  GraphAllocation& operator=(const GraphAllocation&) = delete;

  void allocate_again() { region_.freed_at = 0; }

 private:
  Region& region_;
};

cudaError_t free_in_stream(void* pointer, cudaStream_t stream, Code code) {
  const Region* region = GlobalMemory::instance().find(reinterpret_cast<Address>(pointer));
  const bool is_from_pinned_pool =
      region && pools().owners.contains(region->start) && region->is_for_host_too();
  if (!check_free(pointer, is_from_pinned_pool, code)) return fail(cudaErrorInvalidValue);
  // The memory may be handed out again at once, so no other stream may still be using it.
  StreamOrder::instance().check_order(stream,
                                      {"cudaFreeAsync", code, {{Action::kWrite, {*region}}}});
  free_memory(region->start, code);
  return known_sticky_error();
}

}  // namespace

bool course::sim::return_to_pool(Address start, Code code) {
  Region& region = *GlobalMemory::instance().find(start);
  if (const auto owner = pools().owners.extract(start))
    owner.mapped()->change_use(-static_cast<std::int64_t>(region.bytes));
  if (!pools().of_graphs.contains(start)) return true;
  region.freed_at = code;
  return false;
}

NodeWork course::sim::mem_alloc_node(void** pointer, std::size_t bytes, Code code) {
  if (const cudaError_t error = allocate_memory(pointer, bytes, MemoryKind::kDevice, code))
    return {cudaGraphNodeTypeMemAlloc, {}, error};
  if (bytes == 0) return empty_node(cudaGraphNodeTypeMemAlloc);
  return {cudaGraphNodeTypeMemAlloc,
          [memory = std::make_shared<GraphAllocation>(*pointer)](cudaStream_t) {
            memory->allocate_again();
            return cudaSuccess;
          }};
}

NodeWork course::sim::mem_free_node(void* pointer, Code code) {
  return {cudaGraphNodeTypeMemFree,
          [=](cudaStream_t stream) { return free_in_stream(pointer, stream, code); }};
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t stream) {
  const ApiLock lock;
  return cudaMallocFromPoolAsync(pointer, bytes, pools().current, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  const ApiLock lock;
  const Code code = host_caller();
  if (!pool) return fail(cudaErrorInvalidValue);
  if (is_capturing(stream)) return enqueue(stream, code, mem_alloc_node(pointer, bytes, code));
  if (const cudaError_t error = check_stream(stream, code)) return error;
  if (const cudaError_t error = allocate_memory(pointer, bytes, pool->kind, code)) return error;
  if (bytes > 0) pools().owners[reinterpret_cast<Address>(*pointer)] = pool;
  pool->change_use(static_cast<std::int64_t>(bytes));
  if (Schedule* schedule = current_schedule(); schedule && bytes > 0)
    schedule->allocate(code, {reinterpret_cast<Address>(*pointer), bytes}, AllocatedBy::kPool);
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  const ApiLock lock;
  if (!pointer) return known_sticky_error();
  const Code code = host_caller();
  return enqueue(stream, code, mem_free_node(pointer, code));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  const ApiLock lock;
  if (const cudaError_t error = check_device(device)) return error;
  return write_result(pool, &pools().standard);
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  const ApiLock lock;
  if (const cudaError_t error = check_device(device)) return error;
  return write_result(pool, pools().current);
}
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  const ApiLock lock;
  if (!pool) return fail(cudaErrorInvalidValue);
  pools().current = pool;
  return check_device(device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (!pool || !properties) return fail(cudaErrorInvalidValue);
  const bool is_on_device = properties->location.type == cudaMemLocationTypeDevice;
  *pool = new CUmemPoolHandle_st{is_on_device ? MemoryKind::kDevice : MemoryKind::kPinned};
  return cudaSuccess;
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  const ApiLock lock;
  if (!pool || pool == &pools().standard) return fail(cudaErrorInvalidValue);
  if (pools().current == pool) pools().current = &pools().standard;
  std::erase_if(pools().owners, [&](const auto& owner) { return owner.second == pool; });
  delete pool;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  const ApiLock lock;
  if (!pool || !value || attribute == cudaMemPoolAttrUsedMemCurrent ||
      attribute == cudaMemPoolAttrReservedMemCurrent)
    return fail(cudaErrorInvalidValue);
  pool->attributes[attribute] =
      is_int_attribute(attribute) ? *static_cast<int*>(value) : *static_cast<std::uint64_t*>(value);
  return cudaSuccess;
}
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  const ApiLock lock;
  if (!pool || attribute > cudaMemPoolAttrUsedMemHigh) return fail(cudaErrorInvalidValue);
  const std::uint64_t setting = pool->attributes[attribute];
  return is_int_attribute(attribute)
             ? write_result(static_cast<int*>(value), static_cast<int>(setting))
             : write_result(static_cast<std::uint64_t*>(value), setting);
}
