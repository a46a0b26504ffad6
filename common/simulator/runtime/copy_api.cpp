// Copying and filling.

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <optional>
#include <sim/runtime_api.hpp>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/timeline.hpp"
#include "common/support/text.hpp"

using namespace course::sim;

namespace {

// One end of a copy.
struct End {
  End(const void* pointer, std::size_t pitch)
      : start(reinterpret_cast<Address>(pointer)),
        pitch(pitch),
        region(GlobalMemory::instance().find(start)) {}

  bool is_on_host() const { return !region || region->is_for_host_too(); }
  SetBytes* set() const { return region ? region->set.get() : nullptr; }
  char* row(std::size_t y) const { return reinterpret_cast<char*>(start + y * pitch); }
  std::size_t offset(std::size_t y) const { return start + y * pitch - region->start; }

  Address start;
  std::size_t pitch;
  const Region* region;  // Null for the host's ordinary memory.
};

struct Copy {
  End to, from;
  std::size_t width, height;
  cudaMemcpyKind kind;
  Code code;

  bool is_valid() const {
    const auto fits = [&](const End& end, cudaMemcpyKind also_on_device, std::string_view role) {
      const Side side = kind == cudaMemcpyDefault                                    ? Side::kEither
                        : kind == cudaMemcpyDeviceToDevice || kind == also_on_device ? Side::kDevice
                                                                                     : Side::kHost;
      return width <= end.pitch &&
             check_transfer(end.row(0), (height - 1) * end.pitch + width, side, role, code);
    };
    return fits(to, cudaMemcpyHostToDevice, "destination") &&
           fits(from, cudaMemcpyDeviceToHost, "source");
  }

  Work perform() const {
    Footprint reads{Action::kRead}, writes{Action::kWrite};
    std::size_t unset = 0;
    for (std::size_t y = 0; y < height; ++y) {
      std::memmove(to.row(y), from.row(y), width);
      if (to.region) writes.add({to.start + y * to.pitch, width});
      if (from.region) reads.add({from.start + y * from.pitch, width});
      if (to.set() && from.set()) to.set()->copy(to.offset(y), *from.set(), from.offset(y), width);
      if (to.set() && !from.set()) to.set()->add(to.offset(y), width);
      if (to.is_on_host() && from.set()) unset += width - from.set()->count(from.offset(y), width);
    }
    if (to.set()) to.set()->filled_at = code;
    if (unset > 0) {
      refuse(Fault::kDubious, code, "uninitialised memory is copied to the host",
             fmt::format("nothing has written {} of these {} bytes", course::with_commas(unset),
                         course::with_commas(width * height)),
             "if the host uses them, they are rubbish. Check that the kernel ran, and that its "
             "grid covers the whole array.");
    }
    return {"the copy", code, {reads, writes}};
  }

