#include "common/simulator/runtime/device_services.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/simulator/memory/address_spaces.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/clusters.hpp"
#include "common/simulator/runtime/copies.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/limits.hpp"
#include "common/simulator/runtime/progress.hpp"

namespace course::sim {
namespace {

constinit std::size_t heap_in_use = 0;

std::size_t heap_size() { return std::max(heap_in_use, device_limit(cudaLimitMallocHeapSize)); }

// Each text is copied once, and then lasts as a device variable does.
Address in_device_memory(const char* text) {
  static auto& copies = *new std::map<const char*, Address>;
  Address& copy = copies[text];
  if (copy) return copy;
  const std::size_t bytes = std::strlen(text) + 1;
  Region* region = GlobalMemory::instance().allocate(bytes, MemoryKind::kConstant, 0);
  if (!region) throw std::bad_alloc();
  region->name = "(an error's text)";
  region->set = nullptr;
  std::memcpy(reinterpret_cast<void*>(region->start), text, bytes);
  return copy = region->start;
}

}  // namespace

void empty_heap() { heap_in_use = 0; }

DeviceServices::DeviceServices(const Kernel& parent) : parent_(parent) {
  heap_room = heap_size() - heap_in_use;
}

void DeviceServices::keep_heap() const {
  heap_in_use = heap_size() - std::min(heap_room, heap_size());
}

// Each phase of a launch finds the heap full, and one warning is enough for them all.
void DeviceServices::report_full_heap(std::size_t bytes, Code code) const {
  static std::uint64_t warned_launch = 0;
  if (std::exchange(warned_launch, LaunchProgress::launches) == LaunchProgress::launches) return;
  report_mistake(
      Fault::kDubious, code, "the kernels' heap is full",
      fmt::format("this asks for {} bytes and gets a null pointer, because {} of {} are left",
                  bytes, heap_room, heap_size()),
      "free what is no longer needed, or call cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes) "
      "before the first launch.");
}

std::optional<std::size_t> DeviceServices::parameter_bytes(Address kernel) const {
  const Kernel* child = find_kernel(parent_.module(), kernel);
  return child ? std::optional(child->parameter_bytes()) : std::nullopt;
}

bool DeviceServices::is_legal(const ptx::ChildLaunch& child) const {
  return !check_limits(launch_of(parent_, child), current_gpu());
}

Address DeviceServices::error_name(cudaError_t error) const {
  return in_device_memory(cudaGetErrorName(error));
}
Address DeviceServices::error_string(cudaError_t error) const {
  return in_device_memory(cudaGetErrorString(error));
}

Launch launch_of(const Kernel& parent, const ptx::ChildLaunch& child) {
  Kernel* const kernel = find_kernel(parent.module(), child.kernel);
  return {kernel, with_kernels_cluster(child.shape, *kernel), child.parameters, child.code};
}

FamilyMember run_transfer(const ptx::DeviceTransfer& transfer, cudaStream_t stream, Code code) {
  const auto [to, bytes, from, byte] = transfer;
  void* const destination = reinterpret_cast<void*>(to);
  const cudaError_t error =
      byte ? fill_memory({destination, bytes, *byte, 1, bytes, 1}, stream, code)
           : copy_memory(box_of_bytes(destination, reinterpret_cast<const void*>(from), bytes,
                                      cudaMemcpyDeviceToDevice),
                         stream, code);
  if (error || bytes == 0) return {};
  FamilyMember member{byte ? "the fill" : "the copy", code, {{Action::kWrite, {{to, bytes}}}}};
  if (!byte) member.footprints.push_back({Action::kRead, {{from, bytes}}});
  return member;
}

bool check_child_arguments(const Launch& child) {
  for (const PointerArgument& pointer : pointer_arguments(child)) {
    const Address window = window_of(pointer.address);
    if (window != kSharedWindow && window != kLocalWindow) continue;
    return report_mistake(
        Fault::kIllegalLaunch, child.code, "illegal launch",
        fmt::format("`{}` points to the parent's {} memory", pointer.parameter_name,
                    window == kSharedWindow ? "shared" : "local"),
        "a child grid can use only global memory. Copy the data there, or pass it by value.");
  }
  return true;
}

}  // namespace course::sim
