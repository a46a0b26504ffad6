// This file defines the cudaMemcpy and cudaMemset calls, in terms of copies.hpp.

#include "common/simulator/runtime/copies.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/texture_api.hpp"

using namespace course::sim;

namespace {

cudaError_t copy_in_3d(const cudaMemcpy3DParms* box, AsyncStream stream) {
  const ApiLock lock;
  if (!box) return fail(cudaErrorInvalidValue);
  if (box->srcArray || box->dstArray) return copy_with_array(*box, stream, host_caller());
  return copy_memory(*box, stream, host_caller());
}

cudaError_t copy_to_symbol(const void* symbol, const void* from, std::size_t bytes,
                           std::size_t offset, cudaMemcpyKind kind, AsyncStream stream) {
  void* start = nullptr;
  if (const cudaError_t error = cudaGetSymbolAddress(&start, symbol)) return error;
  return copy_memory(box_of_bytes(static_cast<char*>(start) + offset, from, bytes, kind), stream,
                     host_caller());
}

cudaError_t copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                             cudaMemcpyKind kind, AsyncStream stream) {
  void* start = nullptr;
  if (const cudaError_t error = cudaGetSymbolAddress(&start, symbol)) return error;
  return copy_memory(box_of_bytes(to, static_cast<char*>(start) + offset, bytes, kind), stream,
                     host_caller());
}

cudaError_t fill_rows(void* pointer, std::size_t pitch, int byte, std::size_t width,
                      std::size_t height, AsyncStream stream) {
  return fill_memory({pointer, pitch, static_cast<unsigned>(byte), 1, width, height}, stream,
                     host_caller());
}

cudaError_t fill_box(const cudaPitchedPtr& box, int byte, const cudaExtent& size,
                     AsyncStream stream) {
  if (size.height == box.ysize)  // The slices join up, so they are one piece of work.
    return fill_rows(box.ptr, box.pitch, byte, size.width, size.height * size.depth, stream);
  for (std::size_t z = 0; z < size.depth; ++z) {
    char* slice = static_cast<char*>(box.ptr) + z * box.ysize * box.pitch;
    if (const cudaError_t error =
            fill_rows(slice, box.pitch, byte, size.width, size.height, stream))
      return error;
  }
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return copy_memory(box_of_bytes(to, from, bytes, kind), std::nullopt, host_caller());
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_memory(box_of_bytes(to, from, bytes, kind), stream, host_caller());
}
cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return copy_memory(box_of_rows(to, to_pitch, from, from_pitch, width, height, kind), std::nullopt,
                     host_caller());
}
cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_memory(box_of_rows(to, to_pitch, from, from_pitch, width, height, kind), stream,
                     host_caller());
}
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) { return copy_in_3d(box, std::nullopt); }
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) {
  return copy_in_3d(box, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           std::size_t bytes) {
  if (const cudaError_t error = check_device(to_device | from_device)) return error;
  return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                std::size_t bytes, cudaStream_t stream) {
  if (const cudaError_t error = check_device(to_device | from_device)) return error;
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  const ApiLock lock;
  const Region* variable = check_symbol(symbol, host_caller());
  if (!variable) return fail(cudaErrorInvalidSymbol);
  return write_result(address, reinterpret_cast<void*>(variable->start));
}
cudaError_t cudaGetSymbolSize(std::size_t* bytes, const void* symbol) {
  const ApiLock lock;
  const Region* variable = check_symbol(symbol, host_caller());
  return variable ? write_result(bytes, variable->bytes) : fail(cudaErrorInvalidSymbol);
}
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes,
                               std::size_t offset, cudaMemcpyKind kind) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, std::nullopt);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, stream);
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes,
                                 std::size_t offset, cudaMemcpyKind kind) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, std::nullopt);
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes,
                                      std::size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, stream);
}

cudaError_t cudaMemset(void* pointer, int byte, std::size_t bytes) {
  return fill_rows(pointer, bytes, byte, bytes, 1, std::nullopt);
}
cudaError_t cudaMemsetAsync(void* pointer, int byte, std::size_t bytes, cudaStream_t stream) {
  return fill_rows(pointer, bytes, byte, bytes, 1, stream);
}
cudaError_t cudaMemset2D(void* pointer, std::size_t pitch, int byte, std::size_t width,
                         std::size_t height) {
  return fill_rows(pointer, pitch, byte, width, height, std::nullopt);
}
cudaError_t cudaMemset2DAsync(void* pointer, std::size_t pitch, int byte, std::size_t width,
                              std::size_t height, cudaStream_t stream) {
  return fill_rows(pointer, pitch, byte, width, height, stream);
}
cudaError_t cudaMemset3D(cudaPitchedPtr box, int byte, cudaExtent size) {
  return fill_box(box, byte, size, std::nullopt);
}
cudaError_t cudaMemset3DAsync(cudaPitchedPtr box, int byte, cudaExtent size, cudaStream_t stream) {
  return fill_box(box, byte, size, stream);
}
