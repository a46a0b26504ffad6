// This file checks the host's accesses, copies and frees against the list of allocations, and words
// the findings.

#include "common/simulator/runtime/host_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/modules.hpp"
#include "common/simulator/runtime/stream_order.hpp"

namespace course::sim {
namespace {

std::set<Code>& device_resets() {
  static auto& codes = *new std::set<Code>;
  return codes;
}

std::string describe_symbol(const Region& stand_in) {
  const Region* variable = find_variable(reinterpret_cast<const void*>(stand_in.start));
  const bool is_constant = variable && variable->kind == MemoryKind::kConstant;
  return fmt::format("{} {}", is_constant ? "__constant__" : "__device__",
                     describe_allocation(variable ? *variable : stand_in));
}

bool report_use_after_free(const Region& region, Code code, std::string description) {
  const bool by_reset = device_resets().contains(region.freed_at);
  flag({Fault::kUseAfterFree, code}, [&] {
    return Finding{Fault::kUseAfterFree,
                   "use of memory after it was freed",
                   {note_at(code, description),
                    note_at(region.freed_at,
                            by_reset ? "cudaDeviceReset freed it here" : "it was freed here")},
                   by_reset ? "cudaDeviceReset frees every allocation. Call it last, if at all."
                            : "free memory once, after its last use."};
  });
  return false;
}

bool overruns(const Region& region, const Range& access) {
  return access.start < region.start || access.end() > region.end();
}

void report_out_of_bounds_on_host(const Region& region, const Range& access,
                                  std::string_view description, Code code) {
  const auto first_outside = static_cast<std::ptrdiff_t>(
      (region.contains(access.start) ? region.end() : access.start) - region.start);
  flag({Fault::kOutOfBounds, code}, [&] {
    return Finding{Fault::kOutOfBounds,
                   fmt::format("out-of-bounds access to {} {}",
                               region.kind == MemoryKind::kPinned ? "pinned" : "managed",
                               describe_allocation(region)),
                   {note_at(code, fmt::format("{} byte {} of it, but it has {} bytes", description,
                                              first_outside, region.bytes))},
                   "the last valid index is n - 1, and an allocation's size counts bytes: count * "
                   "sizeof(float)."};
  });
}

// The result is the host's ordinary memory on both sides of an address, up to the nearest stand-in
// or pinned array. It stays within one gigabyte, so that it never reaches the device's memory.
Range gap_around(Address address) {
  constexpr Address kGigabyte = Address{1} << 30;
  Address start = address / kGigabyte * kGigabyte, end = start + kGigabyte;
  const std::map<Address, Region>& regions = GlobalMemory::instance().host_regions();
  const auto next = regions.upper_bound(address);
  if (next != regions.end()) end = std::min(end, next->first);
  if (next != regions.begin()) start = std::max(start, std::prev(next)->second.end());
  return {start, end - start};
}

}  // namespace

bool report_mistake(Fault fault, Code code, std::string title, std::string description,
                    std::string hint) {
  flag({fault, code}, [&] { return Finding{fault, title, {note_at(code, description)}, hint}; });
  return false;
}

void note_device_reset(Code code) { device_resets().insert(code); }

std::optional<Range> allowed_range_around(const Range& access, Action action) {
  const Region* region = GlobalMemory::instance().find(access.start);
  if (!region) return GlobalMemory::in_arena(access.start) ? access : gap_around(access.start);
  if (region->freed_at || !region->is_for_host_too()) return std::nullopt;
  const bool is_allocation = GlobalMemory::in_arena(access.start);
  if (is_allocation && overruns(*region, access)) return std::nullopt;
  // While the device works on one part of an array, the host may work on another.
  constexpr std::size_t kPageBytes = 4096;
  const Address page_start = access.start / kPageBytes * kPageBytes;
  const Range page{page_start, std::min(kPageBytes, region->end() - page_start)};
  for (const Range& range : {Range(*region), is_allocation ? page : access, access}) {
    const bool has_access = range.contains(access.start) && access.end() <= range.end();
    if (has_access && StreamOrder::instance().host_may_touch(range, action)) return range;
  }
  return std::nullopt;
}

void report_host_access(const Range& access, Action action, Code code) {
  const Region& region = *GlobalMemory::instance().find(access.start);
  const std::string_view description =
      action == Action::kRead ? "the host reads" : "the host writes";
  if (region.freed_at) {
    report_use_after_free(region, code, fmt::format("{} it", description));
  } else if (region.is_for_host_too() && GlobalMemory::in_arena(access.start) &&
             overruns(region, access)) {
    report_out_of_bounds_on_host(region, access, description, code);
  } else if (region.is_for_host_too()) {
    StreamOrder::instance().host_touches(access, action, code);
  } else if (region.kind == MemoryKind::kStandIn) {
    report_mistake(
        Fault::kDevicePointer, code, "device variable used on the host",
        fmt::format("{} the {} directly", description, describe_symbol(region)),
        fmt::format("the host has only a stand-in for it, which kernels never see. Use {}.",
                    action == Action::kRead ? "cudaMemcpyFromSymbol" : "cudaMemcpyToSymbol"));
  } else {
    report_mistake(
        Fault::kDevicePointer, code, "device pointer used on the host",
        fmt::format("{} memory from cudaMalloc", description),
        "on a real machine this crashes, because the memory is on the GPU. Move the data with "
        "cudaMemcpy, or allocate it with cudaMallocManaged.");
  }
}

bool check_is_no_symbol(Address address, Code code) {
  const Region* region = GlobalMemory::instance().find(address);
  if (!region || region->kind != MemoryKind::kStandIn) return true;
  return report_mistake(
      Fault::kDevicePointer, code, "device variable used on the host",
      "the host passes the address of the " + describe_symbol(*region),
      "on the host, its name stands for no device memory. Use it directly in a kernel, copy with "
      "cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or get its address from cudaGetSymbolAddress.");
}

const Region* check_symbol(const void* symbol, Code code) {
  if (const Region* variable = find_variable(symbol)) return variable;
  report_mistake(
      Fault::kBadCall, code, "a call for symbols is given something else",
      "this is no __device__ or __constant__ variable",
      "pass the variable itself, with no & and no quotes. Memory from cudaMalloc takes plain "
      "cudaMemcpy.");
  return nullptr;
}

bool check_transfer(const void* pointer, std::size_t bytes, Side expected, std::string_view role,
                    Code code, const char* library_call) {
  const auto address = reinterpret_cast<Address>(pointer);
  const std::string call = library_call ? library_call : "copy or fill";
  if (!address) {
    return report_mistake(Fault::kBadCall, code, "null pointer in a " + call,
                          fmt::format("the {} is null", role), "allocate the memory first.");
  }
  if (!check_is_no_symbol(address, code)) return false;
  const Region* region = GlobalMemory::instance().find(address);
  const bool on_device = region && !region->is_for_host_too();
  if ((expected == Side::kDevice && !region) || (expected == Side::kHost && on_device)) {
    return report_mistake(
        Fault::kBadCall, code, call + " on the wrong side",
        fmt::format("the {} is {} memory, but the call needs {} memory there", role,
                    on_device ? "device" : "host", on_device ? "host" : "device"),
        library_call ? "copy it to the device first."
                     : "cudaMemcpy takes the destination first, and the direction must match: "
                       "cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice).");
  }
  if (!region) return true;
  if (region->freed_at)
    return report_use_after_free(*region, code, fmt::format("it is the {} here", role));
  if (!region->contains(address) || bytes > region->end() - address) {
    return report_mistake(
        Fault::kOutOfBounds, code, "out-of-bounds " + call,
        fmt::format("{} bytes from byte {} of the {}, which has {}", bytes,
                    static_cast<std::ptrdiff_t>(address - region->start), role, region->bytes),
        library_call ? "check the sizes and the leading dimensions: cuBLAS is column-major."
                     : "cudaMalloc and cudaMemcpy both count bytes: count * sizeof(float).");
  }
  return true;
}

bool report_wrong_free(std::string description, Code code) {
  return report_mistake(Fault::kBadCall, code, "memory is freed with the wrong call",
                        std::move(description),
                        "cudaMalloc and cudaMallocManaged go with cudaFree. cudaMallocHost and "
                        "cudaHostAlloc go with cudaFreeHost.");
}

bool check_free(const void* pointer, bool as_pinned, Code code) {
  const auto address = reinterpret_cast<Address>(pointer);
  const Region* region = GlobalMemory::instance().find(address);
  if (!region || region->start != address || !GlobalMemory::in_arena(address) ||
      region->is_variable()) {
    return report_mistake(
        Fault::kBadCall, code, "free of a pointer that CUDA did not allocate",
        "this pointer is not the start of an allocation",
        "pass cudaFree exactly what cudaMalloc gave. Host memory takes free or delete.");
  }
  if (as_pinned != (region->kind == MemoryKind::kPinned)) {
    return report_wrong_free(
        as_pinned ? "cudaFreeHost is given device memory" : "cudaFree is given pinned host memory",
        code);
  }
  if (device_resets().contains(region->freed_at)) {  // The call fails, but it does no harm.
    return report_mistake(Fault::kDubious, code, "memory is freed after cudaDeviceReset",
                          "the reset has freed it already, so this call fails",
                          "call cudaDeviceReset last, if at all.");
  }
  return !region->freed_at || report_use_after_free(*region, code, "it is freed again");
}

}  // namespace course::sim

// include/memset_check.hpp calls this function, because cudaMemset itself knows neither the value's
// type nor the array's.
extern "C" void course_sim_check_memset(double value, bool is_real, std::size_t element_bytes) {
  using namespace course::sim;
  const int byte = static_cast<int>(static_cast<long long>(std::clamp(value, -1e18, 1e18)) & 255);
  // Programs often fill with 0x3F or 0x7F on purpose, to get a huge number.
  constexpr int kLeastForHugeValues = 0x3F;
  const bool is_no_byte = value < -128 || (value > 255 && value != 0xFFFFFFFF);
  if ((is_real && value != 0) || is_no_byte ||
      (element_bytes > 1 && 0 < byte && byte < kLeastForHugeValues)) {
    const ApiLock lock;
    report_mistake(
        Fault::kDubious, host_caller(), "cudaMemset sets bytes, not numbers",
        fmt::format("the value is {:g}, so each word becomes {:#010x}", value, byte * 0x01010101U),
        "it is good for 0. To fill an array with any other number, use a kernel or cudaMemcpy.");
  }
}
