// This file defines the calls that allocate, pin and free memory, apart from the stream-ordered
// ones in memory_pools.cpp.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/host_hooks.hpp"
#include "common/simulator/runtime/memory_pools.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"
#include "common/support/host.hpp"
#include "common/support/text.hpp"

using namespace course::sim;

namespace {

// The set has the start of each range of host memory that cudaHostRegister has pinned.
std::set<Address>& registered_memory() {
  static auto& starts = *new std::set<Address>;
  return starts;
}

std::map<Address, unsigned>& pinned_flags() {  // cudaHostGetFlags returns these flags.
  static auto& flags = *new std::map<Address, unsigned>;
  return flags;
}

const Region* live_region_at(const void* pointer) {
  const auto address = reinterpret_cast<Address>(pointer);
  const Region* region = GlobalMemory::instance().find(address);
  const bool is_live = region && !region->freed_at && region->kind != MemoryKind::kStandIn;
  return is_live && region->contains(address) ? region : nullptr;
}

cudaError_t allocate_outside_streams(void** pointer, std::size_t bytes, MemoryKind kind) {
  const ApiLock lock;
  const Code code = host_caller();
  if (pointer) *pointer = nullptr;
  if (const cudaError_t error = check_allocation(code)) return error;
  if (const cudaError_t error = allocate_memory(pointer, bytes, kind, code)) return error;
  if (Schedule* schedule = current_schedule(); schedule && bytes > 0) {
    schedule->allocate(code, {reinterpret_cast<Address>(*pointer), bytes},
                       kind == MemoryKind::kPinned    ? AllocatedBy::kMallocHost
                       : kind == MemoryKind::kManaged ? AllocatedBy::kMallocManaged
                                                      : AllocatedBy::kMalloc);
  }
  return cudaSuccess;
}

cudaError_t wait_and_free(void* pointer, bool as_pinned) {
  const ApiLock lock;
  if (!pointer) return known_sticky_error();
  const Code code = host_caller();
  if (!check_free(pointer, as_pinned, code)) return fail(cudaErrorInvalidValue);
  if (const cudaError_t error = check_allocation(code)) return error;
  StreamOrder::instance().host_waits_for_all();
  free_memory(reinterpret_cast<Address>(pointer), code);
  return wait_for_device();
}

}  // namespace

cudaError_t course::sim::allocate_memory(void** pointer, std::size_t bytes, MemoryKind kind,
                                         Code code) {
  if (known_sticky_error()) return known_sticky_error();
  if (const cudaError_t error = write_result(pointer, nullptr)) return error;
  if (bytes == 0) return cudaSuccess;
  GlobalMemory& memory = GlobalMemory::instance();
  forget_allowed_ranges();
  if (const Region* region = memory.allocate(bytes, kind, code))
    return write_result(pointer, reinterpret_cast<void*>(region->start));
  if (Recording::current()) {
    report_mistake(Fault::kDubious, code, "the simulated device is out of memory",
                   fmt::format("this asks for {}, with {} in use", as_bytes(bytes),
                               as_bytes(memory.capacity() - memory.available())),
                   fmt::format("it has at most {}, since {}. Use a smaller size.",
                               as_bytes(memory.capacity()), describe_host_memory()));
  }
  return fail(cudaErrorMemoryAllocation);
}

void course::sim::free_memory(Address start, Code code) {
  pinned_flags().erase(start);
  if (Schedule* schedule = current_schedule()) schedule->free(code, start);
  if (return_to_pool(start, code)) GlobalMemory::instance().release(start, code);
  forget_allowed_ranges();
}

