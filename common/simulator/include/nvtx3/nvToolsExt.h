#pragma once

// Labels for a profiler's timeline, which nothing reads here.

inline int nvtxRangePushA(const char* /*name*/) { return 0; }
inline int nvtxRangePop() { return 0; }
inline void nvtxMarkA(const char* /*name*/) {}
#define nvtxRangePush nvtxRangePushA
#define nvtxMark nvtxMarkA
