// This file defines the calls for --default-stream per-thread, where NVIDIA's header adds _ptsz or
// _ptds to their names. Each does what the plain call does, but uses cudaStreamPerThread as the
// default stream.

#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/stream_order.hpp"

// NOLINTNEXTLINE(readability-redundant-declaration): a unity build may have its definition already.
extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, std::size_t,
                                          cudaStream_t);
// NOLINTNEXTLINE(readability-redundant-declaration): the header has it only from CUDA 12.8 on.
extern "C" cudaError_t cudaStreamGetDevice(cudaStream_t, int*);

// Some of the copies for arrays are deprecated, but programs still make them.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

template <auto kCall, class... Arguments>
cudaError_t call_with_per_thread_stream(Arguments... arguments) {
  const bool before = std::exchange(course::sim::default_stream_is_per_thread, true);
  const cudaError_t error = kCall(arguments...);
  course::sim::default_stream_is_per_thread = before;
  return error;
}

}  // namespace

// An ifunc is a symbol whose address the loader gets by calling a function. Here it gives a C name
// to an instance of the template, so that no list of parameters has to be written out again.
#define COURSE_JOIN(name, suffix) name##suffix
#define COURSE_PER_THREAD(name, suffix)                   \
  extern "C" decltype(&name) course_sim_choose_##name() { \
    return call_with_per_thread_stream<name>;             \
  }                                                       \
  extern "C" [[gnu::ifunc("course_sim_choose_" #name)]] decltype(name) COURSE_JOIN(name, suffix);

COURSE_PER_THREAD(__cudaLaunchKernel, _ptsz)
COURSE_PER_THREAD(cudaEventRecord, _ptsz)
COURSE_PER_THREAD(cudaEventRecordWithFlags, _ptsz)
COURSE_PER_THREAD(cudaFreeAsync, _ptsz)
COURSE_PER_THREAD(cudaGraphInstantiateWithParams, _ptsz)
COURSE_PER_THREAD(cudaGraphLaunch, _ptsz)
COURSE_PER_THREAD(cudaGraphUpload, _ptsz)
COURSE_PER_THREAD(cudaLaunchCooperativeKernel, _ptsz)
COURSE_PER_THREAD(cudaLaunchHostFunc, _ptsz)
COURSE_PER_THREAD(cudaLaunchKernel, _ptsz)
COURSE_PER_THREAD(cudaLaunchKernelExC, _ptsz)
COURSE_PER_THREAD(cudaMallocAsync, _ptsz)
COURSE_PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
COURSE_PER_THREAD(cudaMemPrefetchAsync, _ptsz)
COURSE_PER_THREAD(cudaMemcpy, _ptds)
COURSE_PER_THREAD(cudaMemcpy2D, _ptds)
COURSE_PER_THREAD(cudaMemcpy2DAsync, _ptsz)
COURSE_PER_THREAD(cudaMemcpy3D, _ptds)
COURSE_PER_THREAD(cudaMemcpy3DAsync, _ptsz)
COURSE_PER_THREAD(cudaMemcpyAsync, _ptsz)
COURSE_PER_THREAD(cudaMemcpyFromSymbol, _ptds)
COURSE_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
COURSE_PER_THREAD(cudaMemcpyToSymbol, _ptds)
COURSE_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
COURSE_PER_THREAD(cudaMemset, _ptds)
COURSE_PER_THREAD(cudaMemset2D, _ptds)
COURSE_PER_THREAD(cudaMemset2DAsync, _ptsz)
COURSE_PER_THREAD(cudaMemset3D, _ptds)
COURSE_PER_THREAD(cudaMemset3DAsync, _ptsz)
COURSE_PER_THREAD(cudaMemsetAsync, _ptsz)
COURSE_PER_THREAD(cudaStreamAddCallback, _ptsz)
COURSE_PER_THREAD(cudaStreamAttachMemAsync, _ptsz)
COURSE_PER_THREAD(cudaStreamBeginCapture, _ptsz)
COURSE_PER_THREAD(cudaStreamEndCapture, _ptsz)
COURSE_PER_THREAD(cudaStreamGetAttribute, _ptsz)
COURSE_PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
COURSE_PER_THREAD(cudaStreamGetDevice, _ptsz)
COURSE_PER_THREAD(cudaStreamGetFlags, _ptsz)
COURSE_PER_THREAD(cudaStreamGetId, _ptsz)
COURSE_PER_THREAD(cudaStreamGetPriority, _ptsz)
COURSE_PER_THREAD(cudaStreamIsCapturing, _ptsz)
COURSE_PER_THREAD(cudaStreamQuery, _ptsz)
COURSE_PER_THREAD(cudaStreamSetAttribute, _ptsz)
COURSE_PER_THREAD(cudaStreamSynchronize, _ptsz)
COURSE_PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
COURSE_PER_THREAD(cudaStreamWaitEvent, _ptsz)

COURSE_PER_THREAD(cudaMemcpyToArray, _ptds)
COURSE_PER_THREAD(cudaMemcpyFromArray, _ptds)
COURSE_PER_THREAD(cudaMemcpyArrayToArray, _ptds)
COURSE_PER_THREAD(cudaMemcpyToArrayAsync, _ptsz)
COURSE_PER_THREAD(cudaMemcpyFromArrayAsync, _ptsz)
COURSE_PER_THREAD(cudaMemcpy2DToArray, _ptds)
COURSE_PER_THREAD(cudaMemcpy2DFromArray, _ptds)
COURSE_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds)
COURSE_PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz)
COURSE_PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz)
#pragma GCC diagnostic pop