  // A copy into ordinary memory has finished when it returns, even one that is called asynchronous.
  // And one within the device never has.
  cudaError_t run(cudaStream_t stream, bool is_async) const {
    const bool waits = !to.region || (!is_async && (to.is_on_host() || from.is_on_host()));
    if (is_broken()) return waits ? wait_for_device() : known_fault();
    if (width == 0 || height == 0) return cudaSuccess;
    if (!is_valid()) return fail(cudaErrorInvalidValue);
    Timeline::instance().submit(stream, perform());
    return waits ? cudaStreamSynchronize(stream) : cudaSuccess;
  }
};

cudaError_t fill_now(const cudaMemsetParams& fill, cudaStream_t stream, bool is_async, Code code) {
  const std::size_t width = fill.width * fill.elementSize;
  if (is_broken() || width * fill.height == 0) return known_fault();
  if (!check_transfer(fill.dst, (fill.height - 1) * fill.pitch + width, Side::kDevice,
                      "destination", code))
    return fail(cudaErrorInvalidValue);
  const End to(fill.dst, fill.pitch);
  Footprint writes{Action::kWrite};
  for (std::size_t y = 0; y < fill.height; ++y) {
    std::memset(to.row(y), static_cast<int>(fill.value), width);
    for (std::size_t x = 0; fill.elementSize > 1 && x < width; x += fill.elementSize)
      std::memcpy(to.row(y) + x, &fill.value, fill.elementSize);
    if (to.set()) to.set()->add(to.offset(y), width);
    writes.add({to.start + y * to.pitch, width});
  }
  if (to.set()) to.set()->filled_at = code;
  Timeline::instance().submit(stream, {"the fill", code, {writes}});
  return !is_async && to.is_on_host() ? cudaStreamSynchronize(stream) : cudaSuccess;
}

// With no stream, the call is not asynchronous.
using MaybeStream = std::optional<cudaStream_t>;

cudaError_t fill_rows(void* pointer, std::size_t pitch, int byte, std::size_t width,
                      std::size_t height, MaybeStream stream, Code code) {
  return enqueue(stream.value_or(nullptr), code, [=](cudaStream_t own) {
    return fill_now({pointer, pitch, static_cast<unsigned>(byte), 1, width, height}, own,
                    stream.has_value(), code);
  });
}

cudaError_t copy_box(const cudaMemcpy3DParms& copy, cudaStream_t stream, bool is_async, Code code) {
  for (std::size_t z = 0; z < copy.extent.depth; ++z) {
    const auto slice = [z](const cudaPitchedPtr& box, const cudaPos& at) {
      return End(static_cast<char*>(box.ptr) + ((at.z + z) * box.ysize + at.y) * box.pitch + at.x,
                 box.pitch);
    };
    const Copy flat{slice(copy.dstPtr, copy.dstPos),
                    slice(copy.srcPtr, copy.srcPos),
                    copy.extent.width,
                    copy.extent.height,
                    copy.kind,
                    code};
    if (const cudaError_t error = flat.run(stream, is_async)) return error;
  }
  return cudaSuccess;
}

cudaError_t copy(const cudaMemcpy3DParms& box, MaybeStream stream, Code code) {
  // A graph will use the address of a __device__ variable long after the call that named it.
  for (void* end : {box.dstPtr.ptr, box.srcPtr.ptr}) {
    Region* region = GlobalMemory::instance().find(reinterpret_cast<Address>(end));
    if (region && stream && is_capturing(*stream) && check_is_no_symbol(region->start, code))
      region->address_is_known = true;
  }
  return enqueue(stream.value_or(nullptr), code,
                 [=](cudaStream_t own) { return copy_box(box, own, stream.has_value(), code); });
}

cudaMemcpy3DParms rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                       std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return {nullptr,
          {},
          {const_cast<void*>(from), from_pitch, width, height},
          nullptr,
          {},
          {to, to_pitch, width, height},
          {width, height, 1},
          kind};
}

}  // namespace

Task course::sim::copying(const cudaMemcpy3DParms& copy, Code code) {
  return [=](cudaStream_t stream) { return copy_box(copy, stream, true, code); };
}
Task course::sim::filling(const cudaMemsetParams& fill, Code code) {
  if (fill.elementSize > 4 || !std::has_single_bit(fill.elementSize)) return {};
  return [=](cudaStream_t stream) { return fill_now(fill, stream, true, code); };
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return copy(rows(to, bytes, from, bytes, bytes, 1, kind), std::nullopt, COURSE_CALLER);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(rows(to, bytes, from, bytes, bytes, 1, kind), stream, COURSE_CALLER);
}
cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return copy(rows(to, to_pitch, from, from_pitch, width, height, kind), std::nullopt,
              COURSE_CALLER);
}
cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(rows(to, to_pitch, from, from_pitch, width, height, kind), stream, COURSE_CALLER);
}
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) {
  return copy(*box, std::nullopt, COURSE_CALLER);
}
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) {
  return copy(*box, stream, COURSE_CALLER);
}

cudaError_t cudaMemset(void* pointer, int byte, std::size_t bytes) {
  return fill_rows(pointer, bytes, byte, bytes, 1, std::nullopt, COURSE_CALLER);
}
cudaError_t cudaMemsetAsync(void* pointer, int byte, std::size_t bytes, cudaStream_t stream) {
  return fill_rows(pointer, bytes, byte, bytes, 1, stream, COURSE_CALLER);
}
cudaError_t cudaMemset2D(void* pointer, std::size_t pitch, int byte, std::size_t width,
                         std::size_t height) {
  return fill_rows(pointer, pitch, byte, width, height, std::nullopt, COURSE_CALLER);
}
cudaError_t cudaMemset2DAsync(void* pointer, std::size_t pitch, int byte, std::size_t width,
                              std::size_t height, cudaStream_t stream) {
  return fill_rows(pointer, pitch, byte, width, height, stream, COURSE_CALLER);
}