void course::sim::free_all_memory(Code code) {
  std::vector<Address> starts;
  for (const auto& [start, region] : GlobalMemory::instance().allocations()) {
    if (!region.freed_at && !region.is_variable()) starts.push_back(start);
  }
  for (const Address start : starts) free_memory(start, code);
  for (const Address start : std::exchange(registered_memory(), {}))
    GlobalMemory::instance().withdraw(start);
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return allocate_outside_streams(pointer, bytes, MemoryKind::kDevice);
}
cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width,
                            std::size_t height) {
  constexpr std::size_t kAlignment = 512;  // Each row starts at a multiple of this many bytes.
  if (const cudaError_t error =
          write_result(pitch, (width + kAlignment - 1) / kAlignment * kAlignment))
    return error;
  const ApiLock lock;
  const cudaError_t error = cudaMalloc(pointer, *pitch * height);
  if (!error && *pointer) {
    Region& region = *GlobalMemory::instance().find(reinterpret_cast<Address>(*pointer));
    region.row_bytes = width;
    region.pitch = *pitch;
  }
  return error;
}
cudaError_t cudaMalloc3D(cudaPitchedPtr* box, cudaExtent size) {
  if (const cudaError_t error =
          write_result(box, cudaPitchedPtr{nullptr, 0, size.width, size.height}))
    return error;
  return cudaMallocPitch(&box->ptr, &box->pitch, size.width, size.height * size.depth);
}
cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned flags) {
  if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
    return fail(cudaErrorInvalidValue);
  return allocate_outside_streams(pointer, bytes, MemoryKind::kManaged);
}
cudaError_t cudaFree(void* pointer) { return wait_and_free(pointer, false); }

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}
cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
  const ApiLock lock;
  const cudaError_t error = allocate_outside_streams(pointer, bytes, MemoryKind::kPinned);
  if (!error) pinned_flags()[reinterpret_cast<Address>(*pointer)] = flags;
  return error;
}
cudaError_t cudaFreeHost(void* pointer) { return wait_and_free(pointer, true); }

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned flags) {
  const ApiLock lock;
  const Range range{reinterpret_cast<Address>(pointer), bytes};
  GlobalMemory& memory = GlobalMemory::instance();
  if (!pointer || bytes == 0 || GlobalMemory::in_arena(range.start))
    return fail(cudaErrorInvalidValue);
  const auto next = registered_memory().lower_bound(range.start);
  if (memory.find(range.start) || (next != registered_memory().end() && range.contains(*next)))
    return fail(cudaErrorHostMemoryAlreadyRegistered);
  memory.declare({range, MemoryKind::kPinned, {}, {}, host_caller()});
  registered_memory().insert(range.start);
  if (Schedule* schedule = current_schedule())
    schedule->allocate(host_caller(), range, AllocatedBy::kRegister);
  pinned_flags()[range.start] = flags;
  forget_allowed_ranges();
  return known_sticky_error();
}
cudaError_t cudaHostUnregister(void* pointer) {
  const ApiLock lock;
  const auto start = reinterpret_cast<Address>(pointer);
  if (!registered_memory().erase(start)) return fail(cudaErrorHostMemoryNotRegistered);
  GlobalMemory::instance().withdraw(start);
  const cudaError_t error = cudaDeviceSynchronize();
  if (Schedule* schedule = current_schedule()) schedule->free(host_caller(), start);
  return error;
}

// With unified addressing, a kernel reaches pinned memory at the host's own address.
cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  const ApiLock lock;
  const Region* region = live_region_at(on_host);
  if (region && region->is_for_host_too()) return write_result(on_device, on_host);
  return fail(cudaErrorInvalidValue);
}
cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  const ApiLock lock;
  const Region* region = live_region_at(pointer);
  if (!region || region->kind != MemoryKind::kPinned) return fail(cudaErrorInvalidValue);
  return write_result(flags, pinned_flags()[region->start] | cudaHostAllocMapped);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const ApiLock lock;
  if (free) *free = GlobalMemory::instance().available();
  if (total) *total = GlobalMemory::instance().capacity();
  return known_sticky_error();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const ApiLock lock;
  const Region* region = live_region_at(pointer);
  cudaPointerAttributes found{};
  found.type = !region                                ? cudaMemoryTypeUnregistered
               : region->kind == MemoryKind::kManaged ? cudaMemoryTypeManaged
               : region->kind == MemoryKind::kPinned  ? cudaMemoryTypeHost
                                                      : cudaMemoryTypeDevice;
  found.device = region ? 0 : cudaInvalidDeviceId;
  if (region) found.devicePointer = const_cast<void*>(pointer);
  if (!region || region->is_for_host_too()) found.hostPointer = const_cast<void*>(pointer);
  return write_result(attributes, found);
}
