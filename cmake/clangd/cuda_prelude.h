// clangd reads this before each CUDA file, and no compiler ever does. It declares what nvcc gives a
// file without an #include.

#pragma once
#pragma clang system_header

// CUDA 13.2 defines this in a header that clang does not read.
#define _NV_RSQRT_SPECIFIER

// This leaves out the runtime's calls for kernels. To clang they would overload the host's.
#define __CUDA_DEVICE_RUNTIME_API_H__

// When an older clangd precompiles a file's headers, it keeps only one of a host function and a
// device function that have the same signature. So here one operator new serves both sides.
#include <bits/exception.h>  // <new> includes it, and it must stay the host's.
#pragma clang force_cuda_host_device begin
#include <new>
#pragma clang force_cuda_host_device end
#define __CLANG_CUDA_WRAPPERS_NEW

#include <__clang_cuda_runtime_wrapper.h>

#include <cassert>
#include <cstdio>
#include <type_traits>

// clang turns <<<...>>> into a call of this, unless it has recognised the toolkit's version.
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                 cudaStream_t stream = nullptr);

__device__ void cudaGridDependencySynchronize();
__device__ void cudaTriggerProgrammaticLaunchCompletion();

// nvcc has these, and some versions of clang lack them. They are templates so that clang's own
// functions of the same names come first.

#define COURSE_DECLARE(name, Result, ...) \
  template <class T>                      \
  __device__ Result name(__VA_ARGS__)

COURSE_DECLARE(__ldca, T, const T* address);
COURSE_DECLARE(__ldcg, T, const T* address);
COURSE_DECLARE(__ldcs, T, const T* address);
COURSE_DECLARE(__ldcv, T, const T* address);
COURSE_DECLARE(__ldlu, T, const T* address);
COURSE_DECLARE(__stcg, void, T* address, std::type_identity_t<T> value);
COURSE_DECLARE(__stcs, void, T* address, std::type_identity_t<T> value);
COURSE_DECLARE(__stwb, void, T* address, std::type_identity_t<T> value);
COURSE_DECLARE(__stwt, void, T* address, std::type_identity_t<T> value);
COURSE_DECLARE(__reduce_add_sync, T, unsigned mask, T value);
COURSE_DECLARE(__reduce_min_sync, T, unsigned mask, T value);
COURSE_DECLARE(__reduce_max_sync, T, unsigned mask, T value);
COURSE_DECLARE(__reduce_and_sync, T, unsigned mask, T value);
COURSE_DECLARE(__reduce_or_sync, T, unsigned mask, T value);
COURSE_DECLARE(__reduce_xor_sync, T, unsigned mask, T value);

#undef COURSE_DECLARE

template <class T>
requires std::is_same_v<T, float2> || std::is_same_v<T, float4> __device__ T atomicAdd(T* address,
                                                                                       T value);

template <class A, class B>
__host__ std::common_type_t<A, B> min(A a, B b);
template <class A, class B>
__host__ std::common_type_t<A, B> max(A a, B b);

// These stand in for the other functions that an older clangd loses.
template <class... Values>
__device__ int printf(const char* format, Values... values);
template <class = void>
__host__ void* malloc(size_t bytes);
template <class = void>
__host__ void free(void* memory);
