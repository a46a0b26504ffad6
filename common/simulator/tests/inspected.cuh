#pragma once

template <class T>
__device__ T twice(T value) {
  const T doubled = value + value;
  return doubled;  // <- twice
}
