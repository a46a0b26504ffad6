#pragma once

#include <cstddef>

#include "errors.hpp"

namespace course::sim {
struct PropertiesOfCuda12 {  // CUDA 13 has them only as attributes.
  int clockRate = 1980000, memoryClockRate = 2619000, singleToDoublePrecisionPerfRatio = 2;
  int deviceOverlap = 1, computeMode = 0, kernelExecTimeoutEnabled = 0,
      cooperativeMultiDeviceLaunch = 0;
};
}  // namespace course::sim

// The limits are an H100's. What the simulator lacks is 0.
struct cudaDeviceProp : course::sim::PropertiesOfCuda12 {
  char name[256] = "kernel-course simulator";
  int major = 9, minor = 0;
  int multiProcessorCount = 132;
  int warpSize = 32;
  int maxThreadsPerBlock = 1024;
  int maxThreadsPerMultiProcessor = 2048;
  int maxBlocksPerMultiProcessor = 32;
  int maxThreadsDim[3] = {1024, 1024, 64};
  int maxGridSize[3] = {2147483647, 65535, 65535};
  int regsPerBlock = 65536, regsPerMultiprocessor = 65536;
  int l2CacheSize = 50 << 20, memoryBusWidth = 5120, persistingL2CacheMaxSize = 0;
  int globalL1CacheSupported = 1, localL1CacheSupported = 1;
  int managedMemory = 1, unifiedAddressing = 1, canMapHostMemory = 1, concurrentManagedAccess = 1;
  int hostRegisterSupported = 1, canUseHostPointerForRegisteredMem = 1, memoryPoolsSupported = 1;
  int concurrentKernels = 1, asyncEngineCount = 3, streamPrioritiesSupported = 1;
  int integrated = 0, ECCEnabled = 0, tccDriver = 0, isMultiGpuBoard = 0;
  int pciBusID = 0, pciDeviceID = 0, pciDomainID = 0;
  int cooperativeLaunch = 0, clusterLaunch = 0, computePreemptionSupported = 0;
  int pageableMemoryAccess = 0, pageableMemoryAccessUsesHostPageTables = 0;
  int directManagedMemAccessFromHost = 0, hostNativeAtomicSupported = 0;
  int maxTexture1D = 0, maxTexture2D[2] = {}, maxTexture3D[3] = {};
  int maxTexture1DLayered[2] = {}, maxTexture2DLayered[3] = {};
  std::size_t totalGlobalMem = std::size_t{16} << 30;
  std::size_t totalConstMem = 65536;
  std::size_t sharedMemPerBlock = 49152;
  std::size_t sharedMemPerBlockOptin = 232448;
  std::size_t sharedMemPerMultiprocessor = 233472;
  std::size_t reservedSharedMemPerBlock = 1024;
  std::size_t memPitch = 2147483647, textureAlignment = 512, texturePitchAlignment = 32;
  std::size_t surfaceAlignment = 512;
};

