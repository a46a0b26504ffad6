#pragma once

// The simulator's nvcc includes this after cuda_runtime.h. cudaMemset takes a void* and an int, so
// only an overload can see that a program means to fill an array with floats.

#include <type_traits>

extern "C" void course_sim_check_memset(double value, bool is_real, size_t element_bytes);

template <class T, class Value>
int course_sim_checked_byte(Value value) {
  using Element = typename std::conditional<std::is_arithmetic<T>::value, T, char>::type;
  course_sim_check_memset(static_cast<double>(value), std::is_floating_point<Value>::value,
                          sizeof(Element));
  return static_cast<int>(value);
}

template <class T, class Value,
          class = typename std::enable_if<std::is_arithmetic<Value>::value>::type>
cudaError_t cudaMemset(T* array, Value value, size_t bytes) {
  return cudaMemset(static_cast<void*>(array), course_sim_checked_byte<T>(value), bytes);
}

template <class T, class Value,
          class = typename std::enable_if<std::is_arithmetic<Value>::value>::type>
__host__ __device__ cudaError_t cudaMemsetAsync(T* array, Value value, size_t bytes,
                                                cudaStream_t stream = nullptr) {
#ifdef __CUDA_ARCH__  // A kernel may call it too, and has no such check.
  const int byte = static_cast<int>(value);
#else
  const int byte = course_sim_checked_byte<T>(value);
#endif
  return cudaMemsetAsync(static_cast<void*>(array), byte, bytes, stream);
}
