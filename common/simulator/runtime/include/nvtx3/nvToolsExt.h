#pragma once

// Labels for a profiler's timeline, which nothing reads here. This stands in for NVIDIA's header
// where the toolkit lacks it.

#include <stdint.h>

typedef uint64_t nvtxRangeId_t;

static inline int nvtxRangePushA(const char* /*name*/) { return 0; }
static inline int nvtxRangePop() { return 0; }
static inline nvtxRangeId_t nvtxRangeStartA(const char* /*name*/) { return 0; }
static inline void nvtxRangeEnd(nvtxRangeId_t /*range*/) {}
static inline void nvtxMarkA(const char* /*name*/) {}
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxMark nvtxMarkA