// Each with the property that answers it.
#define COURSE_SIM_ATTRIBUTES(X)                                                         \
  X(cudaDevAttrMaxThreadsPerBlock, 1, maxThreadsPerBlock)                                \
  X(cudaDevAttrMaxBlockDimX, 2, maxThreadsDim[0])                                        \
  X(cudaDevAttrMaxBlockDimY, 3, maxThreadsDim[1])                                        \
  X(cudaDevAttrMaxBlockDimZ, 4, maxThreadsDim[2])                                        \
  X(cudaDevAttrMaxGridDimX, 5, maxGridSize[0])                                           \
  X(cudaDevAttrMaxGridDimY, 6, maxGridSize[1])                                           \
  X(cudaDevAttrMaxGridDimZ, 7, maxGridSize[2])                                           \
  X(cudaDevAttrMaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                            \
  X(cudaDevAttrTotalConstantMemory, 9, totalConstMem)                                    \
  X(cudaDevAttrWarpSize, 10, warpSize)                                                   \
  X(cudaDevAttrMaxPitch, 11, memPitch)                                                   \
  X(cudaDevAttrMaxRegistersPerBlock, 12, regsPerBlock)                                   \
  X(cudaDevAttrClockRate, 13, clockRate)                                                 \
  X(cudaDevAttrTextureAlignment, 14, textureAlignment)                                   \
  X(cudaDevAttrGpuOverlap, 15, deviceOverlap)                                            \
  X(cudaDevAttrMultiProcessorCount, 16, multiProcessorCount)                             \
  X(cudaDevAttrKernelExecTimeout, 17, kernelExecTimeoutEnabled)                          \
  X(cudaDevAttrIntegrated, 18, integrated)                                               \
  X(cudaDevAttrCanMapHostMemory, 19, canMapHostMemory)                                   \
  X(cudaDevAttrComputeMode, 20, computeMode)                                             \
  X(cudaDevAttrConcurrentKernels, 31, concurrentKernels)                                 \
  X(cudaDevAttrEccEnabled, 32, ECCEnabled)                                               \
  X(cudaDevAttrPciBusId, 33, pciBusID)                                                   \
  X(cudaDevAttrPciDeviceId, 34, pciDeviceID)                                             \
  X(cudaDevAttrTccDriver, 35, tccDriver)                                                 \
  X(cudaDevAttrMemoryClockRate, 36, memoryClockRate)                                     \
  X(cudaDevAttrGlobalMemoryBusWidth, 37, memoryBusWidth)                                 \
  X(cudaDevAttrL2CacheSize, 38, l2CacheSize)                                             \
  X(cudaDevAttrMaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)             \
  X(cudaDevAttrAsyncEngineCount, 40, asyncEngineCount)                                   \
  X(cudaDevAttrUnifiedAddressing, 41, unifiedAddressing)                                 \
  X(cudaDevAttrPciDomainId, 50, pciDomainID)                                             \
  X(cudaDevAttrComputeCapabilityMajor, 75, major)                                        \
  X(cudaDevAttrComputeCapabilityMinor, 76, minor)                                        \
  X(cudaDevAttrStreamPrioritiesSupported, 78, streamPrioritiesSupported)                 \
  X(cudaDevAttrGlobalL1CacheSupported, 79, globalL1CacheSupported)                       \
  X(cudaDevAttrLocalL1CacheSupported, 80, localL1CacheSupported)                         \
  X(cudaDevAttrMaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor)         \
  X(cudaDevAttrMaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)                 \
  X(cudaDevAttrManagedMemory, 83, managedMemory)                                         \
  X(cudaDevAttrIsMultiGpuBoard, 84, isMultiGpuBoard)                                     \
  X(cudaDevAttrHostNativeAtomicSupported, 86, hostNativeAtomicSupported)                 \
  X(cudaDevAttrSingleToDoublePrecisionPerfRatio, 87, singleToDoublePrecisionPerfRatio)   \
  X(cudaDevAttrPageableMemoryAccess, 88, pageableMemoryAccess)                           \
  X(cudaDevAttrConcurrentManagedAccess, 89, concurrentManagedAccess)                     \
  X(cudaDevAttrComputePreemptionSupported, 90, computePreemptionSupported)               \
  X(cudaDevAttrCanUseHostPointerForRegisteredMem, 91, canUseHostPointerForRegisteredMem) \
  X(cudaDevAttrCooperativeLaunch, 95, cooperativeLaunch)                                 \
  X(cudaDevAttrMaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)                 \
  X(cudaDevAttrHostRegisterSupported, 99, hostRegisterSupported)                         \
  X(cudaDevAttrPageableMemoryAccessUsesHostPageTables, 100,                              \
    pageableMemoryAccessUsesHostPageTables)                                              \
  X(cudaDevAttrDirectManagedMemAccessFromHost, 101, directManagedMemAccessFromHost)      \
  X(cudaDevAttrMaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)              \
  X(cudaDevAttrMaxPersistingL2CacheSize, 108, persistingL2CacheMaxSize)                  \
  X(cudaDevAttrReservedSharedMemoryPerBlock, 111, reservedSharedMemPerBlock)             \
  X(cudaDevAttrMemoryPoolsSupported, 115, memoryPoolsSupported)                          \
  X(cudaDevAttrClusterLaunch, 120, clusterLaunch)

enum cudaDeviceAttr { COURSE_SIM_ATTRIBUTES(COURSE_SIM_ENUMERATOR) };

enum cudaComputeMode {
  cudaComputeModeDefault = 0,
  cudaComputeModeExclusive = 1,
  cudaComputeModeProhibited = 2,
  cudaComputeModeExclusiveProcess = 3,
};
enum cudaLimit {
  cudaLimitStackSize = 0,
  cudaLimitPrintfFifoSize = 1,
  cudaLimitMallocHeapSize = 2,
  cudaLimitDevRuntimeSyncDepth = 3,
  cudaLimitDevRuntimePendingLaunchCount = 4,
  cudaLimitMaxL2FetchGranularity = 5,
  cudaLimitPersistingL2CacheSize = 6,
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9,
};

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value);
cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit);
cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);
