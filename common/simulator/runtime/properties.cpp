// This file tells a program the device's properties and attributes. A feature that the simulator
// cannot run is reported as missing.

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdio>

#include "common/simulator/gpus/hardware.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/entry.hpp"

using namespace course::sim;

namespace {

template <std::size_t kCount>
void set_sizes(int (&sizes)[kCount], const int (&values)[kCount]) {
  std::ranges::copy(values, sizes);
}

void describe_multiprocessors(const Gpu& gpu, cudaDeviceProp& device) {
  device.major = gpu.architecture / 10;
  device.minor = gpu.architecture % 10;
  device.multiProcessorCount = gpu.sms;
  device.warpSize = kLanes;
  device.maxThreadsPerBlock = 1024;
  set_sizes(device.maxThreadsDim, {1024, 1024, 64});
  set_sizes(device.maxGridSize, {INT_MAX, 65535, 65535});
  device.maxThreadsPerMultiProcessor = gpu.most_warps * kLanes;
  device.maxBlocksPerMultiProcessor = gpu.most_blocks;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.sharedMemPerBlock = Gpu::kSharedBytesForBlock;
  device.sharedMemPerMultiprocessor = gpu.shared_kilobytes << 10;
  device.reservedSharedMemPerBlock = gpu.reserved_shared_bytes();
  device.sharedMemPerBlockOptin = gpu.shared_bytes_opting_in();
}

void describe_memory(const Gpu& gpu, cudaDeviceProp& device) {
  device.totalGlobalMem = GlobalMemory::instance().capacity();
  device.totalConstMem = 64 << 10;
  device.memPitch = INT_MAX;
  device.asyncEngineCount = gpu.copy_engines;
  device.memoryBusWidth = gpu.memory_bus_bits;
  device.l2CacheSize = gpu.l2_bytes;
  if (gpu.architecture >= 80) {
    device.persistingL2CacheMaxSize = device.l2CacheSize / 8 * 5;
    device.accessPolicyMaxWindowSize = (128 << 20) - 4096;
  }
}

void describe_textures(cudaDeviceProp& device) {
  device.textureAlignment = device.surfaceAlignment = 512;
  device.texturePitchAlignment = 32;
  device.maxTexture1D = 131072;
  set_sizes(device.maxTexture2D, {131072, 65536});
  set_sizes(device.maxTexture2DLinear, {131072, 65000, 2097120});
  set_sizes(device.maxTexture3D, {16384, 16384, 16384});
  set_sizes(device.maxTexture1DLayered, {32768, 2048});
  set_sizes(device.maxTexture2DLayered, {32768, 32768, 2048});
}

void describe_features(cudaDeviceProp& device) {
  device.concurrentKernels = device.streamPrioritiesSupported = device.cooperativeLaunch = 1;
  device.globalL1CacheSupported = device.localL1CacheSupported = 1;
  device.unifiedAddressing = device.managedMemory = device.concurrentManagedAccess = 1;
  device.canMapHostMemory = device.hostRegisterSupported = 1;
  device.canUseHostPointerForRegisteredMem = device.memoryPoolsSupported = 1;
  device.computePreemptionSupported = 1;
}

// CUDA 13 has these two values only as attributes.
int clock_kilohertz(const Gpu& gpu) { return static_cast<int>(std::lround(gpu.gigahertz * 1e6)); }
int floats_for_a_double(const Gpu& gpu) { return gpu.float_lanes / gpu.double_lanes; }

std::size_t attribute_of(const Gpu& gpu, cudaDeviceAttr attribute) {
  const cudaDeviceProp device = properties_of(gpu);
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
      return device.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
      return device.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY:
      return device.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ:
      return device.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX:
      return device.maxGridSize[0];
    case cudaDevAttrMaxGridDimY:
      return device.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ:
      return device.maxGridSize[2];
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return device.sharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory:
      return device.totalConstMem;
    case cudaDevAttrWarpSize:
      return device.warpSize;
    case cudaDevAttrMaxPitch:
      return device.memPitch;
    case cudaDevAttrMaxRegistersPerBlock:
      return device.regsPerBlock;
    case cudaDevAttrClockRate:
      return clock_kilohertz(gpu);
    case cudaDevAttrTextureAlignment:
      return device.textureAlignment;
    case cudaDevAttrGpuOverlap:
      return device.asyncEngineCount > 0;
    case cudaDevAttrMultiProcessorCount:
      return device.multiProcessorCount;
    case cudaDevAttrCanMapHostMemory:
      return device.canMapHostMemory;
    case cudaDevAttrConcurrentKernels:
      return device.concurrentKernels;
    case cudaDevAttrMemoryClockRate:
      return gpu.memory_kilohertz;
    case cudaDevAttrGlobalMemoryBusWidth:
      return device.memoryBusWidth;
    case cudaDevAttrL2CacheSize:
      return device.l2CacheSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrAsyncEngineCount:
      return device.asyncEngineCount;
    case cudaDevAttrUnifiedAddressing:
      return device.unifiedAddressing;
    case cudaDevAttrComputeCapabilityMajor:
      return device.major;
    case cudaDevAttrComputeCapabilityMinor:
      return device.minor;
    case cudaDevAttrStreamPrioritiesSupported:
      return device.streamPrioritiesSupported;
    case cudaDevAttrGlobalL1CacheSupported:
      return device.globalL1CacheSupported;
    case cudaDevAttrLocalL1CacheSupported:
      return device.localL1CacheSupported;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      return device.sharedMemPerMultiprocessor;
    case cudaDevAttrMaxRegistersPerMultiprocessor:
      return device.regsPerMultiprocessor;
    case cudaDevAttrManagedMemory:
      return device.managedMemory;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      return floats_for_a_double(gpu);
    case cudaDevAttrConcurrentManagedAccess:
      return device.concurrentManagedAccess;
    case cudaDevAttrComputePreemptionSupported:
      return device.computePreemptionSupported;
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
      return device.canUseHostPointerForRegisteredMem;
    case cudaDevAttrCooperativeLaunch:
      return device.cooperativeLaunch;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return device.sharedMemPerBlockOptin;
    case cudaDevAttrHostRegisterSupported:
      return device.hostRegisterSupported;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
      return device.maxBlocksPerMultiProcessor;
    case cudaDevAttrMaxPersistingL2CacheSize:
      return device.persistingL2CacheMaxSize;
    case cudaDevAttrReservedSharedMemoryPerBlock:
      return device.reservedSharedMemPerBlock;
    case cudaDevAttrMemoryPoolsSupported:
      return device.memoryPoolsSupported;
    case cudaDevAttrMaxAccessPolicyWindowSize:
      return device.accessPolicyMaxWindowSize;
    case cudaDevAttrSurfaceAlignment:
      return device.surfaceAlignment;
    case cudaDevAttrTexturePitchAlignment:
      return device.texturePitchAlignment;
    case cudaDevAttrMaxTexture1DWidth:
      return device.maxTexture1D;
    case cudaDevAttrMaxTexture2DWidth:
      return device.maxTexture2D[0];
    case cudaDevAttrMaxTexture2DHeight:
      return device.maxTexture2D[1];
    case cudaDevAttrMaxTexture2DLinearWidth:
      return device.maxTexture2DLinear[0];
    case cudaDevAttrMaxTexture2DLinearHeight:
      return device.maxTexture2DLinear[1];
    case cudaDevAttrMaxTexture2DLinearPitch:
      return device.maxTexture2DLinear[2];
    case cudaDevAttrMaxTexture3DWidth:
      return device.maxTexture3D[0];
    case cudaDevAttrMaxTexture3DHeight:
      return device.maxTexture3D[1];
    case cudaDevAttrMaxTexture3DDepth:
      return device.maxTexture3D[2];
    case cudaDevAttrMaxTexture1DLayeredWidth:
      return device.maxTexture1DLayered[0];
    case cudaDevAttrMaxTexture1DLayeredLayers:
      return device.maxTexture1DLayered[1];
    case cudaDevAttrMaxTexture2DLayeredWidth:
      return device.maxTexture2DLayered[0];
    case cudaDevAttrMaxTexture2DLayeredHeight:
      return device.maxTexture2DLayered[1];
    case cudaDevAttrMaxTexture2DLayeredLayers:
      return device.maxTexture2DLayered[2];
    case cudaDevAttrMaxTexture1DLinearWidth:
      return 1 << 28;
    default:  // The other attributes ask for features that the simulator lacks.
      return 0;
  }
}

}  // namespace

cudaDeviceProp course::sim::properties_of(const Gpu& gpu) {
  cudaDeviceProp device{};
  fmt::format_to_n(device.name, sizeof device.name - 1, "kernel-course simulator of {}",
                   gpu.product);
  describe_multiprocessors(gpu, device);
  describe_memory(gpu, device);
  describe_textures(device);
  describe_features(device);
#if CUDART_VERSION < 13000
  device.clockRate = clock_kilohertz(gpu);
  device.memoryClockRate = gpu.memory_kilohertz;
  device.singleToDoublePrecisionPerfRatio = floats_for_a_double(gpu);
  device.deviceOverlap = 1;
#endif
  return device;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const ApiLock lock;
  if (const cudaError_t error = check_device(device)) return error;
  return write_result(properties, properties_of(current_gpu()));
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const ApiLock lock;
  if (const cudaError_t error = check_device(device)) return error;
  if (attribute <= 0 || attribute >= cudaDevAttrMax) return fail(cudaErrorInvalidValue);
  return write_result(value, static_cast<int>(attribute_of(current_gpu(), attribute)));
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  if (!text || length <= 0) return fail(cudaErrorInvalidValue);
  std::snprintf(text, length, "0000:00:00.0");
  return check_device(device);
}
