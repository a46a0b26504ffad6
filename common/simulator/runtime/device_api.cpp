// This file defines the calls that choose the device, wait for it, and reset it.

#include <array>

#include "common/simulator/gpus/chosen_gpu.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/modules.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/texture_api.hpp"

using namespace course::sim;

// The index is a cudaLimit. The first three limits are the bytes of a thread's stack, of printf's
// buffer, and of malloc's heap. The other four have no effect here.
constexpr std::array<std::size_t, 7> kDefaultLimits = {1024, 1 << 20, 8 << 20, 0, 2048, 64, 0};
static constinit std::array device_limits = kDefaultLimits;

const Gpu& course::sim::current_gpu() {
  return Recording::current() ? *Recording::current()->options.gpu : ChosenGpu::current();
}

std::size_t course::sim::device_limit(cudaLimit limit) { return device_limits.at(limit); }

cudaError_t course::sim::check_device(int device) {
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceCount(int* count) { return write_result(count, 1); }
cudaError_t cudaGetDevice(int* device) { return write_result(device, 0); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return cudaGetDevice(device);
}
// The call fails as it would on a machine with one GPU. A small number suggests a program for
// several GPUs, which gets a finding. A program that asks for device 100 only means to show an
// error.
cudaError_t cudaSetDevice(int device) {
  constexpr int kMostGpus = 8;
  if (0 < device && device < kMostGpus) {
    const ApiLock lock;
    refuse_unsupported("a program for several GPUs", host_caller());
  }
  return check_device(device);
}
cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return cudaSetDevice(device);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  if (const cudaError_t error = write_result(can, 0)) return error;
  return check_device(device | peer);
}
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  cudaSetDevice(peer);
  return fail(cudaErrorInvalidDevice);  // No device is its own peer.
}
cudaError_t cudaDeviceDisablePeerAccess(int peer) { return cudaDeviceEnablePeerAccess(peer, 0); }

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  const ApiLock lock;
  if (limit >= device_limits.size()) return fail(cudaErrorUnsupportedLimit);
  device_limits[limit] = value;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  const ApiLock lock;
  if (limit >= device_limits.size()) return fail(cudaErrorUnsupportedLimit);
  return write_result(value, device_limits[limit]);
}

cudaError_t cudaRuntimeGetVersion(int* version) { return write_result(version, CUDART_VERSION); }
cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaDeviceSynchronize() {
  const ApiLock lock;
  if (const cudaError_t error = check_wait_for_device(host_caller())) return error;
  StreamOrder::instance().host_waits_for_all();
  return wait_for_device();
}

cudaError_t cudaDeviceReset() {
  const ApiLock lock;
  const Code code = host_caller();
  StreamOrder::instance().host_waits_for_all();
  abandon_captures();
  reset_textures();
  note_device_reset(code);
  free_all_memory(code);
  reset_modules();
  empty_heap();
  device_limits = kDefaultLimits;
  clear_sticky_error();
  return cudaSuccess;
}
