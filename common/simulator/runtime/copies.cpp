// This file carries out copies and fills. It checks both ends, moves the bytes, notes which bytes
// are now set, and submits the work to the StreamOrder.

#include "common/simulator/runtime/copies.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "common/simulator/checks/unset_values.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// A CopyEnd is the source or the destination of a copy.
struct CopyEnd {
  CopyEnd(const void* pointer, std::size_t pitch)
      : start(reinterpret_cast<Address>(pointer)),
        pitch(pitch),
        region(GlobalMemory::instance().find(start)) {}

  bool is_on_host() const { return !region || region->is_for_host_too(); }
  SetBytes* set() const { return region ? region->set.get() : nullptr; }
  char* row(std::size_t y) const { return reinterpret_cast<char*>(start + y * pitch); }
  std::size_t offset(std::size_t y) const { return start + y * pitch - region->start; }

  Address start;
  std::size_t pitch;
  const Region* region;  // This is null for the host's ordinary memory.
};

// A FlatCopy is one 2-D slice of a box.
struct FlatCopy {
  CopyEnd to, from;
  std::size_t width, height;
  cudaMemcpyKind kind;
  Code code;
  // A box is one call, so the Schedule gets the whole box with the first slice, and nothing with
  // the others.
  std::size_t slices_to_time = 1;

  Schedule::Copy as_scheduled(bool is_waited_for) const {
    const std::size_t rows = height * slices_to_time;
    return {{to.start, (rows - 1) * to.pitch + width},
            {from.start, (rows - 1) * from.pitch + width},
            {static_cast<double>(width), static_cast<double>(rows)},
            is_waited_for};
  }

  bool has_valid_ends() const {
    const auto fits = [&](const CopyEnd& end, cudaMemcpyKind also_on_device,
                          std::string_view role) {
      const Side side = kind == cudaMemcpyDefault                                    ? Side::kEither
                        : kind == cudaMemcpyDeviceToDevice || kind == also_on_device ? Side::kDevice
                                                                                     : Side::kHost;
      return check_transfer(end.row(0), (height - 1) * end.pitch + width, side, role, code);
    };
    return fits(to, cudaMemcpyHostToDevice, "destination") &&
           fits(from, cudaMemcpyDeviceToHost, "source");
  }

  // This function moves the bytes, and passes on which of them are set. It returns the footprints.
  Work perform() const {
    Footprint reads{Action::kRead}, writes{Action::kWrite};
    std::size_t unset = 0, spoilt = 0;
    for (std::size_t y = 0; y < height; ++y) {
      std::memmove(to.row(y), from.row(y), width);
      if (to.region) writes.add({to.start + y * to.pitch, width});
      if (from.region) reads.add({from.start + y * from.pitch, width});
      if (to.set() && from.set()) to.set()->copy(to.offset(y), *from.set(), from.offset(y), width);
      if (to.set() && !from.set()) to.set()->fill(to.offset(y), width);
      if (!to.is_on_host() || !from.set()) continue;
      unset += width - from.set()->count(from.offset(y), width);
      spoilt += from.set()->count_spoilt(from.offset(y), width);
    }
    if (to.set()) to.set()->filled_at = code;
    if (unset > spoilt) {
      report_mistake(
          Fault::kDubious, code, "uninitialised memory is copied to the host",
          fmt::format("nothing has written {} of these {} bytes", with_commas(unset - spoilt),
                      with_commas(width * height)),
          "if the host uses them, they are rubbish. Check that the kernel ran, and that its "
          "grid covers the whole array.");
    } else if (spoilt > 0 && !from.set()->may_have_spoilt_gaps) {
      warn_of_spoilt_copy(code, *from.set(), spoilt, width * height);
    }
    return {"the copy", code, {reads, writes}};
  }

  // A copy into pageable memory has finished when the call returns, even if the call is
  // asynchronous. A copy within the device never has. A copy from pageable memory has only been
  // staged: the driver has put its source into a buffer.
  cudaError_t run(cudaStream_t stream, bool is_async) const {
    const bool waits = !to.region || (!is_async && (to.is_on_host() || from.is_on_host()));
    if (has_sticky_error()) return waits ? wait_for_device() : known_sticky_error();
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault)
      return fail(cudaErrorInvalidMemcpyDirection);
    if (width == 0 || height == 0) return cudaSuccess;
    if (width > to.pitch || width > from.pitch) {
      report_mistake(
          Fault::kBadCall, code, "a copy's rows are wider than its pitch",
          fmt::format("the width is {} bytes, but a pitch is {}", width,
                      std::min(to.pitch, from.pitch)),
          "a pitch is the distance from one row to the next. It counts bytes, as the width does.");
      return fail(cudaErrorInvalidPitchValue);
    }
    if (!has_valid_ends()) return fail(cudaErrorInvalidValue);

