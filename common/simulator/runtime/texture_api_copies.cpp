// This file defines the copies to and from CUDA arrays. Each becomes a copy of the memory behind
// the array.

#include <fmt/format.h>

#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/texture_api.hpp"

using namespace course::sim;

namespace {

// This function replaces the array at one end of a copy with the array's memory. Here, x counts
// bytes.
cudaError_t replace_array(cudaArray_t& array, cudaPitchedPtr& memory, const cudaPos& at,
                          const cudaExtent& extent, Code code) {
  if (!array) return cudaSuccess;
  const Image& image = std::exchange(array, nullptr)->image;
  const std::size_t height = image.size[1], depth = image.size[2];
  const auto fits = [](std::size_t start, std::size_t length, std::size_t room) {
    return start <= room && length <= room - start;
  };
  if (!fits(at.x, extent.width, image.pitch) || !fits(at.y, extent.height, height) ||
      !fits(at.z, extent.depth, depth)) {
    report_mistake(
        Fault::kOutOfBounds, code, "out-of-bounds copy of a CUDA array",
        fmt::format("it copies {} bytes x {} x {} from ({}, {}, {}) on, but the array has {} "
                    "bytes x {} x {}",
                    extent.width, extent.height, extent.depth, at.x, at.y, at.z, image.pitch,
                    height, depth),
        "cudaMallocArray and cudaMemcpy3D count an array's width in texels. The other copies "
        "count it in bytes.");
    return fail(cudaErrorInvalidValue);
  }
  memory = {reinterpret_cast<void*>(image.start), image.pitch, image.pitch, height};
  return cudaSuccess;
}

cudaError_t check_array_direction(const cudaMemcpy3DParms& copy, Code code) {
  const cudaMemcpyKind kind = copy.kind;
  const bool is_from_host = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyHostToHost;
  const bool is_to_host = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyHostToHost;
  if (!(copy.srcArray && is_from_host) && !(copy.dstArray && is_to_host)) return cudaSuccess;
  report_mistake(
      Fault::kBadCall, code, "copy on the wrong side",
      "the direction says that the CUDA array is on the host",
      "a CUDA array is device memory. cudaMemcpyDefault works out the direction itself.");
  return fail(cudaErrorInvalidMemcpyDirection);
}

cudaError_t copy_array_bytes(cudaMemcpy3DParms copy, AsyncStream stream, Code code) {
  cudaError_t error = check_array_direction(copy, code);
  if (!error) error = replace_array(copy.srcArray, copy.srcPtr, copy.srcPos, copy.extent, code);
  if (!error) error = replace_array(copy.dstArray, copy.dstPtr, copy.dstPos, copy.extent, code);
  return error ? error : copy_memory(copy, stream, code);
}

// An ArrayPlace is where a 2-D copy starts in an array. Its x counts bytes.
struct ArrayPlace {
  cudaArray_const_t array;
  std::size_t x, y;
};

cudaError_t copy_array_rows(cudaMemcpy3DParms rows, std::optional<ArrayPlace> to,
                            std::optional<ArrayPlace> from, AsyncStream stream) {
  const ApiLock lock;
  if ((to && !check_array(to->array)) || (from && !check_array(from->array)))
    return fail(cudaErrorInvalidResourceHandle);
  if (to) {
    rows.dstArray = const_cast<cudaArray_t>(to->array);
    rows.dstPos = {to->x, to->y, 0};
  }
  if (from) {
    rows.srcArray = const_cast<cudaArray_t>(from->array);
    rows.srcPos = {from->x, from->y, 0};
  }
  return copy_array_bytes(rows, stream, host_caller());
}

// The older calls take a count of bytes, which runs on from the end of one row into the next.
cudaError_t copy_array_run(cudaMemcpy3DParms run, std::optional<ArrayPlace> to,
                           std::optional<ArrayPlace> from, AsyncStream stream) {
  const ApiLock lock;
  if ((to && !check_array(to->array)) || (from && !check_array(from->array)))
    return fail(cudaErrorInvalidResourceHandle);
  const auto pointer_to = [](const ArrayPlace& place) {
    return reinterpret_cast<void*>(place.array->image.row(place.y, 0) + place.x);
  };
  if (to) run.dstPtr.ptr = pointer_to(*to);
  if (from) run.srcPtr.ptr = pointer_to(*from);
  return copy_memory(run, stream, host_caller());
}

}  // namespace

