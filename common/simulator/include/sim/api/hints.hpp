#pragma once

// Calls that change only a GPU's speed, or what a profiler shows. Here they do nothing.

#include "memory.hpp"

inline constexpr unsigned cudaDeviceScheduleAuto = 0, cudaDeviceScheduleSpin = 1,
                          cudaDeviceScheduleYield = 2, cudaDeviceScheduleBlockingSync = 4,
                          cudaDeviceBlockingSync = 4, cudaDeviceMapHost = 8;

enum cudaFuncCache {
  cudaFuncCachePreferNone = 0,
  cudaFuncCachePreferShared = 1,
  cudaFuncCachePreferL1 = 2,
  cudaFuncCachePreferEqual = 3,
};
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault = 0,
  cudaSharedMemBankSizeFourByte = 1,
  cudaSharedMemBankSizeEightByte = 2,
};
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100,
};
enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetReadMostly = 2,
  cudaMemAdviseSetPreferredLocation = 3,
  cudaMemAdviseUnsetPreferredLocation = 4,
  cudaMemAdviseSetAccessedBy = 5,
  cudaMemAdviseUnsetAccessedBy = 6,
};

#define COURSE_SIM_HINT(...) \
  inline cudaError_t __VA_ARGS__ { return cudaSuccess; }

COURSE_SIM_HINT(cudaSetDeviceFlags(unsigned))
COURSE_SIM_HINT(cudaDeviceSetCacheConfig(cudaFuncCache))
COURSE_SIM_HINT(cudaDeviceSetSharedMemConfig(cudaSharedMemConfig))
COURSE_SIM_HINT(cudaFuncSetCacheConfig(const void*, cudaFuncCache))
COURSE_SIM_HINT(cudaMemAdvise(const void*, std::size_t, cudaMemoryAdvise, cudaMemLocation))
COURSE_SIM_HINT(cudaMemPrefetchAsync(const void*, std::size_t, cudaMemLocation, unsigned,
                                     cudaStream_t = nullptr))
COURSE_SIM_HINT(cudaStreamAttachMemAsync(cudaStream_t, void*, std::size_t = 0, unsigned = 4))
COURSE_SIM_HINT(cudaMemPoolTrimTo(cudaMemPool_t, std::size_t))
COURSE_SIM_HINT(cudaDeviceSetMemPool(int, cudaMemPool_t))
COURSE_SIM_HINT(cudaProfilerStart())
COURSE_SIM_HINT(cudaProfilerStop())