    StreamOrder& stream_order = StreamOrder::instance();
    const bool is_staged = waits && !from.region && !to.is_on_host();
    if (is_staged) stream_order.host_waits_for(stream_order.next_in(stream));
    if (Schedule* schedule = current_schedule(); schedule && slices_to_time > 0)
      schedule->copy(call_in(stream, code), as_scheduled(waits && !is_async));
    Work work = perform();
    work.is_staged = is_staged;
    stream_order.submit(stream, std::move(work));
    if (waits && !is_staged) stream_order.host_waits_for(stream_order.next_in(stream));
    return cudaSuccess;
  }
};

cudaError_t fill_now(const cudaMemsetParams& fill, cudaStream_t stream, bool is_async, Code code) {
  const std::size_t width = fill.width * fill.elementSize;
  if (has_sticky_error() || width * fill.height == 0) return known_sticky_error();
  if (fill.height > 1 && width > fill.pitch) return fail(cudaErrorInvalidValue);
  if (!check_transfer(fill.dst, (fill.height - 1) * fill.pitch + width, Side::kDevice,
                      "destination", code))
    return fail(cudaErrorInvalidValue);
  const CopyEnd to(fill.dst, fill.pitch);
  if (Schedule* schedule = current_schedule()) {
    schedule->fill(call_in(stream, code), {to.start, (fill.height - 1) * fill.pitch + width},
                   {static_cast<double>(width), static_cast<double>(fill.height)});
  }
  Footprint writes{Action::kWrite};
  for (std::size_t y = 0; y < fill.height; ++y) {
    std::memset(to.row(y), static_cast<int>(fill.value), width);
    for (std::size_t x = 0; fill.elementSize > 1 && x < width; x += fill.elementSize)
      std::memcpy(to.row(y) + x, &fill.value, fill.elementSize);
    if (to.set()) to.set()->fill(to.offset(y), width);
    writes.add({to.start + y * to.pitch, width});
  }
  if (to.set()) to.set()->filled_at = code;
  StreamOrder::instance().submit(stream, {"the fill", code, {writes}});
  return !is_async && to.is_on_host() ? cudaStreamSynchronize(stream) : cudaSuccess;
}

cudaError_t copy_box(const cudaMemcpy3DParms& copy, cudaStream_t stream, bool is_async, Code code) {
  for (std::size_t z = 0; z < copy.extent.depth; ++z) {
    const auto slice = [z](const cudaPitchedPtr& box, const cudaPos& at) {
      return CopyEnd(
          static_cast<char*>(box.ptr) + ((at.z + z) * box.ysize + at.y) * box.pitch + at.x,
          box.pitch);
    };
    const FlatCopy flat{slice(copy.dstPtr, copy.dstPos),
                        slice(copy.srcPtr, copy.srcPos),
                        copy.extent.width,
                        copy.extent.height,
                        copy.kind,
                        code,
                        z == 0 ? copy.extent.depth : 0};
    if (const cudaError_t error = flat.run(stream, is_async)) return error;
  }
  return cudaSuccess;
}

NodeWork copy_work(const cudaMemcpy3DParms& box, bool is_async, Code code) {
  return {cudaGraphNodeTypeMemcpy,
          [=](cudaStream_t stream) { return copy_box(box, stream, is_async, code); }};
}

NodeWork fill_work(const cudaMemsetParams& rows, bool is_async, Code code) {
  if (rows.elementSize > 4 || !std::has_single_bit(rows.elementSize))
    return {cudaGraphNodeTypeMemset, {}};
  return {cudaGraphNodeTypeMemset,
          [=](cudaStream_t stream) { return fill_now(rows, stream, is_async, code); }};
}

}  // namespace

cudaMemcpy3DParms box_of_rows(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind) {
  cudaMemcpy3DParms box{};
  box.srcPtr = {const_cast<void*>(from), from_pitch, width, height};
  box.dstPtr = {to, to_pitch, width, height};
  box.extent = {width, height, 1};
  box.kind = kind;
  return box;
}

cudaMemcpy3DParms box_of_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return box_of_rows(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t copy_memory(const cudaMemcpy3DParms& box, AsyncStream stream, Code code) {
  const ApiLock lock;
  return enqueue(stream.value_or(nullptr), code, copy_work(box, stream.has_value(), code));
}

cudaError_t fill_memory(const cudaMemsetParams& rows, AsyncStream stream, Code code) {
  const ApiLock lock;
  return enqueue(stream.value_or(nullptr), code, fill_work(rows, stream.has_value(), code));
}

NodeWork memcpy_node(const cudaMemcpy3DParms& copy, Code code) {
  if (!copy.srcArray && !copy.dstArray) return copy_work(copy, true, code);
  return {cudaGraphNodeTypeMemcpy,
          {},
          refuse_unsupported("a graph's node that copies a cudaArray", code)};
}

NodeWork memset_node(const cudaMemsetParams& fill, Code code) {
  return fill_work(fill, true, code);
}

}  // namespace course::sim