cudaError_t course::sim::copy_with_array(const cudaMemcpy3DParms& copy, AsyncStream stream,
                                         Code code) {
  const ApiLock lock;
  const cudaArray *const from = copy.srcArray, *const to = copy.dstArray;
  if ((from && !check_array(from)) || (to && !check_array(to)))
    return fail(cudaErrorInvalidResourceHandle);
  const int texel_bytes = (from ? from : to)->format.bytes();
  if ((from && copy.srcPtr.ptr) || (to && (copy.dstPtr.ptr || to->format.bytes() != texel_bytes)))
    return fail(cudaErrorInvalidValue);

  cudaMemcpy3DParms in_bytes = copy;
  in_bytes.extent.width *= texel_bytes;
  if (from) in_bytes.srcPos.x *= texel_bytes;
  if (to) in_bytes.dstPos.x *= texel_bytes;
  return copy_array_bytes(in_bytes, stream, code);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                                std::size_t pitch, std::size_t width, std::size_t height,
                                cudaMemcpyKind kind) {
  return copy_array_rows(box_of_rows(nullptr, 0, from, pitch, width, height, kind),
                         ArrayPlace{to, x, y}, std::nullopt, std::nullopt);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                                     std::size_t pitch, std::size_t width, std::size_t height,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_array_rows(box_of_rows(nullptr, 0, from, pitch, width, height, kind),
                         ArrayPlace{to, x, y}, std::nullopt, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, std::size_t pitch, cudaArray_const_t from,
                                  std::size_t x, std::size_t y, std::size_t width,
                                  std::size_t height, cudaMemcpyKind kind) {
  return copy_array_rows(box_of_rows(to, pitch, nullptr, 0, width, height, kind), std::nullopt,
                         ArrayPlace{from, x, y}, std::nullopt);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, std::size_t pitch, cudaArray_const_t from,
                                       std::size_t x, std::size_t y, std::size_t width,
                                       std::size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copy_array_rows(box_of_rows(to, pitch, nullptr, 0, width, height, kind), std::nullopt,
                         ArrayPlace{from, x, y}, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, std::size_t to_x, std::size_t to_y,
                                     cudaArray_const_t from, std::size_t from_x, std::size_t from_y,
                                     std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return copy_array_rows(box_of_rows(nullptr, 0, nullptr, 0, width, height, kind),
                         ArrayPlace{to, to_x, to_y}, ArrayPlace{from, from_x, from_y},
                         std::nullopt);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                              std::size_t bytes, cudaMemcpyKind kind) {
  return copy_array_run(box_of_bytes(nullptr, from, bytes, kind), ArrayPlace{to, x, y},
                        std::nullopt, std::nullopt);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, std::size_t x, std::size_t y, const void* from,
                                   std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_array_run(box_of_bytes(nullptr, from, bytes, kind), ArrayPlace{to, x, y},
                        std::nullopt, stream);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, std::size_t x, std::size_t y,
                                std::size_t bytes, cudaMemcpyKind kind) {
  return copy_array_run(box_of_bytes(to, nullptr, bytes, kind), std::nullopt,
                        ArrayPlace{from, x, y}, std::nullopt);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, std::size_t x, std::size_t y,
                                     std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_array_run(box_of_bytes(to, nullptr, bytes, kind), std::nullopt,
                        ArrayPlace{from, x, y}, stream);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, std::size_t to_x, std::size_t to_y,
                                   cudaArray_const_t from, std::size_t from_x, std::size_t from_y,
                                   std::size_t bytes, cudaMemcpyKind kind) {
  return copy_array_run(box_of_bytes(nullptr, nullptr, bytes, kind), ArrayPlace{to, to_x, to_y},
                        ArrayPlace{from, from_x, from_y}, std::nullopt);
}
