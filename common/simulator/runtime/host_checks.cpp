#include "common/simulator/runtime/host_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sim/runtime_shorthands.hpp>
#include <utility>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/runtime/host_code.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/timeline.hpp"

namespace course::sim {
namespace {

const Region* named_symbol = nullptr;  // By the cudaMemcpyToSymbol, or the like, that is under way.

std::string describe_symbol(const Region& region) {
  return fmt::format("{} {}", region.kind == MemoryKind::kConstant ? "__constant__" : "__device__",
                     describe_allocation(region));
}

bool refuse_freed(const Region& region, Code code, std::string_view deed) {
  flag({Fault::kUseAfterFree, code}, [&] {
    return Finding{
        Fault::kUseAfterFree,
        "use of memory after it was freed",
        {{line_of(code), std::string(deed)}, {line_of(region.freed_at), "it was freed here"}},
        "free memory once, after its last use."};
  });
  return false;
}

}  // namespace

bool refuse(Fault fault, Code code, std::string title, std::string deed, std::string hint) {
  flag({fault, code}, [&] {
    return Finding{fault, std::move(title), {{line_of(code), std::move(deed)}}, std::move(hint)};
  });
  return false;
}

void check_host_access(const Access& access) {
  const Code code = access.code;
  const Action action = access.action;
  const Region* region = GlobalMemory::instance().find(access.address);
  if (!region) return;
  const std::string_view deed = action == Action::kRead ? "the host reads" : "the host writes";
  if (region->freed_at) {
    refuse_freed(*region, code, fmt::format("{} it", deed));
  } else if (region->is_for_host_too()) {
    Timeline::instance().host_touches({access.address, static_cast<std::size_t>(access.width)},
                                      action, code);
    if (Timeline::instance().is_idle()) {
      std::shift_right(harmless_to_host.begin(), harmless_to_host.end(), 1);
      harmless_to_host.front() = *region;
    }
  } else if (region->name && !region->is_const) {
    refuse(Fault::kDevicePointer, code, "device variable used on the host",
           fmt::format("{} the {} directly", deed, describe_symbol(*region)),
           fmt::format("the host has only a stand-in for it, which kernels never see. Use {}.",
                       action == Action::kRead ? "cudaMemcpyFromSymbol" : "cudaMemcpyToSymbol"));
  } else if (!region->name) {
    refuse(Fault::kDevicePointer, code, "device pointer used on the host",
           fmt::format("{} memory from cudaMalloc", deed),
           "on a real machine this crashes, because the memory is on the GPU. Move the data with "
           "cudaMemcpy, or allocate it with cudaMallocManaged.");
  }
}

bool check_is_no_symbol(Address address, Code code) {
  const Region* region = GlobalMemory::instance().find(address);
  if (!region || !region->name || region->is_for_host_too() || region->address_is_known ||
      region == std::exchange(named_symbol, nullptr))
    return true;
  return refuse(
      Fault::kDevicePointer, code, "device variable used on the host",
      "the host passes the address of the " + describe_symbol(*region),
      "on the host, its name stands for no device memory. Use it directly in a kernel, copy with "
      "cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or get its address from cudaGetSymbolAddress.");
}

Region* adopt_variable(Address address) {
  GlobalMemory& memory = GlobalMemory::instance();
  if (const std::optional<Range> variable =
          memory.find(address) ? std::nullopt : variable_at(address)) {
    declare_variable("symbol", reinterpret_cast<void*>(variable->start), {variable->bytes, 1, {1}},
                     Storage::kConstant, true);
  }
  return memory.find(address);
}

char* address_of_symbol(const volatile void* symbol, bool to_keep) {
  const auto address = reinterpret_cast<Address>(symbol);
  Region* region = adopt_variable(address);
  if (!region || !region->name) {
    refuse(Fault::kBadCall, COURSE_CALLER, "a call for symbols is given something else",
           "this is no __device__ or __constant__ variable",
           "pass the variable itself, with no & and no quotes. Memory from cudaMalloc takes plain "
           "cudaMemcpy.");
    fail(cudaErrorInvalidSymbol);
    return nullptr;
  }
  region->address_is_known = region->address_is_known || to_keep;
  named_symbol = region;
  return reinterpret_cast<char*>(address);
}

int byte_to_set(double value, bool is_real, std::size_t element_bytes) {
  const int byte = static_cast<int>(static_cast<long long>(std::clamp(value, -1e18, 1e18)) & 255);
  constexpr int kLeastForHugeValues = 0x3F;  // Bytes of 0x3F or 0x7F are a usual way to "infinity".
  const bool is_no_byte = value < -128 || (value > 255 && value != 0xFFFFFFFF);
  if ((is_real && value != 0) || is_no_byte ||
      (element_bytes > 1 && 0 < byte && byte < kLeastForHugeValues)) {
    refuse(
        Fault::kDubious, COURSE_CALLER, "cudaMemset sets bytes, not numbers",
        fmt::format("the value is {:g}, so each word becomes {:#010x}", value, byte * 0x01010101U),
        "it is good for 0. To fill an array with any other number, use a kernel or cudaMemcpy.");
  }
  return byte;
}

bool check_transfer(const void* pointer, std::size_t bytes, Side expected, std::string_view role,
                    Code code, const char* library_call) {
  const auto address = reinterpret_cast<Address>(pointer);
  const std::string call = library_call ? library_call : "copy or fill";
  if (!address) {
    return refuse(Fault::kBadCall, code, "null pointer in a " + call,
                  fmt::format("the {} is null", role), "allocate the memory first.");
  }
  const Region* region = GlobalMemory::instance().find(address);
  const bool on_device = region && !region->is_for_host_too();
  if ((expected == Side::kDevice && !region) || (expected == Side::kHost && on_device)) {
    return refuse(Fault::kBadCall, code, call + " on the wrong side",
                  fmt::format("the {} is {} memory, but the call needs {} memory there", role,
                              on_device ? "device" : "host", on_device ? "host" : "device"),
                  library_call
                      ? "copy it to the device first."
                      : "cudaMemcpy takes the destination first, and the direction must match: "
                        "cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice).");
  }
  if (!region) return true;
  if (!check_is_no_symbol(address, code)) return false;
  if (region->freed_at) return refuse_freed(*region, code, fmt::format("it is the {} here", role));
  if (!region->contains(address) || bytes > region->end() - address) {
    return refuse(
        Fault::kOutOfBounds, code, "out-of-bounds " + call,
        fmt::format("{} bytes from byte {} of the {}, which has {}", bytes,
                    static_cast<std::ptrdiff_t>(address - region->start), role, region->bytes),
        library_call ? "check the sizes and the leading dimensions: cuBLAS is column-major."
                     : "cudaMalloc and cudaMemcpy both count bytes: count * sizeof(float).");
  }
  return true;
}

bool refuse_wrong_free(std::string deed, Code code) {
  return refuse(Fault::kBadCall, code, "memory is freed with the wrong call", std::move(deed),
                "cudaMalloc and cudaMallocManaged go with cudaFree. cudaMallocHost and "
                "cudaHostAlloc go with cudaFreeHost.");
}

bool check_free(const void* pointer, bool as_pinned, Code code) {
  const auto address = reinterpret_cast<Address>(pointer);
  const Region* region = GlobalMemory::instance().find(address);
  if (!region || region->start != address || !GlobalMemory::in_arena(address)) {
    return refuse(Fault::kBadCall, code, "free of a pointer that CUDA did not allocate",
                  "this pointer is not the start of an allocation",
                  "pass cudaFree exactly what cudaMalloc gave. Host memory takes free or delete.");
  }
  if (as_pinned != (region->kind == MemoryKind::kPinned)) {
    return refuse_wrong_free(
        as_pinned ? "cudaFreeHost is given device memory" : "cudaFree is given pinned host memory",
        code);
  }
  return !region->freed_at || refuse_freed(*region, code, "it is freed again");
}

}  // namespace course::sim
