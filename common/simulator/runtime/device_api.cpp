// The one device.

#include <array>
#include <sim/runtime_api.hpp>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/timeline.hpp"

using namespace course::sim;

static std::array<std::size_t, 7> limits = {1024, 1 << 20, 8 << 20, 0,
                                            0,    64,      0};  // They bind nothing.

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}
cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice);
}
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return cudaGetDevice(device);
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {};
  properties->totalGlobalMem = GlobalMemory::instance().capacity();
  // So that a grid which is sized to fill the GPU fills the one that is estimated for.
  properties->multiProcessorCount =
      (Recording::current() ? *Recording::current()->options.gpu : gpu_named()).sms;
  return cudaSetDevice(device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp properties;
  const cudaError_t error = cudaGetDeviceProperties(&properties, device);
#define COURSE_ANSWER(name, number, property)       \
  case name:                                        \
    *value = static_cast<int>(properties.property); \
    return error;
  switch (attribute) { COURSE_SIM_ATTRIBUTES(COURSE_ANSWER) }
  return fail(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = 0;
  return cudaSetDevice(device | peer);
}
cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return fail(cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) { return fail(cudaErrorInvalidDevice); }
cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  limits.at(limit) = value;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  *value = limits.at(limit);
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }
cudaError_t cudaDeviceSynchronize() {
  if (const cudaError_t error = check_wait_for_device(COURSE_CALLER)) return error;
  Timeline::instance().host_waits_for_all();
  return wait_for_device();
}
cudaError_t cudaDeviceReset() {
  Timeline::instance().host_waits_for_all();
  mend_device();
  return cudaSuccess;
}
